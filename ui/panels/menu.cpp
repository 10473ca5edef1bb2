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
  std::vector<const Variant*> variants = frame.scene.variants();
  if (step < 0) std::ranges::reverse(variants);
  std::ranges::rotate(variants, std::ranges::find(variants, frame.scene.variant));
  const auto next = std::find_if(variants.begin() + 1, variants.end(), [&](const Variant* variant) {
    return why_unavailable(frame.scene, *variant).empty();
  });
  if (next != variants.end()) frame.edits.emplace_back(edit::ChooseVariant{*next});
}

void jump(const Frame& frame, Direction direction) {
  frame.edits.emplace_back(edit::ChooseView{"difference"});
  frame.view.wanted_jump = direction;
}

std::vector<Action> actions_for(const Frame& frame, Dialogs& dialogs) {
  using Purpose = FileBrowser::Purpose;
  ViewState& view = frame.view;
  const Scene& scene = frame.scene;
  const auto ask = [&](const Edit& edit) {
    return [&frame, edit] { frame.edits.push_back(edit); };
  };
  const auto flip = [](bool& flag) { return [&flag] { flag = !flag; }; };
  const auto turn = [&](const char* label, bool SourceOptions::* flag) {
    SourceOptions options = scene.reading;
    options.*flag = !(options.*flag);
    return Action{
        "Scan", label, nullptr, ImGuiKey_None, ask(edit::Reread{options}), scene.reading.*flag};
  };
  SourceOptions without_truth = scene.reading;
  without_truth.truth.clear();
  return {
      {"File", "Open …", "Ctrl+O", ImGuiMod_Ctrl | ImGuiKey_O, [&] { dialogs.browser.open(); }},
      {"File", "Open raw samples …", nullptr, ImGuiKey_None,
       [&] { dialogs.browser.open(Purpose::raw); }},
      {"File", "New kernel …", "Ctrl+N", ImGuiMod_Ctrl | ImGuiKey_N,
       [&] { dialogs.kernel.open(scene); }},
      {"File", "Export …", "Ctrl+E", ImGuiMod_Ctrl | ImGuiKey_E,
       [&] { dialogs.exporting.open(scene); }},
      {"File", "Copy as command", "Ctrl+C", ImGuiMod_Ctrl | ImGuiKey_C,
       [&] { frame.edits.emplace_back(edit::CopyCommand{dialogs.exporting.destination(scene)}); }},
      {"File", "Save a screenshot", "S", ImGuiKey_S, ask(edit::SaveWindow{})},
      {"File", "Save the output with its overlay", "E", ImGuiKey_E, ask(edit::SaveOutput{})},
      {"File", "Quit", "Ctrl+Q", ImGuiMod_Ctrl | ImGuiKey_Q, ask(edit::Quit{})},
      turn("Transpose", &SourceOptions::transpose),
      turn("Flip left to right", &SourceOptions::flip_x),
      turn("Flip top to bottom", &SourceOptions::flip_y),
      {"Scan", "Pixel spacing …", "U", ImGuiKey_U, [&] { dialogs.spacing.open(scene); },
       scene.reading.spacing.has_value()},
      {"Scan", "Open a labelled surface …", "Ctrl+T", ImGuiMod_Ctrl | ImGuiKey_T,
       [&] { dialogs.browser.open(Purpose::truth); }},
      {"Scan", "Close the labelled surface", nullptr, ImGuiKey_None,
       ask(edit::Reread{without_truth})},
      {"Scan", "Show surface and trace together", "T", ImGuiKey_T, ask(edit::ToggleCompanion{}),
       scene.shows_companion},
      {"Scan", "Next slice", "Page Down", ImGuiKey_PageDown, ask(edit::GoToSlice{scene.slice + 1})},
      {"Scan", "Previous slice", "Page Up", ImGuiKey_PageUp, ask(edit::GoToSlice{scene.slice - 1})},
      {"", "", "Right", ImGuiKey_RightArrow, ask(edit::GoToSlice{scene.slice + 1})},
      {"", "", "Left", ImGuiKey_LeftArrow, ask(edit::GoToSlice{scene.slice - 1})},
      {"Scan", "First slice", "Home", ImGuiKey_Home, ask(edit::GoToSlice{0})},
      {"Scan", "Last slice", "End", ImGuiKey_End, ask(edit::GoToSlice{scene.slice_count - 1})},
      {"Scan", "Play", "K", ImGuiKey_K, ask(edit::TogglePlayback{}), scene.is_playing},
      {"Run", "Pause", "Space", ImGuiKey_Space, ask(edit::TogglePause{}), scene.is_paused},
      {"Run", "Race", "R", ImGuiKey_R, ask(edit::Measure{}), scene.measuring.has_value()},
      {"Run", "Show a race recorded on a card", nullptr, ImGuiKey_None,
       ask(edit::Open{{"recording:" + scene.filter->name}})},
      {"Run", "Next variant", "N", ImGuiKey_N, [&] { step_variant(frame, 1); }},
      {"Run", "Previous variant", "P", ImGuiKey_P, [&] { step_variant(frame, -1); }},
      {"View", "Next view", "V", ImGuiKey_V, [&] { step_view(frame); }},
      {"View", "Next difference", "J", ImGuiKey_J, [&] { jump(frame, Direction::forwards); }},
      {"View", "Previous difference", "Shift+J", ImGuiMod_Shift | ImGuiKey_J,
       [&] { jump(frame, Direction::backwards); }},
      {"View", "Fit", "F", ImGuiKey_F, [&] { view.camera.fits = true; }},
      {"View", "1:1", "1", ImGuiKey_1, [&] { view.wanted_zoom = 1; }},
      {"View", "Let go of the pinned pixel", "Esc", ImGuiKey_Escape,
       [&] { view.is_pinned = false; }},
      {"View", "Controls", "F2", ImGuiKey_F2, flip(view.shows_controls), view.shows_controls},
      {"View", "Plots", "F3", ImGuiKey_F3, flip(view.shows_plots), view.shows_plots},
      {"View", "Race", "F4", ImGuiKey_F4, flip(view.shows_race), view.shows_race},
  };
}

void obey_keys(const std::vector<Action>& actions) {
  if (ImGui::GetIO().WantTextInput || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return;
  // A quick Ctrl+O can lose its Ctrl within the frame that brings the O.
  ImGuiKeyChord held = ImGui::GetIO().KeyMods;
  for (const ImGuiKey modifier : {ImGuiMod_Ctrl, ImGuiMod_Shift})
    held |= ImGui::IsKeyReleased(modifier) ? modifier : 0;
  constexpr std::array repeating{ImGuiKey_PageUp, ImGuiKey_PageDown, ImGuiKey_LeftArrow,
                                 ImGuiKey_RightArrow, ImGuiKey_J};
  for (const Action& action : actions) {
    const auto key = static_cast<ImGuiKey>(action.key & ~ImGuiMod_Mask_);
    if (key != ImGuiKey_None && (action.key & ImGuiMod_Mask_) == held &&
        ImGui::IsKeyPressed(key, std::ranges::count(repeating, key) > 0)) {
      action.perform();
    }
  }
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
       {"Drop an image, a folder, two series, a .cu file, labels or a saved race to open it.",
        "On the image, scroll to zoom, drag to pan, and click to pin a pixel.",
        "Drag on the histogram to set the threshold; Ctrl+click a slider to type.",
        "Drag the gaps between panes to resize them.",
        "Pictures and races are saved in the folder that kernelscope was started in."}) {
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

void draw_menu(const Frame& frame, Dialogs& dialogs) {
  const std::vector<Action> actions = actions_for(frame, dialogs);
  obey_keys(actions);
  if (!ImGui::BeginMenuBar()) return;
  for (const std::string_view menu : {"File", "Scan", "Run", "View"}) {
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
