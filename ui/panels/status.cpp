// The line at the foot of the window.
#include <format>

#include "ui/panels/panels.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

std::string pixel_text(const Image& image, Pixel pixel) {
  std::string words;
  for (int c = 0; c < image.channels(); ++c)
    words += ' ' + number_text(image.value(pixel.x, pixel.y, c), image.type());
  return words;
}

std::string readout(const Frame& frame) {
  const Scene& scene = frame.scene;
  const Pixel pixel = frame.focus();
  if (scene.input->is_series()) {
    return std::format("i {}{}", pixel.x,
                       scene.result ? "  c" + pixel_text(*scene.result->output, pixel) : "");
  }
  std::string words =
      std::format("x {}  y {}  in{}", pixel.x, pixel.y, pixel_text(*scene.input->stored, pixel));
  if (scene.input->stored != scene.input->grey)
    words += "  grey" + pixel_text(*scene.input->grey, pixel);
  const Side output = frame.pictures.output_side(scene, frame.view);
  if (output.values != scene.input->stored.get())
    words += "  out" + pixel_text(*output.values, pixel);
  if (!output.layer.lines.empty()) {
    const double row = scene.result->output->value(pixel.x, 0);
    words += row < 0 ? "  no surface" : "  surface at " + depth_text(row, scene.reading.spacing);
  }
  return words;
}

}  // namespace

void draw_status(const Frame& frame) {
  const Scene& scene = frame.scene;
  text(readout(frame) + (frame.view.is_pinned ? "  pinned" : ""), colour::text, Font::number);
  if (scene.export_progress) {
    ImGui::SameLine(0, scaled(20));
    text("exporting " + percent_text(*scene.export_progress), colour::overlay);
    ImGui::SameLine();
    if (ImGui::SmallButton("stop")) frame.edits.emplace_back(edit::StopExport{});
  }
  text_at_right(std::format("{}{}  ·  {}  ·  {:.0f} fps", scene.is_loading ? "loading …  ·  " : "",
                            scene.input->name, shape_text(*scene.input), ImGui::GetIO().Framerate),
                colour::quiet);
}

}  // namespace ks
