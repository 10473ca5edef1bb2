// A retina's thickness over the stack, with the ETDRS grid on it and the grid's table beside it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ui/model/words.hpp"
#include "ui/panels/panels.hpp"

namespace ks {
namespace {

// Where the map lies on the screen.
struct MapPlace {
  Box box;
  ImVec2 cell;  // the size of a column of a slice

  [[nodiscard]] ImVec2 of(MapPoint point) const {
    return box.min + cell * vec2(point.column + 0.5, point.slice + 0.5);
  }
};

void draw_grid(const EtdrsGrid& grid, const MapPlace& place, const Spacing& spacing) {
  const ImVec2 centre = place.of(grid.centre);
  const ImVec2 micrometre = place.cell / vec2(spacing.column, spacing.slice.value());
  const auto at = [&](double radius, double quarters) {
    const double angle = quarters * std::numbers::pi / 2;
    return centre + micrometre * vec2(radius * std::sin(angle), -radius * std::cos(angle));
  };
  for (const auto& [ink, width] : {std::pair{colour::veil, 3.0F}, {colour::text, 1.0F}}) {
    for (const double radius : grid_radii)
      draw_list().AddEllipse(centre, micrometre * static_cast<float>(radius), ink, 0, 64,
                             scaled(width));
    for (const double quarters : {0.5, 1.5, 2.5, 3.5})
      draw_list().AddLine(at(grid_radii[0], quarters), at(grid_radii[2], quarters), ink,
                          scaled(width));
  }
  if (std::min(micrometre.x, micrometre.y) * 1000 < text_width("000")) return;
  for (int i = 0; const Sector& sector : grid.sectors) {
    const int ring = (i + 3) / 4;
    const ImVec2 middle =
        ring == 0 ? centre : at((grid_radii.at(ring - 1) + grid_radii.at(ring)) / 2, i - 1);
    ++i;
    if (std::isnan(sector.mean)) continue;
    const std::string number = fmt::format("{:.0f}", sector.mean);
    const ImVec2 half = ImGui::CalcTextSize(number.c_str()) / 2;
    paint_box({middle - half - scaled(2, 0), middle + half + scaled(2, 0)}, colour::veil,
              scaled(3));
    paint_text(middle - half, number, sector.measured() < 0.5 ? colour::quiet : colour::text);
  }
}

// A drag that starts in the central circle moves the grid, and any other goes through the slices.
void point_on_thickness(const Frame& frame, const HeightMap& map, const MapPlace& place) {
  const Image& rows = map.thickness->rows;
  const std::optional<EtdrsGrid>& grid = frame.surfaces.grid;
  const std::optional<Spacing>& spacing = frame.input.reading.spacing;
  ImGui::SetCursorScreenPos(place.box.min);
  ImGui::InvisibleButton("thickness",
                         {std::max(place.box.size().x, 1.0F), std::max(place.box.size().y, 1.0F)});
  if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return;
  const ImVec2 pointed = (ImGui::GetMousePos() - place.box.min) / place.cell - ImVec2{0.5F, 0.5F};
  const MapPoint point{std::clamp<double>(pointed.x, 0, rows.width() - 1),
                       std::clamp<double>(pointed.y, 0, rows.height() - 1)};
  const bool is_on_centre =
      grid &&
      std::hypot((point.column - grid->centre.column) * spacing->column,
                 (point.slice - grid->centre.slice) * spacing->slice.value()) < grid_radii[0];
  bool& drags_grid = frame.memory.drags_grid;
  if (!ImGui::IsItemActive() || ImGui::IsItemActivated()) drags_grid = is_on_centre;
  if (drags_grid) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeAll);

  const auto column = static_cast<int>(std::lround(point.column));
  const auto slice = static_cast<int>(std::lround(point.slice));
  if (ImGui::IsItemActive() && drags_grid && has_dragged()) {
    frame.ask(edit::MoveGrid{
        MapPoint{std::round(point.column * 10) / 10, std::round(point.slice * 100) / 100}});
  } else if (ImGui::IsItemActive()) {
    frame.ask(edit::GoToSlice{slice});
    frame.view.pin({column, frame.focus().y});
  }
  ImGui::SetTooltip("slice %d, column %d: %s%s", slice, column,
                    thickness_text(row_at(rows, column, slice), spacing).c_str(),
                    drags_grid ? "\nDrag to move the grid." : "");
}

void draw_sectors(const EtdrsGrid& grid) {
  if (!ImGui::BeginTable("sectors", 5, ImGuiTableFlags_RowBg | ImGuiTableFlags_SizingFixedFit))
    return;
  const auto cell = [](const std::string& words, ImU32 ink) {
    ImGui::TableNextColumn();
    text(words, ink);
  };
  for (const char* title : {"sector", "µm", "gaps", "doubtful", "outside"})
    cell(title, colour::quiet);
  for (const Sector& it : grid.sectors) {
    std::string name = it.name;
    std::ranges::replace(name, '_', ' ');
    cell(name, colour::text);
    cell(std::isnan(it.mean) ? "none" : fmt::format("{:.1f}", it.mean),
         it.measured() < 0.5 ? colour::quiet : colour::text);
    for (const double share : {it.gaps, it.doubtful, it.outside})
      cell(percent_text(share), share >= 0.005 ? colour::doubt : colour::absent);
  }
  ImGui::EndTable();
}

void choose_eye(const Frame& frame) {
  short_label("eye");
  SourceOptions reading = frame.input.reading;
  if (const auto eye =
          switch_buttons({"unknown", "right", "left"}, static_cast<int>(frame.input.anatomy.eye),
                         "Says which side is nasal, with the columns as the examiner sees them.")) {
    reading.eye = static_cast<Eye>(*eye);
    frame.ask(edit::Reread{reading});
  }
}

void draw_thickness_figures(const Frame& frame, const HeightMap& map) {
  const std::optional<Spacing>& spacing = frame.input.reading.spacing;
  const SurfaceStatistics& all = map.thickness_statistics;
  text(spacing ? "Thickness in µm" : "Thickness in rows", colour::text, Font::strong);
  next_text(all.gap_share < 1
                ? fmt::format("mean {:.1f}, gaps {:.1f}%", all.mean * (spacing ? spacing->row : 1),
                              100 * all.gap_share)
                : "no retina's bottom was found",
            colour::quiet);
  const std::optional<EtdrsGrid>& grid = frame.surfaces.grid;
  if (!grid) {
    paragraph("There are no sectors yet: " + why_no_grid(frame.input.slice_count, spacing) +
              ", in µm.");
    if (!frame.is_figure && button("Give the spacing …"))
      frame.view.wanted_dialog = DialogKind::spacing;
    return;
  }
  if (!frame.is_figure) {
    choose_eye(frame);
    if (grid->placing == EtdrsGrid::Placing::chosen &&
        button("to the fovea", "Puts the grid back where it started.", {.gap = scaled(8)}))
      frame.ask(edit::MoveGrid{});
    if (button("Export …", "Save both surfaces, and this table.", {.gap = scaled(8)}))
      frame.view.wanted_dialog = DialogKind::exporting;
  }
  draw_sectors(*grid);
  paragraph(fmt::format("{} The first slice is taken for {}{}", grid->placing_text(),
                        frame.input.anatomy.starts_inferior ? "inferior" : "superior",
                        frame.is_figure ? "." : "; the Scan menu can reverse them."));
  if (!frame.is_figure) paragraph("For research only. This is no medical device.");
}

}  // namespace

void draw_thickness(const Frame& frame) {
  const HeightMap* map = frame.surfaces.height_map.get();
  const GlTexture* texture = frame.pictures.thickness_map();
  if (map == nullptr || !map->thickness || texture == nullptr) {
    paragraph("Measuring the slices …");
    return;
  }
  const std::optional<Spacing>& spacing = frame.input.reading.spacing;
  const auto [corner, end] = free_box();
  const float figures_left = end.x - std::min(scaled(350), 0.55F * (end.x - corner.x));
  const float bar_left = figures_left - scaled(56);
  if (bar_left - corner.x < scaled(40) || end.y - corner.y < scaled(10)) return;
  const Box room{corner, {bar_left - scaled(8), end.y}};
  const Box box = frame.view.height_map = map_box(frame, room);
  const MapPlace place{box, box.size() / sides_of(map->thickness->rows)};
  draw_map_picture(frame, *texture, box, map->thickness->rows.height());
  if (const std::optional<EtdrsGrid>& grid = frame.surfaces.grid) {
    draw_list().PushClipRect(room.min, room.max, true);
    draw_grid(*grid, place, spacing.value());
    draw_list().PopClipRect();
  }
  draw_map_scale(frame, box);
  point_on_thickness(frame, *map, place);
  draw_colour_bar(map->thickness_statistics, spacing ? spacing->row : 1, Grows::upwards,
                  {{bar_left, corner.y}, {figures_left, end.y}});
  ImGui::SetCursorScreenPos({figures_left, corner.y});
  child("figures", {}, [&] { draw_thickness_figures(frame, *map); });
}

}  // namespace ks
