#pragma once

#include "gpu/core/block.hpp"
#include "gpu/filters/trace/survey_layers.hpp"

// Where the topmost tissue begins, to within a cell. Tissue is thick and continuous, so each column
// proposes the first thick thing in it, and each run of proposals is followed sideways as a
// surface. Where several surfaces cross a column, the one that is topmost in most of the scan wins:
// a cornea over its iris, but a retina over a floater.
namespace ks::trace {

constexpr int steepest_top = 3;  // rows of cells from one column to the next

// How much brighter `depth` cells are, from this row down, than what lies above them. The top of
// the frame often has artefacts, and nothing there counts. Nor does the edge of padding.
KS_HOST_DEVICE inline int rise_at(Cells cells, const Levels& levels, int column, int row,
                                  int depth) {
  if (row < std::max(cells.height / 16, 2) || row + depth > cells.height) return 0;
  const int above = cells(column, row - 2);
  int dimmest = highest_level;
  for (int i = 0; i < depth; ++i) dimmest = std::min(dimmest, int{cells(column, row + i)});
  if (above == 0) return levels.is_black_padding() ? 0 : dimmest - levels.background;
  return dimmest - std::max(above, levels.background - levels.span / 12);
}

// A bright, level line with a clear space beneath it. Tissue that is so bright is thicker.
KS_HOST_DEVICE inline bool is_glass(Cells cells, const Levels& levels, int column, int row) {
  const auto is_line_at = [&](int c) {
    const auto light = [&](int i) { return cells.clamped(c, row + i) - levels.background; };
    const int line = std::max(light(0), light(1));
    const int beneath = std::min(light(2), light(3));
    return 3 * line > 2 * levels.span && 8 * beneath < levels.span;
  };
  return levels.avoids_glass && is_line_at(column) &&
         (is_line_at(column - 4) || is_line_at(column + 4));
}

// What a surface is like in one column.
enum class Sighting : u8 { none, hidden, faint, topmost };

struct Crossing {
  int row;
  Sighting sighting;
};

// Where a surface goes in a column, from row `before` of the one beside it.
template <class Crew>
KS_HOST_DEVICE Crossing crossing_of(Crew crew, Cells cells, const Levels& levels, int column,
                                    int top, int before) {
  if (std::abs(top - before) <= steepest_top) return {top, Sighting::topmost};
  // A rise above its row, counted upwards, so that one maximum finds both.
  const int lowest = before + steepest_top;
  const u32 best = crew.most(2 * steepest_top + 1, [&](int up) {
    return static_cast<u32>(std::max(rise_at(cells, levels, column, lowest - up, 2), 0) << 8 | up);
  });
  const auto rise = static_cast<int>(best >> 8);
  const int row = lowest - static_cast<int>(best & 0xff);
  const Crossing none{before, Sighting::none};
  if (top < before) return rise > levels.clear_rise ? Crossing{row, Sighting::hidden} : none;
  if (rise <= levels.faint_rise || is_glass(cells, levels, column, row)) return none;
  return {row, rise > levels.clear_rise ? Sighting::topmost : Sighting::faint};
}

// Follows a surface on from a column's top, and calls `visit(column, crossing)` as it goes. Columns
// in which it is topmost earn the credit that the others use up, so a speck does not get far.
template <class Crew, class Visit>
KS_HOST_DEVICE void follow_surface(Crew crew, Cells cells, const Levels& levels,
                                   const Layers& layers, int start, int step, int credit,
                                   Visit visit) {
  int row = layers.tops[start];
  for (int column = start + step, misses = 0;
       column >= 0 && column < cells.width && credit > 0 && misses < 2; column += step) {
    const int top = layers.tops[column];
    if (top == nowhere && layers.is_streak[column]) continue;
    const Crossing crossing = crossing_of(crew, cells, levels, column, top, row);
    row = crossing.row;
    credit += crossing.sighting == Sighting::topmost ? 2 : -1;
    misses = crossing.sighting == Sighting::none ? misses + 1 : 0;
    if (misses == 0) visit(column, crossing);
  }
}

KS_HOST_DEVICE inline int support_from(Sighting sighting, Leaning leaning) {
  if (sighting == Sighting::topmost) return 4;
  return sighting == Sighting::faint ? by_leaning(leaning, 4, 2, 0) : by_leaning(leaning, -1, 0, 1);
}

KS_HOST_DEVICE inline bool is_jump_after(const Layers& layers, int column) {
  return std::abs(layers.tops[column] - layers.tops[column + 1]) > steepest_top;
}

// Claims the columns that a surface crosses, from the run of tops that begins at `first`.
template <class Team, class Crew>
KS_HOST_DEVICE void claim_surface(Crew crew, Cells cells, const Levels& levels, Leaning leaning,
                                  int first, Layers& layers) {
  const int last =
      crew.first(first, cells.width - 1, [&](int column) { return is_jump_after(layers, column); });
  const int run = last - first + 1;
  const auto follow_both_ways = [&](auto visit) {
    for (int step = -1; step <= 1; step += 2) {
      follow_surface(crew, cells, levels, layers, step < 0 ? first : last, step, 2 + 2 * run,
                     visit);
    }
  };
  int support = run * support_from(Sighting::topmost, leaning);
  follow_both_ways([&](int, Crossing it) { support += support_from(it.sighting, leaning); });
  const auto claim = [&](int column, int row) {
    Team::raise(layers.claims[column], Layers::claim_of(std::max(support, 0), row));
  };
  crew.each(first, last + 1, [&](int column) { claim(column, layers.tops[column]); });
  follow_both_ways([&](int column, Crossing it) { crew.once([&] { claim(column, it.row); }); });
}

// Says whether the tops are of more than one surface.
template <class Team>
KS_HOST_DEVICE bool find_tops(Team team, Cells cells, const Levels& levels, Leaning leaning,
                              Layers& layers) {
  team.template by_crews<column_crew>(cells.width, [&](int column, auto crew) {
    const int row = crew.first(0, cells.height, [&](int it) {
      return rise_at(cells, levels, column, it, 3) > levels.clear_rise &&
             !is_glass(cells, levels, column, it);
    });
    crew.once([&] {
      const int top = row == cells.height || layers.is_streak[column] ? nowhere : row;
      layers.tops[column] = static_cast<u16>(top);
      layers.claims[column] = Layers::claim_of(0, top);
    });
  });
  const auto is_jump = [&](int column) { return is_jump_after(layers, column); };
  if (team.count_where(cells.width - 1, is_jump) == 0) return false;
  // Each surface has a whole warp, so that none waits for another's branches.
  team.template by_crews<warp_size>(cells.width, [&](int first, auto crew) {
    if (layers.tops[first] != nowhere && (first == 0 || is_jump(first - 1)))
      claim_surface<Team>(crew, cells, levels, leaning, first, layers);
  });
  return true;
}

// Leaves out the tops that have lost to a surface beneath a clear space, since one may have the
// stronger edge. Says whether there are any.
template <class Team>
KS_HOST_DEVICE bool drop_floaters(Team team, Plane<u16> cells, const Levels& levels,
                                  const Survey& survey, const Layers& layers) {
  const auto clear_row = [&](int column) { return layers.surface_row(column) - 3; };
  const auto has_floater = [&](int column) {
    return layers.tops[column] + 3 <= clear_row(column) &&
           cells(column, clear_row(column)) <= levels.background + levels.clear_rise;
  };
  if (team.count_where(cells.width, has_floater) == 0) return false;
  team.template by_crews<column_crew>(cells.width, [&](int column, auto crew) {
    if (has_floater(column)) leave_out_above(crew, clear_row(column), cells, column, survey);
  });
  return true;
}

// The first row of pixels that is too far beneath the topmost tissue to be its surface.
KS_HOST_DEVICE inline int buried_row(const Layers& layers, int columns, int column) {
  int lowest = layers.surface_row(column);
  if (column > 0) lowest = std::max(lowest, layers.surface_row(column - 1));
  if (column + 1 < columns) lowest = std::max(lowest, layers.surface_row(column + 1));
  return std::min(lowest * cell_side + buried_rows, int{nowhere});
}

}  // namespace ks::trace
