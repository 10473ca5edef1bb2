#pragma once

#include <cstring>

#include "gpu/device/device_image.hpp"
#include "gpu/device/launch.cuh"
#include "gpu/filters/similar/similar.hpp"

// What the kernels of `similar` share: the job, and writing the matches.
namespace ks::similar {

// A key is a candidate's difference above its rank, in one number. Comparing keys compares the
// differences and settles ties by rank, as the definition asks.
constexpr int rank_bits = 13;
constexpr int no_rank = (1 << rank_bits) - 1;

// A job as kernels take it. Lists have K >= k slots, a constant, so that they stay in registers.
template <class T, int Channels, int K>
struct Window {
  using Sample = T;
  static constexpr int channels = Channels;
  static constexpr int slots = K;

  Plane<const T> image;
  Plane<Offset> matches;
  const Offset* offsets;  // nearest first
  int count;
  int radius;
  int k;

  __device__ const T* pixel(int x, int y) const { return &image(x * Channels, y); }

  __device__ Offset offset_of(int rank) const { return rank == no_rank ? Offset{} : offsets[rank]; }

  template <class RankOf>
  __device__ void write(int x, int y, RankOf rank_of_slot) const {
    Pack<Offset, K> found;
#pragma unroll
    for (int slot = 0; slot < K; ++slot) found.at[slot] = offset_of(rank_of_slot(slot));
    if (k == K) return store_pack(&matches(x * K, y), found);
#pragma unroll
    for (int slot = 0; slot < K; ++slot) {
      if (slot < k) matches(x * k + slot, y) = found.at[slot];
    }
  }
};

// Plain values as an array on the GPU.
template <class Value>
SharedDeviceImage table_on_device(const Device& device, const std::vector<Value>& values) {
  Image table({SampleType::u8, static_cast<int>(values.size() * sizeof(Value)), 1});
  std::memcpy(table.row(0).data(), values.data(), table.row(0).size());
  return on_device(device, table);
}

// Calls `bind` with the job's Window, and makes the launch that it returns own the offsets.
template <class T, int Channels, class Bind>
Launch with_window_of(const Job& job, Bind bind) {
  const Params params(job.settings);
  const std::vector<Offset> offsets = offsets_nearest_first(params.radius);
  const SharedDeviceImage table = table_on_device(*job.device, offsets);
  const auto with_slots = [&]<int K>(std::integral_constant<int, K>) {
    return bind(Window<T, Channels, K>{job.input.as<const T>(), job.output.as<Offset>(),
                                       table->view().as<const Offset>().data,
                                       static_cast<int>(offsets.size()), params.radius, params.k});
  };
  return owning(params.k <= 8 ? with_slots(std::integral_constant<int, 8>{})
                              : with_slots(std::integral_constant<int, most_matches>{}),
                table);
}

template <class Bind>
Launch with_window(const Job& job, Bind bind) {
  return with_pixel_format(job.input, [&]<class T, class Channels>(T, Channels) {
    return with_window_of<T, Channels::value>(job, bind);
  });
}

}  // namespace ks::similar
