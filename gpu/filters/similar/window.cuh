#pragma once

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

// Where 8 candidates lie in a tile of `Pixel`s. __dp2a_lo(a, b, c) is c plus the dot product of the
// halves of a with the low two bytes of b, and __dp2a_hi takes the high two. So one instruction
// turns an offset (dx, dy) into an address.
template <class Pixel>
class BatchSteps {
 public:
  __device__ BatchSteps(const Offset* offsets, int tile_width)
      : pairs_(load_pack<4>(reinterpret_cast<const int*>(offsets))),
        byte_steps_(sizeof(Pixel) * (1 + (tile_width << 16))) {}

  // `own` lies in dynamic shared memory.
  __device__ Pixel load(int i, const void* own) const {
    const char* tile = dynamic_shared<char>();
    const int own_byte = static_cast<const char*>(own) - tile;
    const int byte = i % 2 == 0 ? __dp2a_lo(byte_steps_, pairs_.at[i / 2], own_byte)
                                : __dp2a_hi(byte_steps_, pairs_.at[i / 2], own_byte);
    return *reinterpret_cast<const Pixel*>(tile + byte);
  }

 private:
  Pack<int, 4> pairs_;
  int byte_steps_;
};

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
