// The text of the example that is open, above the toolbar.
#include "ui/panels/panels.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

void draw_guide(const Frame& frame) {
  const Example* example = frame.scene.example;
  if (example == nullptr) return;
  text(example->question, colour::accent, Font::strong);
  align_right(ImGui::GetFrameHeight());
  if (ImGui::SmallButton("×##guide")) frame.edits.emplace_back(edit::OpenExample{nullptr});
  tooltip("Close this text.");
  paragraph(example->text +
                (frame.scene.machine->card ? "" : " With no card here, the answer is a recording."),
            colour::text);
}

}  // namespace ks
