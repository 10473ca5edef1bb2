#include "ui/panels/file_browser.hpp"

#include <array>
#include <span>
#include <utility>

#include "ui/style/widgets.hpp"

namespace ks {
namespace {

// Files are recognised by their content, so these only shorten the list.
std::vector<FileType> types_for(FileBrowser::Purpose purpose) {
  const FileType images{
      "images and stacks",
      {".png",  ".jpg",  ".jpeg", ".bmp", ".tif",  ".tiff",  ".webp", ".pbm", ".pgm", ".ppm",
       ".pnm",  ".pfm",  ".npy",  ".npz", ".dcm",  ".dicom", ".vol",  ".nii", ".gz",  ".hdr",
       ".nrrd", ".nhdr", ".mat",  ".h5",  ".hdf5", ".mha",   ".mhd",  ".xml"}};
  const FileType tables{"series and tables", {".csv", ".tsv", ".txt", ".dat", ".npy"}};
  switch (purpose) {
  case FileBrowser::Purpose::raw: return {};
  case FileBrowser::Purpose::truth: return {{"tables", tables.extensions}};
  case FileBrowser::Purpose::plain_image: return {images};
  default: break;
  }
  std::vector<FileType> types{{"all known types"},
                              images,
                              tables,
                              {"raw samples", {".raw", ".bin"}},
                              {"kernels", {".cu"}},
                              {"saved races", {".json"}}};
  for (const FileType& type : std::span(types).subspan(1))
    types[0].extensions.insert(types[0].extensions.end(), type.extensions.begin(),
                               type.extensions.end());
  return types;
}

}  // namespace

void FileBrowser::open(Purpose purpose) {
  purpose_ = purpose;
  is_opening_ = true;
  files_.show(types_for(purpose));
}

std::vector<std::string> FileBrowser::draw_choice() {
  std::vector<std::string> paths;
  if (const std::optional<std::string> typed = files_.draw_path(true)) {
    const bool is_built_in = typed->starts_with("sample:") || typed->starts_with("recording:");
    paths = {is_built_in ? *typed : (files_.folder() / *typed).string()};
  }
  if (const auto click = files_.draw_items(1); click && click->is_double) paths = {click->file};

  ImGui::BeginDisabled(files_.chosen_paths().empty());
  if (toggle_button("Open", true, scaled(80))) paths = files_.chosen_paths();
  ImGui::EndDisabled();
  tooltip("Ctrl+click chooses several: the slices of a stack, or two series.");
  ImGui::SameLine();
  if (purpose_ != Purpose::truth) {
    if (ImGui::Button("Open this folder as a stack")) paths = {files_.folder()};
    ImGui::SameLine();
  }
  if (is_cancelled()) ImGui::CloseCurrentPopup();
  align_right(scaled(170));
  files_.draw_type_filter(scaled(170));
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
  if (purpose_ == Purpose::input) return edit::Open{paths};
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
    files_.enter(std::filesystem::path(missing_->screenshot).parent_path());
    open(Purpose::missing_input);
  }
  const char* title = titles.at(static_cast<std::size_t>(purpose_));
  if (std::exchange(is_opening_, false)) ImGui::OpenPopup(title);
  if (!begin_dialog(title, {680, 520})) return;
  if (purpose_ == Purpose::missing_input) explain_missing_input(edits);
  if (const std::vector<std::string> paths = draw_choice(); !paths.empty()) {
    edits.push_back(edit_for(input, paths));
    ImGui::CloseCurrentPopup();
  }
  ImGui::EndPopup();
}

}  // namespace ks
