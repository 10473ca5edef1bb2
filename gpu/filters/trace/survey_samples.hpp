#pragma once

#include "gpu/filters/trace/levels.hpp"
#include "gpu/filters/trace/team.hpp"

// The survey's first part, which says how samples become levels. It judges by their values alone,
// since a type says nothing: scans are saved as floats from 0 to 255, and linear ones as integers.
namespace ks::trace {

// These are shares of the way from the lowest measurement to the highest.
constexpr float saturated = 31.0F / 32;
constexpr float whitish = 7.0F / 8;  // as padding is after JPEG compression

template <class T>
KS_HOST_DEVICE bool reaches(float share, Scale scale, T sample) {
  return is_measurement(sample) && scale.share_of(sample) >= share;
}

// Of a sample in each cell, on a scale up to highest_level: those that are above `floor`.
template <class Team, class T>
KS_HOST_DEVICE Summary probes_above(int floor, Team team, Plane<const T> image, Scale scale) {
  return team.summarise(
      ceil_div(image.width, cell_side), ceil_div(image.height, cell_side), [&](int x, int y) {
        const T sample = image(x * cell_side, y * cell_side);
        if (!is_measurement(sample) || scale.share_of(sample) >= whitish) return nothing;
        const auto value = static_cast<int>(scale.share_of(sample) * highest_level);
        return value > floor ? value : nothing;
      });
}

// Linear intensities are skewed twice over: most are far below their mean, and the brighter ones
// are skewed too. A log-scaled scan with a black background has only the first of these.
template <class Team, class T>
KS_HOST_DEVICE bool looks_linear(Team team, Plane<const T> image, Scale scale, const Summary& all) {
  if (2 * probes_above(all.mean() / 5, team, image, scale).count >= all.count) return false;
  const Summary bright = probes_above(all.mean(), team, image, scale);
  return 100 * probes_above(bright.mean(), team, image, scale).count < 42 * bright.count;
}

// How many white samples a column has from row y on, going in steps of `step`.
template <class T>
KS_HOST_DEVICE int white_run(Plane<const T> image, Scale scale, int x, int y, int step) {
  if (!reaches(saturated, scale, image(x, y))) return 0;
  int run = 1;
  while (run < image.height && reaches(whitish, scale, image(x, y + run * step))) ++run;
  return run;
}

// Whether the white of a column goes on to the left or the right border.
template <class T>
KS_HOST_DEVICE bool is_white_to_a_side(Plane<const T> image, Scale scale, int x) {
  const auto is_white_to = [&](int side) {
    constexpr int probes = 8;
    for (int i = 1; i <= probes; ++i) {
      if (!reaches(whitish, scale, image(x + (side - x) * i / probes, image.height / 2)))
        return false;
    }
    return true;
  };
  return is_white_to(0) || is_white_to(image.width - 1);
}

// Registration leaves white wedges at the borders. Their rims are blended, and go with them.
template <class T>
KS_HOST_DEVICE MeasuredRows rows_between_white(Plane<const T> image, Scale scale, int x) {
  const auto with_rim = [](int run) { return run == 0 ? 0 : run + 2; };
  const int first = with_rim(white_run(image, scale, x, 0, 1));
  const int end = image.height - with_rim(white_run(image, scale, x, image.height - 1, -1));
  if (first < end) return {static_cast<u16>(first), static_cast<u16>(end)};
  // A white column amid the scan is a streak, which find_streaks deals with.
  return is_white_to_a_side(image, scale, x) ? MeasuredRows{1, 1}
                                             : MeasuredRows{0, static_cast<u16>(image.height)};
}

template <class Team, class T>
KS_HOST_DEVICE bool find_padding(Team team, Plane<const T> image, Scale scale, const Summary& all,
                                 MeasuredRows* measured) {
  const Summary lost = team.summarise(image.width, 1, [&](int x, int) {
    measured[x] = rows_between_white(image, scale, x);
    return image.height - (measured[x].end - measured[x].first);
  });
  if (lost.sum <= static_cast<u64>(image.width)) return false;
  // In a mask or a drawing, the white is the tissue, and there is nothing else.
  const u32 tissue = probes_above(all.mean() + highest_level / 16, team, image, scale).count;
  return 10 * tissue > all.count;
}

// Fills in the survey's scale and its measured rows.
template <class Team, class T>
KS_HOST_DEVICE void survey_samples(Team team, Plane<const T> image, Extremes extremes,
                                   Treatments allowed, const Survey& survey) {
  const Scale scale{extremes.lowest, 1 / std::max(extremes.highest - extremes.lowest, 1e-30F),
                    false};
  const Summary all = probes_above(nothing, team, image, scale);
  const bool is_linear = allowed.linear && looks_linear(team, image, scale, all);
  const bool is_padded = allowed.padding && find_padding(team, image, scale, all, survey.measured);
  team.each(image.width, [&](int x) {
    if (!is_padded) survey.measured[x] = {0, static_cast<u16>(image.height)};
    if (x == 0) {
      *survey.calibration = {.scale = {scale.lowest, scale.gain, is_linear},
                             .done = {.padding = is_padded, .linear = is_linear}};
    }
  });
}

}  // namespace ks::trace
