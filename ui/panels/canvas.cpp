#include "ui/panels/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ui/panels/canvas_marks.hpp"
#include "ui/panels/correcting.hpp"
#include "ui/panels/cost_marks.hpp"
#include "ui/panels/difference.hpp"
#include "ui/panels/matches.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

ImVec2 size_of(const Image& image) {
  return {static_cast<float>(image.width()), static_cast<float>(image.height())};
}

void drag_divider(ViewState& view) {
  const Box& box = view.canvas;
  const float grip = scaled(6);
  ImGui::SetCursorScreenPos({box.min.x + view.split * box.size().x - grip, box.min.y});
  ImGui::InvisibleButton("divider", {2 * grip, box.size().y});
  if (ImGui::IsItemHovered() || ImGui::IsItemActive())
    ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActive())
    view.split = std::clamp((ImGui::GetMousePos().x - box.min.x) / box.size().x, 0.02F, 0.98F);
}

void follow_pointer(ViewState& view, const Image& image) {
  const ImGuiIO& io = ImGui::GetIO();
  Camera& camera = view.camera;
  ImGui::SetCursorScreenPos(view.canvas.min);
  const bool released =
      ImGui::InvisibleButton("canvas", view.canvas.size(),
                             ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonMiddle);
  const bool has_tool = view.tool != Tool::none;
  if (ImGui::IsItemActive() && ((ImGui::IsMouseDragging(ImGuiMouseButton_Left) && !has_tool) ||
                                ImGui::IsMouseDown(ImGuiMouseButton_Middle))) {
    camera.origin += io.MouseDelta;
    camera.fits = false;
  }
  if (!ImGui::IsItemHovered()) return;

  const ImVec2 point = io.MousePos - view.canvas.min;
  if (io.MouseWheel != 0) camera.zoom_about(point, camera.zoom * std::pow(1.25F, io.MouseWheel));
  const ImVec2 place = camera.to_image(point + ImVec2{0.5F, 0.5F});
  const Pixel pixel{static_cast<int>(std::floor(place.x)), static_cast<int>(std::floor(place.y))};
  if (!image.plane<u8>().contains(pixel.x, pixel.y)) return;
  const bool clicked =
      released && !has_tool && ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !has_dragged();
  if (clicked) view.is_pinned = !view.is_pinned || view.focus != pixel;
  if (clicked || !view.is_pinned) view.focus = pixel;
}

void settle_camera(const ImageFrame& frame) {
  ViewState& view = frame.view;
  Camera& camera = view.camera;
  const ImVec2 image = size_of(frame.framed());
  const ImVec2 canvas = view.canvas.size();
  const std::optional<Spacing>& spacing = frame.input.reading.spacing;
  const float aspect =
      spacing && view.has_true_aspect ? static_cast<float>(spacing->row / spacing->column) : 1;
  if (std::exchange(camera.aspect, aspect) != aspect) camera.fits = true;
  if (camera.fits) camera.fit(image, canvas);
  if (const std::optional<float> zoom = std::exchange(view.wanted_zoom, std::nullopt)) {
    std::optional<ImVec2> centre = std::exchange(view.wanted_centre, std::nullopt);
    if (!centre && view.is_pinned) centre = centre_of(frame.focus());
    if (centre) camera.origin += canvas / 2 - camera.to_canvas(*centre);
    camera.zoom_about(canvas / 2, *zoom);
  }
  // Some of the image always stays in sight.
  const float kept = std::min({scaled(32), canvas.x / 2, canvas.y / 2});
  camera.origin.x = std::clamp(camera.origin.x, kept - image.x * camera.zoom, canvas.x - kept);
  camera.origin.y =
      std::clamp(camera.origin.y, kept - image.y * camera.pixel_size().y, canvas.y - kept);
}

bool shows_matches(const ImageFrame& frame) {
  return frame.live.result && frame.live.result->task().kind == OutputKind::matches;
}

void draw_marks(const ImageFrame& frame, bool shows_map) {
  const ViewState& view = frame.view;
  if (shows_matches(frame) && frame.chosen.view != "input" && !shows_map && !frame.explained.story)
    draw_match_lines(view, *frame.live.result, frame.focus());
  if (shows_map) draw_map_marks(frame);
  draw_story_marks(frame);
  if (frame.chosen.filter->review && !shows_map && frame.chosen.view != "difference" &&
      (frame.chosen.view != "input" || view.tool != Tool::none))
    draw_correction_marks(frame);
  if (view.focus && (view.is_pinned || !frame.is_figure)) draw_focus(view, frame.focus());
}

}  // namespace

void Canvas::draw(const ImageFrame& frame) {
  ViewState& view = frame.view;
  const Box& box = view.canvas;
  if (box.size().x < 1 || box.size().y < 1) return;
  const bool is_split = frame.chosen.view == "split";
  if (is_split) drag_divider(view);
  follow_pointer(view, frame.framed());
  if (view.tool != Tool::none && !frame.is_figure) correct_with_pointer(frame);
  if (!frame.is_figure) settle_camera(frame);

  const Side input = frame.input_side();
  const Side output = frame.output_side();
  const float divide = std::round(box.size().x * (is_split                       ? view.split
                                                  : frame.chosen.view == "input" ? 1
                                                                                 : 0));
  paint(frame, input, output, divide);

  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const ImVec2 top{box.min.x + divide, box.min.y};
  const ImVec2 foot{top.x, box.max.y};
  draw.PushClipRect(box.min, box.max, true);
  if (const Difference* difference = frame.derived.difference())
    draw_difference_marks(frame, *difference);
  draw_pixel_values(view, input, {box.min, foot});
  draw_pixel_values(view, output, {top, box.max});
  const bool is_stale = frame.live.result && !frame.live.is_current &&
                        (frame.live.run_progress || !frame.live.problem.empty());
  const bool shows_map = cost::map_named(frame.chosen.view).has_value();
  if (is_stale && !shows_map) draw.AddRectFilled(top, box.max, IM_COL32(13, 15, 19, 130));
  draw_marks(frame, shows_map);

  const float margin = scaled(10);
  const ExtraView* extra = frame.chosen.extra_view();
  if (is_split) {
    draw.AddLine(top, foot, colour::text, scaled(1));
    plate(top + ImVec2{-margin, margin}, {1, 0}, "input");
    plate(top + ImVec2{margin, margin}, {0, 0}, extra != nullptr ? extra->name : "output");
  } else if (extra != nullptr) {
    plate({box.max.x - margin, box.min.y + margin}, {1, 0}, extra->caption);
  }
  if (!frame.pictures.problem().empty())
    plate(box.centre(), {0.5F, 0.5F}, frame.pictures.problem(), colour::bad);
  if (frame.is_figure) draw_legend(frame, 0);
  draw.PopClipRect();
}

void Canvas::paint(const ImageFrame& frame, const Side& left, const Side& right, float divide) {
  const Box& box = frame.view.canvas;
  const Camera& camera = frame.view.camera;
  const float density = ImGui::GetIO().DisplayFramebufferScale.x;
  const Size size{static_cast<int>(box.size().x * density),
                  static_cast<int>(box.size().y * density)};
  const bool has_size = target_ && target_->size() == size;
  const RenderTarget& target = has_size ? *target_ : target_.emplace(size);
  ImGui::GetWindowDrawList()->AddImage(ImTextureID{target.texture()}, box.min, box.max);
  // The last picture stays until a quick result is there, or every new slice would flicker.
  if (has_size && !frame.live.result && !frame.explained.map && frame.live.problem.empty() &&
      !frame.live.run_progress && !frame.live.is_held)
    return;

  const ImVec2 origin = camera.origin * density;
  const Framing framing{{std::round(origin.x), std::round(origin.y)},
                        camera.pixel_size() * density,
                        std::round(scaled(2) * density)};
  if (divide > 0) painter_.paint(target, left.layer, framing);
  if (divide < box.size().x)
    painter_.paint(target, right.layer, framing, static_cast<int>(divide * density));
}

Image Canvas::output_picture(const ImageFrame& frame) {
  const Size size{frame.framed().width(), frame.framed().height()};
  const RenderTarget target(size);
  painter_.paint(target, frame.output_side().layer, {});
  Image picture = read_pixels(size);
  if (shows_matches(frame) && frame.chosen.view == "output")
    draw_matches(*frame.live.result, frame.focus(), picture);
  return picture;
}

}  // namespace ks
