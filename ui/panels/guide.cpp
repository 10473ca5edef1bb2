// The text of the example that is open, above the toolbar.
#include "ui/panels/panels.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

void draw_guide(const Example& example, const Chosen& chosen, Edits& edits) {
  text(example.question, colour::accent, Font::strong);
  align_right(ImGui::GetFrameHeight());
  if (ImGui::SmallButton("×##guide")) edits.emplace_back(edit::OpenExample{nullptr});
  tooltip("Close this text.");
  paragraph(example.text +
                (chosen.uses_card() ? ""
                 : chosen.venue.simulates
                     ? " Here the verdicts are the simulator's, and the card's times a recording."
                     : " With no card here, the answer is a recording."),
            colour::text);
}

}  // namespace ks
