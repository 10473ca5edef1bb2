// The text of the example that is open, above the toolbar.
#include "ui/panels/panels.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

void draw_guide(const Example& example, const ImageFrame& frame) {
  const Chosen& chosen = frame.chosen;
  text(example.question, colour::accent, Font::strong);
  align_right(ImGui::GetFrameHeight());
  if (ImGui::SmallButton("×##guide")) frame.edits.emplace_back(edit::OpenExample{nullptr});
  tooltip("Close this text.");
  paragraph(example.text + (chosen.uses_card() ? ""
                            : chosen.device_choice.simulates
                                ? " With no GPU here, ≈ marks an estimate. Choose "
                                  "\"recorded\" for measured times."
                                : " With no GPU here, the answer is a recording."),
            colour::text);
  for (const std::string& answer : frame.explained.answers) paragraph("→ " + answer, colour::good);
}

}  // namespace ks
