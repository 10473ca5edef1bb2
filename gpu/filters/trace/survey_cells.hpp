#pragma once

#include "gpu/filters/trace/survey_borders.hpp"

// The survey's second part, from the means of cells, in which speckle has averaged out.
namespace ks::trace {

constexpr int bin_count = 256;
constexpr int group_bins = 16;

// Some of a histogram's bins.
struct Share {
  u64 count;
  u64 sum;

  // In 256ths of a bin.
  [[nodiscard]] KS_HOST_DEVICE u64 mean() const { return (sum << 8) / count + 128; }
  [[nodiscard]] KS_HOST_DEVICE Share without(Share part) const {
    return {count - part.count, sum - part.sum};
  }
};

// Over some bins of both of the census's histograms. They fit, since there are at most 2^24 cells.
struct Sums {
  u32 all;
  u32 all_times_bin;
  u32 upper;

  [[nodiscard]] KS_HOST_DEVICE Sums plus(Sums more) const {
    return {all + more.all, all_times_bin + more.all_times_bin, upper + more.upper};
  }
  [[nodiscard]] KS_HOST_DEVICE Share share() const { return {all, all_times_bin}; }
};

// Room for the work. It has no constructor, to fit in shared memory.
struct Census {
  std::array<u32, bin_count> all;
  // The cells above the brightest of their column: air, gel or vitreous, and some tissue.
  std::array<u32, bin_count> upper;
  std::array<Sums, bin_count / group_bins> of_groups;
  std::array<Sums, bin_count + 1> before;  // all bins before this one
  unsigned long long best_split;
  Layers layers;

  [[nodiscard]] KS_HOST_DEVICE Sums sums_of(int first, int end) const {
    Sums sums{};
    for (int bin = first; bin < end; ++bin)
      sums = sums.plus({all[bin], all[bin] * static_cast<u32>(bin), upper[bin]});
    return sums;
  }
};

// Spreads the bins over the levels that the cells have.
struct Bins {
  int lowest;
  int levels;

  [[nodiscard]] KS_HOST_DEVICE int bin_of(int level) const {
    return (level - lowest) * bin_count / levels;
  }
  [[nodiscard]] KS_HOST_DEVICE int level_at(u64 bin_256ths) const {
    return lowest + static_cast<int>(bin_256ths * static_cast<u64>(levels) >> 16);
  }
};

// Otsu's variance between the bins below `split` and the rest. The largest key is the best split,
// or the first of the best.
KS_HOST_DEVICE inline u64 split_key(int split, Share dark, Share bright) {
  u64 variance = 0;
  if (dark.count != 0 && bright.count != 0) {
    const u64 distance = bright.mean() - dark.mean();
    variance =
        (dark.count * bright.count * 64 / (dark.count + bright.count)) * (distance * distance >> 6);
  }
  return variance << 8 | static_cast<u64>(bin_count - 1 - split);
}

// Noise is the mean difference between a cell's first sample and the one half way along its row.
template <class Team, class T>
KS_HOST_DEVICE int noise_of(Team team, Plane<const T> image, Cells cells, const Survey& survey) {
  const auto difference = [&](int column, int row) {
    const int x = column * cell_side;
    const int first = survey.level_at(image, x, row * cell_side);
    const int other = survey.level_at(image, image.clamp_x(x + cell_side / 2), row * cell_side);
    return cells(column, row) == 0 || first == 0 || other == 0 ? nothing : std::abs(first - other);
  };
  return team.summarise(cells.width, cells.height, difference).mean();
}

// Notes a column's mean, and its brightest cell as its top for now.
template <class Crew>
KS_HOST_DEVICE void look_down_column(Crew crew, Cells cells, int column, bool has_missing_cells,
                                     Layers& layers) {
  const auto level = [&](int row) -> u32 { return cells(column, row); };
  // A level above its row, counted backwards, so that one maximum finds both.
  const u32 brightest = crew.most(
      cells.height, [&](int row) { return level(row) << 16 | static_cast<u32>(nowhere - row); });
  const u32 sum = crew.sum(cells.height, level);
  const u32 count = has_missing_cells
                        ? crew.sum(cells.height, [&](int row) { return std::min(level(row), 1U); })
                        : static_cast<u32>(cells.height);
  crew.once([&] {
    layers.tops[column] = static_cast<u16>(nowhere - (brightest & 0xffff));
    layers.means[column] = static_cast<u16>(sum / std::max(count, 1U));
    layers.is_streak[column] = false;
  });
}

template <class Team>
KS_HOST_DEVICE void count_cells(Team team, Cells cells, Bins bins, bool has_missing_cells,
                                Census& census) {
  team.each(bin_count, [&](int bin) { census.all[bin] = census.upper[bin] = 0; });
  team.template by_crews<column_crew>(cells.width, [&](int column, auto crew) {
    look_down_column(crew, cells, column, has_missing_cells, census.layers);
  });
  team.each(cells.width, cells.height, [&](int column, int row) {
    if (has_missing_cells && (cells(column, row) == 0 || is_rim(cells, column, row))) return;
    const int bin = bins.bin_of(cells(column, row));
    Team::count(census.all[bin]);
    if (row < int{census.layers.tops[column]}) Team::count(census.upper[bin]);
  });
  // A scan in two steps: the sums of groups of bins, and then of the groups and bins before each.
  team.each(bin_count / group_bins, [&](int group) {
    census.of_groups[group] = census.sums_of(group * group_bins, (group + 1) * group_bins);
    if (group == 0) census.best_split = 0;
  });
  team.each(bin_count + 1, [&](int end) {
    Sums sums = census.sums_of(end - end % group_bins, end);
    for (int group = 0; group < end / group_bins; ++group)
      sums = sums.plus(census.of_groups[group]);
    census.before[end] = sums;
  });
}

template <class Team>
KS_HOST_DEVICE int otsu_split(Team team, Census& census) {
  team.each(bin_count, [&](int split) {
    const Share dark = census.before[split].share();
    Team::raise(census.best_split,
                split_key(split, dark, census.before[bin_count].share().without(dark)));
  });
  return bin_count - 1 - static_cast<int>(census.best_split % bin_count);
}

// The lower quartile of the dark upper cells. The dark class as a whole would be too bright where
// it takes in dim tissue.
template <class Team>
KS_HOST_DEVICE int upper_background(Team team, const Census& census, Bins bins, int split) {
  const u32 count = census.before[split].upper;
  if (count == 0) return highest_level;
  const Summary past_quartile = team.summarise(bin_count, 1, [&](int bin, int) {
    return 4 * census.before[bin + 1].upper >= count ? bin : nothing;
  });
  return bins.level_at(static_cast<u64>(past_quartile.least) * 256 + 128);
}

// The bright cells may be a background, and the dark ones padding that noise or compression has
// lifted from black. Tissue dims with depth, but a background is even for hundreds of rows, and
// most columns have something brighter in it. This gives the least level of such a background, or
// 0.
template <class Team>
KS_HOST_DEVICE int even_floor(Team team, Cells cells, const Census& census, Bins bins, Share bright,
                              int tolerance, Leaning leaning) {
  const auto fewest = static_cast<u32>(cells.width * by_leaning(leaning, 40, 28, 20));
  if (bright.count <= fewest) return 0;
  const int level = bins.level_at(bright.mean());
  const auto cells_before = [&](int end) {
    return census.before[bounded(bins.bin_of(end), 0, bin_count)].all;
  };
  const u32 even = cells_before(level + tolerance) - cells_before(level - tolerance);
  if (even <= fewest || 4 * u64{even} <= 3 * bright.count) return 0;
  const int brighter = team.count_where(cells.width, [&](int column) {
    return cells(column, census.layers.tops[column]) > level + tolerance;
  });
  return 2 * brighter > cells.width ? level - 2 * tolerance : 0;
}

struct FoundLevels {
  Levels levels;
  int floor;  // cells that are darker are padding, and the levels are wrong with them
};

template <class Team, class T>
KS_HOST_DEVICE FoundLevels find_levels(Team team, Plane<const T> image, Cells cells,
                                       const Survey& survey, const Params& params, Census& census) {
  const Leaning leaning = params.leaning;
  const int noise = noise_of(team, image, cells, survey);
  const Summary present = team.summarise(cells.width, cells.height, [&](int column, int row) {
    return cells(column, row) == 0 ? nothing : int{cells(column, row)};
  });
  const Bins bins{present.least, std::max(present.most - present.least, 0) + 1};
  const bool has_missing_cells = i64{present.count} < i64{cells.width} * cells.height;
  count_cells(team, cells, bins, has_missing_cells, census);
  const int split = otsu_split(team, census);
  const Share dark = census.before[split].share();
  const Share bright = census.before[bin_count].share().without(dark);
  const int tissue = bright.count == 0 ? int{highest_level} : bins.level_at(bright.mean());
  const int dim = dark.count == 0 ? tissue : bins.level_at(dark.mean());
  int background = std::min(dim, upper_background(team, census, bins, split));
  if (has_missing_cells) {
    // Black may be the background where nothing else stands out from the noise, or where the dim
    // cells are nearer to it than to the bright ones.
    const int contrast = tissue - background;
    const int least_tissue = background >= contrast
                                 ? int{highest_level}
                                 : background + contrast * by_leaning(leaning, 15, 20, 28) / 100;
    if (2 * (tissue - dim) <= noise ||
        is_air_black(team, image, cells, survey, census.layers, noise, least_tissue))
      background = 0;
  }
  const int span = std::max({tissue - background, noise, 1});
  return {{.background = background,
           .span = span,
           .split = bins.level_at(static_cast<u64>(split) * 256),
           .noise = noise,
           .clear_rise = std::max(span * by_leaning(leaning, 20, 25, 31) / 100, noise / 2),
           .faint_rise = std::max(span * 6 / 100, noise * 35 / 100),
           .has_missing_cells = has_missing_cells,
           .avoids_glass = params.avoids_glass},
          even_floor(team, cells, census, bins, bright, std::max(noise / 2, span / 10), leaning)};
}

// Completes what survey_samples began. The cells that it finds to be no part of the sample are made
// missing.
template <class Team, class T>
KS_HOST_DEVICE void survey_cells(Team team, Plane<const T> image, Plane<u16> all_cells,
                                 const Params& params, const Survey& survey, Census& census) {
  const Treatments allowed = params.allowed;
  const Cells cells = read_only(all_cells);
  Layers& layers = census.layers;
  FoundLevels found{};
  bool has_dark_padding = false;
  while (true) {
    found = find_levels(team, image, cells, survey, params, census);
    if (!allowed.padding || has_dark_padding || found.floor <= 0) break;
    drop_dark_padding(team, all_cells, found.floor, survey);
    has_dark_padding = true;
  }
  const Levels levels = found.levels;
  const bool has_streaks =
      allowed.streaks && find_streaks(team, image, levels.span, survey, layers);
  const bool has_band =
      params.avoids_band && drop_band(team, all_cells, levels, params.leaning, survey, layers);
  const bool has_rivals = find_tops(team, cells, levels, params.leaning, layers);
  const bool has_floater = has_rivals && params.avoids_floaters &&
                           drop_floaters(team, all_cells, levels, survey, layers);
  const bool has_trend = allowed.trend && find_trend(team, cells, levels, layers);
  const int span = has_trend ? span_above_trend(team, cells, levels, layers) : levels.span;

  team.each(std::max(cells.width, image.height), [&](int i) {
    if (i < cells.width) {
      survey.buried[i] =
          static_cast<u16>(allowed.topmost ? buried_row(layers, cells.width, i) : nowhere);
    }
    if (i < image.height) {
      survey.backgrounds[i] =
          static_cast<u16>(has_trend ? background_at(layers, cells.height, i) : levels.background);
    }
    if (i != 0) return;
    Calibration& it = *survey.calibration;
    it.done.streaks = has_streaks;
    it.done.trend = has_trend;
    it.has_dark_padding = has_dark_padding;
    it.has_band = has_band;
    it.has_floater = has_floater;
    it.span = span;
    it.gain = (tissue_contrast << gain_bits) / span;
    // The path picks the best of the noise, so an edge must be well above that.
    it.least_contrast =
        contrast_rows * tissue_contrast * std::max(span, 6 * levels.noise) / (12 * span);
  });
}

}  // namespace ks::trace
