#pragma once

#include <array>
#include <cstddef>

#include "gpu/core/sample_type.hpp"

namespace ks {

// Rows start on multiples of this many bytes, on the host and on the GPU. A variant may read the
// padding of its input's rows and overwrite that of its output's.
constexpr std::size_t row_alignment = 128;

template <class T>
KS_HOST_DEVICE constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
KS_HOST_DEVICE constexpr T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

// The shape of a two-dimensional array with interleaved channels. A series is one row.
struct Layout {
  SampleType type = SampleType::u8;
  int width = 0;
  int height = 0;
  int channels = 1;
  int own_stride = 0;  // in samples, for an array that a user's kernel wants otherwise padded

  [[nodiscard]] std::size_t row_samples() const {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(channels);
  }
  [[nodiscard]] std::size_t row_bytes() const { return row_samples() * size_of(type); }
  [[nodiscard]] std::size_t pitch() const {
    return own_stride > 0 ? static_cast<std::size_t>(own_stride) * size_of(type)
                          : round_up(row_bytes(), row_alignment);
  }
  [[nodiscard]] std::size_t bytes() const { return pitch() * static_cast<std::size_t>(height); }
  // The column and row of the pixel that holds this byte.
  [[nodiscard]] std::array<int, 2> pixel_at(std::size_t offset) const {
    return {static_cast<int>(offset % pitch() / (size_of(type) * channels)),
            static_cast<int>(offset / pitch())};
  }
  bool operator==(const Layout&) const = default;
};

// Typed rows that someone else owns: what loops and kernels work on.
template <class T>
struct Plane {
  T* data;
  int width;
  int height;
  int stride;  // samples from one row to the next

  [[nodiscard]] KS_HOST_DEVICE T* row(int y) const {
    return data + static_cast<std::ptrdiff_t>(y) * stride;
  }
  KS_HOST_DEVICE T& operator()(int x, int y) const { return row(y)[x]; }

  [[nodiscard]] KS_HOST_DEVICE bool contains(int x, int y) const {
    return x >= 0 && x < width && y >= 0 && y < height;
  }
  [[nodiscard]] KS_HOST_DEVICE int clamp_x(int x) const { return nearest_index(x, width); }
  [[nodiscard]] KS_HOST_DEVICE int clamp_y(int y) const { return nearest_index(y, height); }
  // Edge pixels repeat outwards.
  [[nodiscard]] KS_HOST_DEVICE T& clamped(int x, int y) const {
    return row(clamp_y(y))[clamp_x(x)];
  }

 private:
  KS_HOST_DEVICE static int nearest_index(int index, int count) {
    const int at_least_zero = index < 0 ? 0 : index;
    return at_least_zero < count - 1 ? at_least_zero : count - 1;
  }
};

// Untyped rows that someone else owns, on the host or on the GPU.
struct View : Layout {
  std::byte* data = nullptr;

  template <class T>
  [[nodiscard]] Plane<T> as() const {
    return {reinterpret_cast<T*>(data), width, height, static_cast<int>(pitch() / sizeof(T))};
  }
};

}  // namespace ks
