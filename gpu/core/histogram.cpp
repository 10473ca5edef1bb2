#include "gpu/core/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ks {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T, class Visit>
void for_each_sample(const Image& image, Visit visit) {
  for (int y = 0; y < image.height(); ++y) {
    const T* row = image.plane<T>().row(y);
    std::for_each(row, row + image.layout().row_samples(), std::ref(visit));
  }
}

template <class T>
Histogram integer_histogram(const Image& plane, Zeros zeros) {
  constexpr std::size_t bins = std::size_t{full_scale<T>} + 1;
  Histogram histogram{.counts = std::vector<u64>(bins),
                      .lowest_samples = std::vector<double>(bins)};
  std::iota(histogram.lowest_samples.begin(), histogram.lowest_samples.end(), 0.0);
  for_each_sample<T>(plane, [&](T sample) { ++histogram.counts[sample]; });
  if (zeros == Zeros::left_out) histogram.counts[0] = 0;
  return histogram;
}

Histogram float_histogram(const Image& plane, Zeros zeros) {
  constexpr std::size_t bins = 4096;
  const auto for_each_counted = [&](auto visit) {
    for_each_sample<float>(plane, [&](double sample) {
      if (std::isfinite(sample) && (sample != 0 || zeros == Zeros::counted)) visit(sample);
    });
  };
  double lo = infinity;
  double hi = -infinity;
  for_each_counted([&](double sample) {
    lo = std::min(lo, sample);
    hi = std::max(hi, sample);
  });
  if (lo > hi) return {};

  const double span = hi > lo ? hi - lo : 1;
  Histogram histogram{lo, span / bins, std::vector<u64>(bins), std::vector(bins, infinity)};
  for_each_counted([&](double sample) {
    const auto bin = std::min(bins - 1, static_cast<std::size_t>(bins * (sample - lo) / span));
    ++histogram.counts[bin];
    histogram.lowest_samples[bin] = std::min(histogram.lowest_samples[bin], sample);
  });
  return histogram;
}

}  // namespace

Extent extent_of(const Image& plane) {
  return with_any_type(plane.type(), [&]<class T>(T) {
    Extent extent;
    T lowest = std::numeric_limits<T>::max();
    T highest = std::numeric_limits<T>::lowest();
    for_each_sample<T>(plane, [&](T sample) {
      if (std::isfinite(sample)) {
        lowest = std::min(lowest, sample);
        highest = std::max(highest, sample);
      } else {
        extent.has_nan |= std::isnan(sample);
        extent.has_negative_infinity |= sample == -infinity;
      }
    });
    if (lowest <= highest) {
      extent.lowest = lowest;
      extent.highest = highest;
    }
    return extent;
  });
}

Range natural_range(SampleType type, const Extent& extent) {
  if (type == SampleType::u8) return {0, full_scale<u8>};
  if (extent.highest > extent.lowest) return {extent.lowest, extent.highest};
  return {std::min(extent.lowest, 0.0), std::max(extent.highest, 1.0)};
}

Histogram histogram_of(const Image& plane, Zeros zeros) {
  return with_pixel_type(plane.type(), [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      return float_histogram(plane, zeros);
    } else {
      return integer_histogram<T>(plane, zeros);
    }
  });
}

double otsu_threshold(const Histogram& histogram) {
  // Exact up to the one division, so that splits which tie are seen to tie.
  using Exact = __int128;
  Exact count = 0;
  Exact sum = 0;
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    count += histogram.counts[bin];
    sum += Exact{histogram.counts[bin]} * bin;
  }

  double threshold = std::numeric_limits<double>::quiet_NaN();
  long double best_variance = -1;
  Exact dark_count = 0;
  Exact dark_sum = 0;
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    if (histogram.counts[bin] == 0) continue;
    const auto gap = static_cast<long double>(sum * dark_count - dark_sum * count);
    const auto weights = static_cast<long double>(dark_count * (count - dark_count));
    const long double variance = dark_count == 0 ? 0 : gap * gap / weights;
    if (variance > best_variance) {
      best_variance = variance;
      threshold = histogram.lowest_samples[bin];
    }
    dark_count += histogram.counts[bin];
    dark_sum += Exact{histogram.counts[bin]} * bin;
  }
  return threshold;
}

}  // namespace ks
