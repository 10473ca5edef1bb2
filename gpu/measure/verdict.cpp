#include "gpu/measure/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>

namespace ks {
namespace {

std::string place_text(OutputKind kind, int x, int y) {
  if (kind == OutputKind::rows) return std::format("column {}", x);
  if (kind == OutputKind::series) return std::format("index {}", x);
  return std::format("({}, {})", x, y);
}

template <class T>
bool matches_at(const Task& task, Plane<const T> reference, Plane<const T> output, int x, int y) {
  const int channels = task.output.channels;
  for (int i = x * channels; i < (x + 1) * channels; ++i) {
    const double expected = reference(i, y);
    const double actual = output(i, y);
    if (actual == expected || (std::isnan(actual) && std::isnan(expected))) continue;
    if (!task.filter->tolerates || !task.filter->tolerates(task, x, y, actual)) return false;
  }
  return true;
}

Image with_every_bit_flipped(const Image& image) {
  Image flipped(image.layout());
  for (int y = 0; y < image.height(); ++y) {
    std::ranges::transform(image.row(y), flipped.row(y).begin(), std::bit_not{});
  }
  return flipped;
}

}  // namespace

std::string_view name_of(Outcome outcome) {
  switch (outcome) {
  case Outcome::matches: return "matches";
  case Outcome::differs: return "differs";
  case Outcome::refused: return "refused";
  case Outcome::failed: return "failed";
  }
  return {};
}

Verdict compare(const Task& task, const Image& reference, const Image& output) {
  u64 wrong = 0;
  std::string first_place;
  with_any_type(task.output.type, [&]<class T>(T) {
    for (int y = 0; y < output.height(); ++y) {
      const auto row = output.row(y);
      if (std::memcmp(row.data(), reference.row(y).data(), row.size()) == 0) continue;
      const Plane<const T> expected = reference.plane<T>();
      const Plane<const T> actual = output.plane<T>();
      for (int x = 0; x < output.width(); ++x) {
        if (matches_at(task, expected, actual, x, y)) continue;
        if (wrong++ == 0) first_place = place_text(task.kind, x, y);
      }
    }
  });
  if (wrong == 0) return {};
  return {Outcome::differs,
          std::format("{} of {} outputs wrong, the first at {}", wrong,
                      i64{output.width()} * output.height(), first_place),
          wrong};
}

Verdict check_run(Run& run, const Image& reference, Progress& progress) {
  run.overwrite_output(with_every_bit_flipped(reference));
  run.launch(progress);
  return compare(*run.request().task, reference, run.copy_of_output());
}

Verdict verdict_for(const std::exception& error) {
  const bool refused = dynamic_cast<const Refusal*>(&error) != nullptr;
  return {refused ? Outcome::refused : Outcome::failed, error.what()};
}

}  // namespace ks
