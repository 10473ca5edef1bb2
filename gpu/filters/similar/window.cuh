#pragma once

#include <cstring>

#include "gpu/device/device_image.hpp"
#include "gpu/device/launch.cuh"
#include "gpu/filters/similar/similar.hpp"

// What the kernels of `similar` share: the job, keys, and writing the matches.
namespace ks::similar {

constexpr int rank_bits = 13;
constexpr int no_rank = (1 << rank_bits) - 1;

// A key is a candidate's difference above its rank, in one number. Comparing keys compares the
// differences and settles ties by rank, as the definition asks.
template <class T>
struct Keys {
  using Key = std::conditional_t<std::is_floating_point_v<T>, u64, u32>;
  static constexpr int shift = sizeof(Key) == 8 ? 32 : rank_bits;
  static constexpr Key empty = ~Key{0};

  __device__ static Key make(u32 difference, int rank) {
    return difference < no_match ? Key{difference} << shift | rank : empty;
  }
  __device__ static int rank(Key key) { return key & no_rank; }
};

// Keeps `best` sorted without a branch: each slot takes the middle one of the key, itself and the
// slot before it.
template <class Key, int K>
__device__ void insert_by_min_max(Key (&best)[K], Key key) {
#pragma unroll
  for (int slot = K - 1; slot > 0; --slot) best[slot] = max(best[slot - 1], min(best[slot], key));
  best[0] = min(best[0], key);
}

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

  __device__ u32 difference_at(int x, int y, Offset offset) const {
    if (!image.contains(x + offset.dx, y + offset.dy)) return no_match;
    return difference<T, Channels>(pixel(x, y), pixel(x + offset.dx, y + offset.dy));
  }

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

// Plain values as an array on the card.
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

// A thread per pixel, in bands.
template <class W>
Launch bind_per_pixel(const Job& job, void (*kernel)(int, W), const W& window,
                      int instructions_per_candidate, std::size_t shared_bytes = 0) {
  return bind_kernel_in_bands(*job.device, 1.0 * window.count * instructions_per_candidate, kernel,
                              grid_over(job.input.width, job.input.height, job.block, shared_bytes),
                              window);
}

}  // namespace ks::similar
