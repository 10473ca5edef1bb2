#include "gpu/filters/trace/host_survey.hpp"

#include "gpu/filters/trace/survey_cells.hpp"

namespace ks::trace {
namespace {

// The team of team.hpp, on one core.
struct OneCore {
  template <class Work>
  void each(int count, const Work& work) const {
    for (int i = 0; i < count; ++i) work(i);
  }

  template <class Work>
  void each(int columns, int rows, const Work& work) const {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) work(column, row);
    }
  }

  template <class ValueAt>
  [[nodiscard]] Summary summarise(int columns, int rows, const ValueAt& value_at) const {
    Summary summary{.least = highest_level};
    each(columns, rows, [&](int column, int row) {
      const int value = value_at(column, row);
      if (value == nothing) return;
      summary = {summary.count + 1, std::min(summary.least, value), std::max(summary.most, value),
                 summary.sum + static_cast<u32>(value)};
    });
    return summary;
  }

  template <class ValueAt, class Use>
  void summarise_rows(int columns, int rows, const ValueAt& value_at, const Use& use) const {
    for (int row = 0; row < rows; ++row)
      use(row, summarise(columns, 1, [&](int column, int) { return value_at(column, row); }));
  }

  static void count(u32& counter) { ++counter; }
  static void raise(unsigned long long& most, unsigned long long value) {
    most = std::max(most, value);
  }
};

}  // namespace

template <class T>
void HostSurvey::of_samples(Plane<const T> image, Extremes extremes, Treatments allowed) {
  survey_samples(OneCore{}, image, extremes, allowed, found());
}

template <class T>
void HostSurvey::of_cells(Plane<const T> image, Plane<const u16> cells, Treatments allowed) {
  Census census{};
  survey_cells(OneCore{}, image, cells, allowed, found(), census);
}

template void HostSurvey::of_samples(Plane<const u8>, Extremes, Treatments);
template void HostSurvey::of_samples(Plane<const u16>, Extremes, Treatments);
template void HostSurvey::of_samples(Plane<const float>, Extremes, Treatments);
template void HostSurvey::of_cells(Plane<const u8>, Plane<const u16>, Treatments);
template void HostSurvey::of_cells(Plane<const u16>, Plane<const u16>, Treatments);
template void HostSurvey::of_cells(Plane<const float>, Plane<const u16>, Treatments);

}  // namespace ks::trace
