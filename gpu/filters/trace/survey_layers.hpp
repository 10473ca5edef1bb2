#pragma once

#include "gpu/filters/trace/survey_samples.hpp"

// The survey's last part: what the cells show of a slice's layout.
namespace ks::trace {

constexpr int most_cells = 32768 / cell_side;  // each way
constexpr int nowhere = 0xffff;                // further down than any row

// The whole slice's, in levels.
struct Levels {
  int background;
  int span;   // from there to tissue
  int split;  // the least level of a bright cell
  int noise;
};

// Room for the work. It has no constructor, to fit in shared memory.
struct Layers {
  // For each column of cells.
  std::array<u16, most_cells> means;
  std::array<u16, most_cells> tops;  // the row of cells where its topmost tissue begins
  std::array<bool, most_cells> is_saturated;
  std::array<bool, most_cells> is_streak;
  // For each row of cells.
  std::array<u16, most_cells> backgrounds;
};

// A streak is a reflection that saturates the detector, and brightens whole columns. This is the
// mean beside a column, far enough away to be outside its streak.
KS_HOST_DEVICE inline int mean_beside(const Layers& layers, int columns, int column) {
  const int away = std::max(columns / 12, 2);
  if (column < away || column + away >= columns) return highest_level;
  return std::max(layers.means[column - away], layers.means[column + away]);
}

template <class T>
KS_HOST_DEVICE bool has_saturated_run(Plane<const T> image, Scale scale, int x) {
  constexpr int step = 4;
  int run = 0;
  int longest = 0;
  for (int y = 0; y < image.height; y += step) {
    run = reaches(saturated, scale, image(x, y)) ? run + step : 0;
    longest = std::max(longest, run);
  }
  return longest >= std::max(image.height / 16, 24);
}

// Whether the column is bright all the way to a saturated one.
KS_HOST_DEVICE inline bool is_in_glare(const Layers& layers, int columns, int column, int margin) {
  for (int step = -1; step <= 1; step += 2) {
    int dimmest = highest_level;
    for (int c = column; c >= 0 && c < columns && std::abs(c - column) <= columns / 12; c += step) {
      dimmest = std::min(dimmest, int{layers.means[c]});
      if (layers.is_saturated[c] && dimmest > mean_beside(layers, columns, c) + margin) return true;
    }
  }
  return false;
}

// Takes the streaks' columns out of the measured ones, and says whether there are any.
template <class Team, class T>
KS_HOST_DEVICE bool find_streaks(Team team, Plane<const T> image, int span, const Survey& survey,
                                 Layers& layers) {
  const int columns = ceil_div(image.width, cell_side);
  const Summary saturated_columns = team.summarise(columns, 1, [&](int column, int) {
    bool is_saturated = false;
    if (layers.means[column] > mean_beside(layers, columns, column) + span / 10) {
      for (int x = column * cell_side; x < (column + 1) * cell_side && !is_saturated; ++x)
        is_saturated = has_saturated_run(image, survey.calibration->scale, x);
    }
    layers.is_saturated[column] = is_saturated;
    return is_saturated ? 1 : nothing;
  });
  if (saturated_columns.count == 0) return false;
  team.each(columns, [&](int column) {
    layers.is_streak[column] = is_in_glare(layers, columns, column, span / 20);
  });
  team.each(image.width, [&](int x) {
    if (layers.is_streak[x / cell_side]) survey.measured[x] = {0, 0};
  });
  return true;
}

// How much brighter `depth` cells are, from this row down, than what lies above them. The top of
// the frame often has artefacts, and nothing there counts.
KS_HOST_DEVICE inline int rise_at(Plane<const u16> cells, const Levels& levels, int column, int row,
                                  int depth) {
  if (row < std::max(cells.height / 16, 2) || row + depth > cells.height) return 0;
  const int above = cells(column, row - 2);
  int dimmest = highest_level;
  for (int i = 0; i < depth; ++i) dimmest = std::min(dimmest, int{cells(column, row + i)});
  return above == 0 ? 0 : dimmest - std::max(above, levels.background);
}

// Follows the topmost tissue into columns where it is too faint to be found by itself.
KS_HOST_DEVICE inline void extend_tops(Plane<const u16> cells, const Levels& levels, Sweep sweep,
                                       Layers& layers) {
  const int faintest = std::max(levels.span * 2 / 25, levels.noise * 7 / 20);
  int before = nowhere;
  for (int i = 0; i < sweep.count; ++i) {
    const int column = sweep.column(i);
    if (layers.is_streak[column]) continue;
    int top = layers.tops[column];
    if (before + 2 < top) {
      for (int row = before - 2, best = faintest; row <= before + 2; ++row) {
        const int rise = rise_at(cells, levels, column, row, 2);
        if (rise > best) top = row;
        best = std::max(best, rise);
      }
      layers.tops[column] = static_cast<u16>(top);
    }
    before = top;
  }
}

template <class Team>
KS_HOST_DEVICE void find_tops(Team team, Plane<const u16> cells, const Levels& levels,
                              Layers& layers) {
  const int clear_rise = std::max(levels.span / 4, levels.noise / 2);
  team.each(cells.width, [&](int column) {
    int row = layers.is_streak[column] ? cells.height : 0;
    while (row < cells.height && rise_at(cells, levels, column, row, 3) <= clear_rise) ++row;
    layers.tops[column] = static_cast<u16>(row < cells.height ? row : nowhere);
  });
  // Extending is work for one member alone, and changes nothing unless the tops jump somewhere.
  const Summary jumps = team.summarise(cells.width - 1, 1, [&](int column, int) {
    return std::abs(layers.tops[column] - layers.tops[column + 1]);
  });
  if (jumps.most <= 2) return;
  team.each(1, [&](int) {
    extend_tops(cells, levels, {0, 1, cells.width}, layers);
    extend_tops(cells, levels, {cells.width - 1, -1, cells.width}, layers);
  });
}

// The first row of pixels that is too far beneath the topmost tissue to be its surface.
KS_HOST_DEVICE inline int buried_row(const Layers& layers, int columns, int column) {
  int lowest = layers.tops[column];
  if (column > 0) lowest = std::max(lowest, int{layers.tops[column - 1]});
  if (column + 1 < columns) lowest = std::max(lowest, int{layers.tops[column + 1]});
  return std::min((lowest + 5) * cell_side, int{nowhere});
}

KS_HOST_DEVICE inline bool is_air(Plane<const u16> cells, const Layers& layers, int column,
                                  int row) {
  return cells(column, row) != 0 && !layers.is_streak[column] && row + 2 < layers.tops[column];
}

// A row's background is the mean of its cells above the tissue, or 0 if they are few.
template <class Team>
KS_HOST_DEVICE void find_backgrounds(Team team, Plane<const u16> cells, Layers& layers) {
  team.summarise_rows(
      cells.width, cells.height,
      [&](int column, int row) {
        return is_air(cells, layers, column, row) ? int{cells(column, row)} : nothing;
      },
      [&](int row, const Summary& air) {
        const bool is_enough = 8 * static_cast<int>(air.count) >= cells.width;
        layers.backgrounds[row] = static_cast<u16>(is_enough ? air.mean() : 0);
      });
}

// Makes it 0 too where those cells are too unlike to be air.
template <class Team>
KS_HOST_DEVICE void drop_uneven_backgrounds(Team team, Plane<const u16> cells, const Levels& levels,
                                            Layers& layers) {
  team.summarise_rows(
      cells.width, cells.height,
      [&](int column, int row) {
        if (!is_air(cells, layers, column, row)) return nothing;
        return std::abs(cells(column, row) - layers.backgrounds[row]);
      },
      [&](int row, const Summary& deviation) {
        if (deviation.mean() > std::max(levels.noise / 4, levels.span / 20))
          layers.backgrounds[row] = 0;
      });
}

// Lowers the rows' backgrounds until none is more than `slope` above the one before, so that a
// sheet of glass is no background. Rows that have none get that of the one before.
KS_HOST_DEVICE inline void smooth_backgrounds(Layers& layers, Sweep sweep, int slope) {
  int before = 0;
  for (int i = 0; i < sweep.count; ++i) {
    u16& own = layers.backgrounds[sweep.column(i)];
    if (before != 0) own = static_cast<u16>(own == 0 ? before : std::min(int{own}, before + slope));
    before = own;
  }
}

// Whether the background has to be taken row by row: it changes with depth, or is brighter above
// the tissue than beneath it.
template <class Team>
KS_HOST_DEVICE bool find_trend(Team team, Plane<const u16> cells, const Levels& levels,
                               Layers& layers) {
  if (levels.background == 0) return false;  // it is masked out, and only tissue is left
  const auto backgrounds = [&] {
    return team.summarise(cells.height, 1, [&](int row, int) {
      return layers.backgrounds[row] == 0 ? nothing : int{layers.backgrounds[row]};
    });
  };
  const auto is_wide = [&](const Summary& it) {
    return it.count >= 4 && it.most - std::min(it.least, levels.background) > levels.span / 5;
  };
  find_backgrounds(team, cells, layers);
  if (!is_wide(backgrounds())) return false;
  drop_uneven_backgrounds(team, cells, levels, layers);
  const Summary found = backgrounds();
  if (!is_wide(found)) return false;
  team.each(1, [&](int) {
    const int slope = std::max(levels.noise * 2 / 5, (found.most - found.least) / cells.height);
    smooth_backgrounds(layers, {0, 1, cells.height}, slope);
    smooth_backgrounds(layers, {cells.height - 1, -1, cells.height}, slope);
  });
  return is_wide(backgrounds());
}

template <class Team>
KS_HOST_DEVICE int span_above_trend(Team team, Plane<const u16> cells, const Levels& levels,
                                    const Layers& layers) {
  const Summary tissue = team.summarise(cells.width, cells.height, [&](int column, int row) {
    const int level = cells(column, row);
    if (level < levels.split || row < int{layers.tops[column]}) return nothing;
    return std::max(level - layers.backgrounds[row], 0);
  });
  return tissue.count == 0 ? levels.span : std::max({tissue.mean(), levels.noise, 1});
}

// For a row of pixels, between the middles of two rows of cells.
KS_HOST_DEVICE inline int background_at(const Layers& layers, int rows, int y) {
  const int place = bounded(y - cell_side / 2, 0, (rows - 1) * cell_side);
  const int upper = layers.backgrounds[place / cell_side];
  const int lower = layers.backgrounds[std::min(place / cell_side + 1, rows - 1)];
  return upper + (lower - upper) * (place % cell_side) / cell_side;
}

}  // namespace ks::trace
