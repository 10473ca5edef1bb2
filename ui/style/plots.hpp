#pragma once

#include <implot.h>

#include <span>
#include <vector>

// Items for the current ImPlot plot.
namespace ks {

struct Polyline {
  std::vector<double> x, y;
};

// values[first … end - 1] in at most `buckets` pairs of points, a least and a greatest value, so
// that no peak is lost. What is not finite becomes NaN, which ImPlot leaves as a gap.
Polyline thinned(std::span<const double> values, int first, int end, int buckets);

// A log axis of microseconds that reaches `margin` times beyond the times.
void set_up_time_axis(std::span<const double> times, double margin, int most_ticks);

// Costs about the same to draw at any length.
void plot_series(const char* id, std::span<const double> values, ImU32 ink, int first_index = 0);
void plot_vertical_line(const char* id, double x, ImU32 ink);
void plot_point(const char* id, double x, double y, ImU32 ink);

}  // namespace ks
