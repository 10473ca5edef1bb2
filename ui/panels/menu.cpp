#include "ui/panels/menu.hpp"

#include <algorithm>

#include "ui/widgets.hpp"

namespace ks {
namespace {

// One row serves the menu and the keyboard, so they cannot disagree.
struct Action {
  const char* menu;
  const char* label;
  const char* key_name;
  ImGuiKeyChord key;
  std::function<void()> perform;
  bool is_ticked = false;
};

void step_view(const Frame& frame) {
  const std::vector<std::string> names = view_names(*frame.scene.filter);
  const auto next = std::ranges::find(names, frame.scene.view) + 1;
  frame.edits.emplace_back(edit::ChooseView{next == names.end() ? names.front() : *next});
}

void step_variant(const Frame& frame, int step) {
  const std::vector<Variant>& variants = frame.scene.filter->variants;
  const auto count = std::ssize(variants);
  auto index = frame.scene.variant - variants.data();
  // Ends at the latest at the reference, which can always run.
  do {
    index = (index + step + count) % count;
  } while (!why_unavailable(frame.scene, variants[static_cast<std::size_t>(index)]).empty());
  frame.edits.emplace_back(edit::ChooseVariant{&variants[static_cast<std::size_t>(index)]});
}

std::vector<Action> actions_for(const Frame& frame, FileBrowser& browser) {
  ViewState& view = frame.view;
  const Scene& scene = frame.scene;
  const auto ask = [&](const Edit& edit) {
    return [&frame, edit] { frame.edits.push_back(edit); };
  };
  const auto flip = [](bool& flag) { return [&flag] { flag = !flag; }; };
  return {
      {"File", "Open …", "Ctrl+O", ImGuiMod_Ctrl | ImGuiKey_O, [&] { browser.open(); }},
      {"File", "Save a screenshot", "S", ImGuiKey_S, ask(edit::SaveWindow{})},
      {"File", "Save the output with its overlay", "E", ImGuiKey_E, ask(edit::SaveOutput{})},
      {"File", "Quit", "Ctrl+Q", ImGuiMod_Ctrl | ImGuiKey_Q, ask(edit::Quit{})},
      {"Run", "Pause", "Space", ImGuiKey_Space, ask(edit::TogglePause{}), scene.is_paused},
      {"Run", "Measure every variant", "R", ImGuiKey_R, ask(edit::ToggleRace{}),
       scene.race_progress.has_value()},
      {"Run", "Next variant", "N", ImGuiKey_N, [&] { step_variant(frame, 1); }},
      {"Run", "Previous variant", "P", ImGuiKey_P, [&] { step_variant(frame, -1); }},
      {"View", "Next view", "V", ImGuiKey_V, [&] { step_view(frame); }},
      {"View", "Fit", "F", ImGuiKey_F, [&] { view.camera.fits = true; }},
      {"View", "1:1", "1", ImGuiKey_1, [&] { view.wanted_zoom = 1; }},
      {"View", "Next slice", "Page Down", ImGuiKey_PageDown, ask(edit::GoToSlice{scene.slice + 1})},
      {"View", "Previous slice", "Page Up", ImGuiKey_PageUp, ask(edit::GoToSlice{scene.slice - 1})},
      {"View", "Let go of the pinned pixel", "Esc", ImGuiKey_Escape,
       [&] { view.is_pinned = false; }},
      {"View", "Controls", "F2", ImGuiKey_F2, flip(view.shows_controls), view.shows_controls},
      {"View", "Plots", "F3", ImGuiKey_F3, flip(view.shows_plots), view.shows_plots},
      {"View", "Race", "F4", ImGuiKey_F4, flip(view.shows_race), view.shows_race},
  };
}

void sample_menu(Edits& edits) {
  if (!ImGui::BeginMenu("Open a sample")) return;
  for (const char* name : {"sample:oct", "sample:oct-stack", "sample:band:1000", "sample:chart",
                           "sample:noise:2560x1440", "sample:frame"}) {
    if (ImGui::MenuItem(name)) edits.emplace_back(edit::Open{{name}});
  }
  if (ImGui::MenuItem("two of sample:series:100000"))
    edits.emplace_back(edit::Open{{"sample:series:100000:1", "sample:series:100000:2"}});
  ImGui::EndMenu();
}

void help_menu() {
  if (!ImGui::BeginMenu("Help")) return;
  for (const char* line :
       {"Drop an image, a folder or two series on the window to open them.",
        "On the image, scroll to zoom, drag to pan, and click to pin a pixel.",
        "Drag on the histogram to set the threshold; Ctrl+click a slider to type.",
        "Drag the gaps between panes to resize them.",
        "Pictures are saved in the folder that kernelscope was started in."}) {
    text(line);
  }
  ImGui::EndMenu();
}

void device_label(const Frame& frame) {
  const Machine& machine = *frame.scene.machine;
  const Bridge& bridge = frame.pictures.bridge();
  const std::string label =
      !machine.card ? "CPU only"
                    : machine.card->name() + (bridge.has_interop()
                                                  ? "  ·  interop"
                                                  : "  ·  host copy: " + bridge.why_no_interop());
  const float room = ImGui::GetWindowWidth() - ImGui::CalcTextSize(label.c_str()).x - scaled(12);
  ImGui::SetCursorPosX(std::max(room, ImGui::GetCursorPosX()));
  text(label, colour::quiet);
  tooltip(bridge.has_interop() ? "Results go from CUDA to OpenGL without leaving the card."
                               : bridge.why_no_interop());
}

}  // namespace

void draw_menu(const Frame& frame, FileBrowser& browser) {
  const std::vector<Action> actions = actions_for(frame, browser);
  if (!ImGui::GetIO().WantTextInput && !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) {
    // A quick Ctrl+O can lose its Ctrl within the frame that brings the O.
    const ImGuiKeyChord held =
        ImGui::GetIO().KeyMods | (ImGui::IsKeyReleased(ImGuiMod_Ctrl) ? ImGuiMod_Ctrl : 0);
    for (const Action& action : actions) {
      const auto key = static_cast<ImGuiKey>(action.key & ~ImGuiMod_Mask_);
      const bool repeats = key == ImGuiKey_PageUp || key == ImGuiKey_PageDown;
      if ((action.key & ImGuiMod_Mask_) == held && ImGui::IsKeyPressed(key, repeats))
        action.perform();
    }
  }
  if (!ImGui::BeginMenuBar()) return;
  for (const std::string_view menu : {"File", "Run", "View"}) {
    if (!ImGui::BeginMenu(std::string(menu).c_str())) continue;
    for (const Action& action : actions) {
      if (action.menu != menu) continue;
      if (ImGui::MenuItem(action.label, action.key_name, action.is_ticked)) action.perform();
      if (&action == &actions.front()) sample_menu(frame.edits);
    }
    ImGui::EndMenu();
  }
  help_menu();
  device_label(frame);
  ImGui::EndMenuBar();
}

}  // namespace ks
