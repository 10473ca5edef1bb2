// The surfaces of the whole stack from above or in 3-D, with their figures.
#include <fmt/format.h>
#include <implot.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "ui/model/words.hpp"
#include "ui/panels/panels.hpp"

namespace ks {
namespace {

void point_on_map(const Frame& frame, const Image& rows, const Box& box) {
  ImGui::SetCursorScreenPos(box.min);
  ImGui::InvisibleButton("map", {std::max(box.size().x, 1.0F), std::max(box.size().y, 1.0F)});
  if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return;
  const ImVec2 share = (ImGui::GetMousePos() - box.min) / box.size();
  const auto index = [](double part, int count) {
    return std::clamp(static_cast<int>(std::clamp(part, 0.0, 1.0) * count), 0, count - 1);
  };
  const int column = index(share.x, rows.width());
  const int slice = index(share.y, frame.input.slice_count);
  const int row = slice < rows.height() ? rows.plane<i32>()(column, slice) : -1;
  if (ImGui::IsItemActive()) {
    frame.ask(edit::GoToSlice{slice});
    frame.view.pin({column, row >= 0 ? row : frame.focus().y});
  }
  const std::string depth = row < 0 ? "a gap" : depth_text(row, frame.input.reading.spacing);
  if (slice < rows.height())
    ImGui::SetTooltip("slice %d, column %d: %s", slice, column, depth.c_str());
}

void draw_statistics(const Frame& frame, const HeightMap& map, double unit) {
  const SurfaceStatistics& it = map.statistics;
  const std::optional<Spacing>& spacing = frame.input.reading.spacing;
  const auto line = [](const char* label, const std::string& value, const char* help,
                       ImU32 ink = colour::quiet) {
    text(label, ink);
    tooltip(help);
    text_at_right(value);
  };
  text(spacing ? "Depth in µm" : "Depth in rows", colour::text, Font::strong);
  if (it.gap_share < 1) {
    line("mean", fmt::format("{:.1f}", unit * it.mean),
         "From the top of the image, without the gaps.");
    line("range", fmt::format("{:.4g} to {:.4g}", unit * it.least, unit * it.greatest), "");
    line("roughness", fmt::format("{:.2f}", unit * it.roughness),
         "The RMS distance from the plane that fits best.");
  }
  line("gaps", fmt::format("{:.1f}%", 100 * it.gap_share),
       "Columns where no surface was found: white from above, and holes in 3-D.");
  const int done = map.rows->height();
  if (!map.doubtful.empty()) {
    const double columns = std::reduce(map.doubtful.begin(), map.doubtful.end(), 0.0);
    line("doubtful, in pink", fmt::format("{:.1f}%", 100 * columns / map.rows->width() / done),
         "Columns with a confidence under 0.5, gaps included. B goes to the worst slice.",
         colour::doubt);
  }
  if (map.errors && map.errors->labelled > 0)
    paragraph(errors_line(*map.errors, spacing), colour::good);
  if (done < frame.input.slice_count) {
    paragraph(fmt::format("{} of {} slices so far …", done, frame.input.slice_count),
              colour::overlay);
  } else if (!frame.is_figure) {
    const bool is_current =
        map.settings == frame.chosen.settings &&
        (!map.filter->review || map.corrections == frame.scene.correcting.corrections);
    paragraph(fmt::format("{} slices by {}\nin {}{}", frame.input.slice_count, map.variant,
                          time_text(map.microseconds), is_current ? "" : " …"));
  }
  if (frame.chosen.is_simulated() && !frame.is_figure)
    paragraph("On the CPU: only the slice on display is simulated.");
  for (const std::string& problem : map.problems) paragraph(problem, colour::bad);
}

// The box around the surface, in a world where its longest side is 1: x along a slice, y through
// the slices, and z up.
struct ReliefBox {
  std::array<float, 3> sides{};
  std::array<std::string, 3> labels;
  double stretch = 1;  // of depths
};

std::string micrometres_text(double length) {
  return length >= 1000 ? fmt::format("{:.3g} mm", length / 1000)
                        : fmt::format("{:.3g} µm", length);
}

ReliefBox box_around(const Frame& frame, const HeightMap& map, double rows) {
  constexpr double stretched_depth = 0.25;  // of the longer side
  const std::optional<Spacing>& given = frame.input.reading.spacing;
  const Spacing spacing = given.value_or(Spacing{});
  const int slices = map.rows->height();
  const double along = map.rows->width() * spacing.column;
  // Slices that are no known distance apart are spread over a square.
  const double across =
      spacing.slice ? (slices - 1) * *spacing.slice : along * slices / frame.input.slice_count;
  const double depth = rows * spacing.row;
  ReliefBox box{
      .labels = {given ? micrometres_text(along) : fmt::format("{} columns", map.rows->width()),
                 spacing.slice ? micrometres_text(across) : fmt::format("{} slices", slices),
                 given ? micrometres_text(depth) : fmt::format("{} rows", rows)}};
  if (!frame.view.relief.has_true_depth)
    box.stretch = std::max(stretched_depth * std::max(along, across) / depth, 1.0);
  const double longest = std::max({along, across, depth * box.stretch});
  box.sides = {static_cast<float>(along / longest), static_cast<float>(across / longest),
               static_cast<float>(depth * box.stretch / longest)};
  return box;
}

// From the world to right, down and towards the eye.
std::array<float, 9> turn_of(const ReliefCamera& camera) {
  constexpr double degree = std::numbers::pi / 180;
  const ImVec2 round = vec2(std::cos(camera.round * degree), std::sin(camera.round * degree));
  const ImVec2 up = vec2(std::cos(camera.up * degree), std::sin(camera.up * degree));
  return {round.x,        -round.y,       0,   round.y * up.y, round.x * up.y, -up.x,
          round.y * up.x, round.x * up.x, up.y};
}

// Where the box's corners lie on the screen.
struct BoxProjection {
  std::array<ImVec2, 3> half_edges;
  ImVec2 centre;
  float pixels_per_unit;

  BoxProjection(const ReliefBox& box, const std::array<float, 9>& turn, const Box& room, float zoom)
      : centre(room.centre()) {
    ImVec2 extent{1e-3F, 1e-3F};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      half_edges[axis] = ImVec2{turn[axis], turn[3 + axis]} * box.sides[axis] / 2;
      extent += ImVec2{std::abs(half_edges[axis].x), std::abs(half_edges[axis].y)} * 2;
    }
    const ImVec2 free = room.size() - scaled(140, 24);  // of the labels
    pixels_per_unit = zoom * std::max(std::min(free.x / extent.x, free.y / extent.y), 1.0F);
  }

  // Each of these is from -1 to 1.
  [[nodiscard]] ImVec2 at(float x, float y, float z) const {
    return centre + (half_edges[0] * x + half_edges[1] * y + half_edges[2] * z) * pixels_per_unit;
  }
};

// The floor and its leftmost post, with their lengths.
void draw_relief_box(const ReliefBox& box, const BoxProjection& on) {
  const std::array floor{on.at(-1, -1, -1), on.at(1, -1, -1), on.at(1, 1, -1), on.at(-1, 1, -1)};
  draw_list().AddPolyline(floor.data(), floor.size(), colour::absent, ImDrawFlags_Closed,
                          scaled(1));
  const auto label = [&](std::size_t axis, ImVec2 place, ImVec2 outwards) {
    const float length = std::max(std::hypot(outwards.x, outwards.y), 1e-6F);
    const ImVec2 size = ImGui::CalcTextSize(box.labels[axis].c_str());
    const ImVec2 away = outwards / length * (size * 0.6F + scaled(5, 3));
    paint_text(place - size / 2 + away, box.labels[axis], colour::quiet);
  };
  const auto sign = [](float value) { return value < 0 ? -1.0F : 1.0F; };
  const auto& [x, y, z] = on.half_edges;
  label(0, on.at(0, sign(y.y), -1), y * sign(y.y));
  label(1, on.at(sign(x.y), 0, -1), x * sign(x.y));
  const ImVec2 foot = on.at(-sign(x.x), -sign(y.x), -1);
  const ImVec2 top = on.at(-sign(x.x), -sign(y.x), 1);
  draw_list().AddLine(foot, top, colour::absent, scaled(1));
  label(2, (foot + top) / 2, {-1, 0});
}

void turn_with_pointer(ReliefCamera& camera, const Box& room) {
  const ImGuiIO& io = ImGui::GetIO();
  ImGui::SetCursorScreenPos(room.min);
  ImGui::SetNextItemAllowOverlap();
  ImGui::InvisibleButton("relief", room.size());
  const ImVec2 degrees = io.MouseDelta * (0.4F / scaled(1));
  if (ImGui::IsItemActive()) camera.turn_to(camera.round - degrees.x, camera.up + degrees.y);
  if (!ImGui::IsItemHovered()) return;
  camera.zoom = std::clamp(camera.zoom * std::pow(1.15F, io.MouseWheel), 0.5F, 8.0F);
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left))
    camera = {.has_true_depth = camera.has_true_depth};
}

// In a labelled box, which the pointer turns and zooms.
void draw_relief(const Frame& frame, const HeightMap& map, const Box& room) {
  const SurfaceStatistics& range = map.statistics;
  const Image& grid = *map.relief;
  if (range.gap_share == 1 || grid.width() < 2 || grid.height() < 2) {
    text("There is too little surface to show.", colour::quiet);
    return;
  }
  ReliefCamera& camera = frame.view.relief;
  turn_with_pointer(camera, room);
  const double rows = std::max(range.greatest - range.least, 1.0);
  const ReliefBox box = box_around(frame, map, rows);
  const std::array turn = turn_of(camera);
  const BoxProjection projection(box, turn, room, camera.zoom);

  // Drawn larger than it is shown, which smooths its edges.
  const float density =
      std::min(2 * ImGui::GetIO().DisplayFramebufferScale.x,
               static_cast<float>(largest_texture_side()) / std::max(room.size().x, room.size().y));
  const ImVec2 steps = sides_of(grid) - ImVec2{1, 1};
  const ImVec2 size = room.size() * density;
  const ReliefPose pose{
      .size = {static_cast<int>(size.x), static_cast<int>(size.y)},
      .to_world = {box.sides[0] / steps.x, box.sides[1] / steps.y,
                   -box.sides[2] / static_cast<float>(rows)},
      .centre = {steps.x / 2, steps.y / 2, static_cast<float>(range.least + rows / 2)},
      .turn = turn,
      .pixels_per_unit = projection.pixels_per_unit * density,
      .marked = steps.y * static_cast<float>(frame.input.slice) /
                static_cast<float>(map.rows->height() - 1),
      .mark_width = scaled(2.5F) * density};
  std::optional<ReliefPainter>& painter = frame.memory.relief;
  if (!painter) painter.emplace();
  draw_list().PushClipRect(room.min, room.max, true);
  draw_relief_box(box, projection);
  draw_list().AddImage(ImTextureID{painter->paint(map.relief, pose).texture()}, room.min, room.max);
  draw_list().PopClipRect();

  ImGui::SetCursorScreenPos(room.min);
  if (!frame.is_figure) {
    if (const auto chosen = switch_buttons(
            {"true", "stretched"}, camera.has_true_depth ? 0 : 1,
            "The scale of depths. Drag to turn, scroll to zoom, and double-click to start again."))
      camera.has_true_depth = *chosen == 0;
    ImGui::SetCursorScreenPos({room.min.x, ImGui::GetCursorScreenPos().y});
  }
  text(box.stretch == 1 ? "true depth" : fmt::format("depth × {:.3g}", box.stretch), colour::quiet);
  ImGui::SetCursorScreenPos({room.min.x, ImGui::GetCursorScreenPos().y});
  text(fmt::format("— slice {}", frame.input.slice), colour::bad);
}

}  // namespace

Box map_box(const Frame& frame, Box room) {
  const std::optional<Spacing>& spacing = frame.input.reading.spacing;
  if (!spacing || !spacing->slice || !frame.view.has_true_aspect) return room;
  const ImVec2 extent = vec2(frame.current.grey->width() * spacing->column,
                             frame.input.slice_count * *spacing->slice);
  const ImVec2 size = extent * std::min(room.size().x / extent.x, room.size().y / extent.y);
  return {room.centre() - size / 2, room.centre() + size / 2};
}

void draw_map_picture(const Frame& frame, const GlTexture& texture, const Box& box, int slices) {
  const int width = frame.current.grey->width();
  const auto point = [&](double column, double slice) {
    return box.min + box.size() * vec2(column / width, slice / frame.input.slice_count);
  };
  paint_box(box, colour::canvas);
  texture.keep_pixels_sharp();
  draw_list().AddImage(ImTextureID{texture.name()}, box.min, point(width, slices));
  const double slice = frame.input.slice + 0.5;
  if (!frame.is_figure)
    draw_list().AddLine(point(0, slice), point(width, slice), colour::bad, scaled(1));
  if (frame.view.is_pinned)
    draw_list().AddCircle(point(frame.focus().x + 0.5, slice), scaled(5), colour::bad, 0,
                          scaled(2));
}

void draw_map_scale(const Frame& frame, const Box& box) {
  const std::optional<Spacing>& spacing = frame.input.reading.spacing;
  if (spacing && box.size().y > scaled(40))
    scale_bar(box.max - scaled(6, 6), spacing->column * frame.current.grey->width() / box.size().x);
}

void draw_colour_bar(const SurfaceStatistics& rows, double unit, Grows grows, const Box& box) {
  const auto scale_at = [&](float share) { return grows == Grows::upwards ? 1 - share : share; };
  const auto ink = [&](float share) -> ImU32 {
    return ImColor(ImPlot::SampleColormap(scale_at(share), ImPlotColormap_Viridis));
  };
  const auto y = [&](float share) { return std::lerp(box.min.y, box.max.y, share); };
  const float right = box.min.x + scaled(12);
  for (int tenth = 0; tenth < 10; ++tenth) {
    const float from = static_cast<float>(tenth) / 10;
    const float to = static_cast<float>(tenth + 1) / 10;
    draw_list().AddRectFilledMultiColor({box.min.x, y(from)}, {right, y(to)}, ink(from), ink(from),
                                        ink(to), ink(to));
  }
  if (std::isnan(rows.least)) return;
  for (const float share : {0.0F, 0.5F, 1.0F}) {
    const double row =
        std::lerp(rows.least, std::max(rows.greatest, rows.least + 1), scale_at(share));
    paint_text({right + scaled(4), y(share) - ImGui::GetTextLineHeight() * share},
               fmt::format("{:.4g}", unit * row), colour::quiet);
  }
}

void draw_height_map(const Frame& frame, bool is_3d) {
  const GlTexture* texture = frame.pictures.height_map();
  if (!frame.surfaces.height_map || texture == nullptr) {
    paragraph("Loading the slices …");
    return;
  }
  const HeightMap& map = *frame.surfaces.height_map;
  const double unit = frame.input.reading.spacing ? frame.input.reading.spacing->row : 1;
  const auto [corner, end] = free_box();
  const float figures_left = end.x - std::min(scaled(190), 0.38F * (end.x - corner.x));
  const float bar_left = figures_left - scaled(60);
  if (bar_left - corner.x < scaled(40) || end.y - corner.y < scaled(10)) return;
  const Box room{corner, {bar_left - scaled(8), end.y}};
  const Box box = frame.view.height_map = is_3d ? room : map_box(frame, room);
  if (is_3d) draw_relief(frame, map, box);
  if (!is_3d) {
    draw_map_picture(frame, *texture, box, map.rows->height());
    draw_map_scale(frame, box);
    point_on_map(frame, *map.rows, box);
  }
  draw_colour_bar(map.statistics, unit, Grows::downwards,
                  {{bar_left, corner.y}, {figures_left, end.y}});
  ImGui::SetCursorScreenPos({figures_left, corner.y});
  child("figures", {}, [&] { draw_statistics(frame, map, unit); });
}

}  // namespace ks
