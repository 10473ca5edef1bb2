#pragma once

#include <algorithm>
#include <limits>

#include "gpu/core/job.hpp"

// minconv: c[i] = min over j of a[j] + b[i - j]. Of two series, all n + m - 1 values. Of an image,
// each row or column is an a, b is a penalty that grows with distance, and c is centred and cut to
// the image.
namespace ks::minconv {

// Loses to every sum, or ties.
template <class T>
constexpr T unbeaten = std::is_floating_point_v<T> ? std::numeric_limits<T>::infinity()
                                                   : std::numeric_limits<T>::max();

// The sums that one output is the least of.
template <class T>
struct Sums {
  const T* a;
  int a_step;
  const T* b;
  int count;

  KS_HOST_DEVICE T operator[](int j) const { return a[j * a_step] + b[-j]; }
};

// Every row, or every column, of `in` convolved with b. A series is an image of one row.
template <class T>
struct Pass {
  Plane<const T> in;
  Plane<T> out;
  const T* b;
  int m;
  int offset;  // the index in the full convolution of a line's first output
  bool down_columns;

  [[nodiscard]] KS_HOST_DEVICE int n() const { return down_columns ? in.height : in.width; }
  [[nodiscard]] KS_HOST_DEVICE int outputs() const { return out.width * out.height; }

  [[nodiscard]] KS_HOST_DEVICE Sums<T> sums(int x, int y) const {
    const int i = (down_columns ? y : x) + offset;
    const int first = std::max(i - m + 1, 0);
    const int count = std::min(i + 1, n()) - first;
    if (down_columns) return {&in(x, first), in.stride, b + (i - first), count};
    return {&in(first, y), 1, b + (i - first), count};
  }

  // Outputs numbered row by row.
  [[nodiscard]] KS_HOST_DEVICE Sums<T> sums(int output) const {
    return sums(output % out.width, output / out.width);
  }
  [[nodiscard]] KS_HOST_DEVICE T& result(int output) const {
    return out(output % out.width, output / out.width);
  }
};

inline bool needs_scratch(const Job& job) {
  return job.kind == OutputKind::image && job.settings.is("axis", "both");
}

// The job's one or two passes, each made into a launch by `bind(Pass<T>)`. `scratch` is like the
// output, where one is needed.
template <class Bind>
Launch compose(const Job& job, const View& scratch, Bind bind) {
  return with_series_type(job.output.type, [&]<class T>(T) -> Launch {
    const bool is_image = job.kind == OutputKind::image;
    const auto pass = [&](const View& in, const View& out, bool down_columns) {
      return bind(Pass<T>{in.as<const T>(), out.as<T>(), job.second.as<const T>().data,
                          job.second.width, is_image ? job.second.width / 2 : 0, down_columns});
    };
    if (needs_scratch(job)) {
      return in_sequence({pass(job.input, scratch, false), pass(scratch, job.output, true)});
    }
    return pass(job.input, job.output, is_image && job.settings.is("axis", "columns"));
  });
}

Prepare prepare_reference, prepare_cpu, prepare_tuned_long;

}  // namespace ks::minconv
