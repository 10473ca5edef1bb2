#include "ui/panels/file_browser.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <utility>

#include "ui/style/widgets.hpp"

namespace ks {

namespace fs = std::filesystem;

void FileBrowser::open(Purpose purpose) {
  purpose_ = purpose;
  is_opening_ = true;
  enter(folder_);
}

void FileBrowser::enter(const fs::path& folder) {
  try {
    std::vector<Item> items;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      std::error_code unreadable;
      const std::string name = entry.path().filename();
      if (!name.starts_with('.')) items.push_back({name, entry.is_directory(unreadable)});
    }
    std::ranges::sort(items, [](const Item& a, const Item& b) {
      return a.is_folder != b.is_folder ? a.is_folder : naturally_before(a.name, b.name);
    });
    folder_ = fs::canonical(folder);
    items_ = std::move(items);
    typed_path_ = folder_;
    error_.clear();
  } catch (const fs::filesystem_error& error) {
    error_ = "cannot list " + folder.string() + ": " + error.code().message();
  }
}

std::vector<std::string> FileBrowser::chosen_paths() const {
  std::vector<std::string> paths;
  for (const Item& item : items_) {
    if (item.is_chosen) paths.push_back(folder_ / item.name);
  }
  return paths;
}

std::vector<std::string> FileBrowser::draw_path() {
  if (ImGui::Button("Up")) enter(folder_.parent_path());
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  if (!ImGui::InputText("##path", &typed_path_,
                        ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll))
    return {};
  if (typed_path_.starts_with("sample:") || typed_path_.starts_with("recording:"))
    return {typed_path_};
  const fs::path path = folder_ / typed_path_;
  if (std::error_code missing; !fs::is_directory(path, missing)) return {path};
  enter(path);
  return {};
}

std::vector<std::string> FileBrowser::draw_items() {
  std::optional<Item> double_clicked;
  ImGui::PushStyleColor(ImGuiCol_ChildBg, colour::canvas);
  ImGui::BeginChild("items", {0, -ImGui::GetFrameHeightWithSpacing()},
                    ImGuiChildFlags_AlwaysUseWindowPadding);
  if (!error_.empty()) paragraph(error_, colour::bad);
  ImGuiListClipper visible;
  visible.Begin(static_cast<int>(items_.size()));
  while (visible.Step()) {
    for (int i = visible.DisplayStart; i < visible.DisplayEnd; ++i) {
      Item& item = items_[static_cast<std::size_t>(i)];
      ImGui::PushID(i);
      if (ImGui::Selectable(
              "", item.is_chosen,
              ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_NoAutoClosePopups)) {
        for (Item& other : items_) other.is_chosen &= ImGui::GetIO().KeyCtrl;
        item.is_chosen = !item.is_chosen;
        if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) double_clicked = item;
      }
      ImGui::PopID();
      ImGui::SameLine(0, 0);
      text(item.is_folder ? item.name + '/' : item.name,
           item.is_folder ? colour::accent : colour::text);
    }
  }
  ImGui::EndChild();
  ImGui::PopStyleColor();

  if (!double_clicked) return {};
  if (!double_clicked->is_folder) return {folder_ / double_clicked->name};
  enter(folder_ / double_clicked->name);
  return {};
}

std::vector<std::string> FileBrowser::draw_buttons() {
  std::vector<std::string> paths;
  ImGui::BeginDisabled(std::ranges::none_of(items_, &Item::is_chosen));
  if (toggle_button("Open", true, scaled(80))) paths = chosen_paths();
  ImGui::EndDisabled();
  tooltip("Ctrl+click chooses several: the slices of a stack, or two series.");
  ImGui::SameLine();
  if (purpose_ != Purpose::truth) {
    if (ImGui::Button("Open this folder as a stack")) paths = {folder_};
    ImGui::SameLine();
  }
  if (is_cancelled()) ImGui::CloseCurrentPopup();
  if (purpose_ != Purpose::input) return paths;
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-FLT_MIN);
  ImGui::InputTextWithHint("##column", "column of a text series", &column_);
  tooltip("For a table of several columns: its name, or its number from 1.");
  return paths;
}

void FileBrowser::explain_missing_input(Edits& edits) {
  paragraph(missing_->description + ". Choose it, or the folder that holds it.", colour::text);
  if (!ImGui::Button("Open the screenshot as a plain image instead")) return;
  edits.emplace_back(edit::Open{.inputs = {missing_->screenshot}, .is_plain = true});
  ImGui::CloseCurrentPopup();
}

Edit FileBrowser::edit_for(const InputState& input, std::vector<std::string> paths) const {
  if (purpose_ == Purpose::missing_input) {
    paths.insert(paths.begin(), missing_->screenshot);
    return edit::Open{paths};
  }
  if (purpose_ == Purpose::plain_image) return edit::Open{.inputs = paths, .is_plain = true};
  if (purpose_ == Purpose::input) return edit::Open{paths, column_};
  if (purpose_ == Purpose::raw) return edit::PreviewRaw{paths.front()};
  SourceOptions options = input.reading;
  options.truth = paths.front();
  return edit::Reread{options};
}

void FileBrowser::draw(const InputState& input, Edits& edits) {
  constexpr std::array titles{
      "Open an image, a stack, a series, a kernel, a screenshot or a saved race",
      "Open samples without a header", "Open a labelled surface",
      "Open a screenshot as a plain image", "Where is the screenshot's input?"};
  if (input.missing_input && std::exchange(missing_, input.missing_input) != input.missing_input) {
    folder_ = fs::path(missing_->screenshot).parent_path();
    open(Purpose::missing_input);
  }
  const char* title = titles.at(static_cast<std::size_t>(purpose_));
  if (std::exchange(is_opening_, false)) ImGui::OpenPopup(title);
  if (!begin_dialog(title, {680, 520})) return;
  if (purpose_ == Purpose::missing_input) explain_missing_input(edits);
  for (const std::vector<std::string>& paths : {draw_path(), draw_items(), draw_buttons()}) {
    if (paths.empty()) continue;
    edits.push_back(edit_for(input, paths));
    ImGui::CloseCurrentPopup();
  }
  ImGui::EndPopup();
}

}  // namespace ks
