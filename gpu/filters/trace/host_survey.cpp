#include "gpu/filters/trace/host_survey.hpp"

#include "gpu/filters/trace/survey_cells.hpp"

namespace ks::trace {
namespace {

// The crew and the team of team.hpp, on one core.
struct CrewOfOne {
  template <class Test>
  [[nodiscard]] int first(int from, int to, const Test& test) const {
    while (from < to && !test(from)) ++from;
    return std::min(from, to);
  }

  template <class ValueAt>
  [[nodiscard]] u32 most(int count, const ValueAt& value_at) const {
    u32 found = 0;
    each(0, count, [&](int i) { found = std::max<u32>(found, value_at(i)); });
    return found;
  }

  template <class ValueAt>
  [[nodiscard]] u32 sum(int count, const ValueAt& value_at) const {
    u32 found = 0;
    each(0, count, [&](int i) { found += value_at(i); });
    return found;
  }

  template <class Work>
  void each(int from, int to, const Work& work) const {
    for (int i = from; i < to; ++i) work(i);
  }

  template <class Work>
  void once(const Work& work) const {
    work();
  }
};

struct OneCore {
  template <int Size, class Work>
  void by_crews(int count, const Work& work) const {
    each(count, [&](int i) { work(i, CrewOfOne{}); });
  }

  template <class Test>
  [[nodiscard]] int count_where(int count, const Test& test) const {
    int found = 0;
    each(count, [&](int i) { found += test(i) ? 1 : 0; });
    return found;
  }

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
  template <class Word>
  static void raise(Word& most, std::type_identity_t<Word> value) {
    most = std::max(most, value);
  }
};

}  // namespace

template <class T>
void HostSurvey::of_samples(Plane<const T> image, Extremes extremes, Treatments allowed) {
  survey_samples(OneCore{}, image, extremes, allowed, found());
}

void HostSurvey::finish(const View& input, const Params& params) {
  Census census{};
  with_pixel_type(input.type, [&]<class T>(T) {
    survey_cells(OneCore{}, below(params.skip, input.as<const T>()), cells(), params, found(),
                 census);
  });
}

template void HostSurvey::of_samples(Plane<const u8>, Extremes, Treatments);
template void HostSurvey::of_samples(Plane<const u16>, Extremes, Treatments);
template void HostSurvey::of_samples(Plane<const float>, Extremes, Treatments);

}  // namespace ks::trace
