#include <imgui_stdlib.h>

#include <format>
#include <utility>

#include "ui/panels/dialogs.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

namespace fs = std::filesystem;

// The first is the likeliest.
std::vector<const char*> extensions_for(const Scene& scene) {
  if (!scene.task || scene.task->kind == OutputKind::matches) return {".npy", ".csv"};
  if (scene.task->kind == OutputKind::series) return {".csv", ".npy"};
  if (scene.finds_surface()) return {".csv", ".npy", ".tif"};
  if (scene.slice_count > 1 || is_float(scene.task->output.type)) return {".tif", ".npy"};
  return {".png", ".tif", ".npy"};
}

bool is_taken(const std::string& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

}  // namespace

edit::Export ExportDialog::destination(const Scene& scene) {
  const std::string stem = scene.source_name + '-' + scene.filter->name;
  if (std::exchange(stem_, stem) != stem) output_ = stem + extensions_for(scene).front();
  const bool has_picture = has_picture_ && scene.finds_surface();
  return {output_, has_picture ? fs::path(output_).replace_extension().string() + "-map.png" : ""};
}

void ExportDialog::open(const Scene& scene) {
  static_cast<void>(destination(scene));
  is_opening_ = true;
}

void ExportDialog::choose_format(const Scene& scene) {
  field_label("format");
  for (const char* extension : extensions_for(scene)) {
    if (toggle_button(extension, lower_case(output_).ends_with(extension)))
      output_ = fs::path(output_).replace_extension(extension);
    ImGui::SameLine(0, scaled(2));
  }
  ImGui::SameLine(0, scaled(14));
  if (scene.finds_surface() && scene.slice_count > 1) {
    ImGui::Checkbox("and the height map as a picture", &has_picture_);
  } else {
    has_picture_ = false;
    ImGui::NewLine();
  }
}

void ExportDialog::draw(const Frame& frame) {
  const Scene& scene = frame.scene;
  constexpr const char* title = "Export";
  if (std::exchange(is_opening_, false)) ImGui::OpenPopup(title);
  if (!begin_dialog(title, {560, 0})) return;
  paragraph(std::format(
      "The exact output of {} for {}, as the command apply writes it.", scene.filter->name,
      scene.slice_count > 1 ? std::format("all {} slices", scene.slice_count) : scene.input->name));
  field_label("file");
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  const bool is_entered = ImGui::InputText(
      "##file", &output_, ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  choose_format(scene);
  const edit::Export to = destination(scene);
  std::error_code no_folder;
  paragraph(fs::absolute(to.output, no_folder).string());
  const bool replaces = is_taken(to.output) || is_taken(to.picture);
  if (replaces)
    paragraph((is_taken(to.output) ? to.output : to.picture) + " is there already.",
              colour::overlay);

  ImGui::BeginDisabled(output_.empty());
  // Replacing takes a click, never a stray Enter.
  const bool exports = toggle_button(replaces ? "Replace" : "Export", true, scaled(90)) ||
                       (is_entered && !replaces && !output_.empty());
  ImGui::SameLine();
  const bool copies = ImGui::Button("Copy as command");
  ImGui::EndDisabled();
  if (exports) frame.edits.emplace_back(to);
  if (copies) frame.edits.emplace_back(edit::CopyCommand{to});
  ImGui::SameLine();
  if (is_cancelled() || exports || copies) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace ks
