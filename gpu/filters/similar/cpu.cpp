// A lane per pixel. The tile and its halo are copied as floats, one plane per channel, with NaN for
// what lies outside the image: then one loop serves every type, and the border costs nothing.
// Candidates come nearest first, so most improve on no lane's list and are dropped after one test.
#include <algorithm>
#include <array>

#include "gpu/cpu/tiles.hpp"
#include "gpu/filters/similar/similar.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/filters/similar/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ks::similar::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Ints = hn::RebindToSigned<Floats>;
constexpr int lanes = hn::MaxLanes(Floats());
constexpr int rank_bits = 13;

struct Patch {
  static constexpr int widest = 256;  // larger tiles are done in parts, to bound the memory
  static constexpr int tallest = 32;

  std::vector<float> samples;
  int stride = 0;
  int channel_stride = 0;
  std::vector<int> steps;  // from a pixel to each of its candidates
};

template <class T, int Channels>
void load_patch(Plane<const T> image, const Tile& part, int radius,
                const std::vector<Offset>& offsets, Patch& patch) {
  const int left = part.left - radius;
  const int top = part.top - radius;
  patch.stride = round_up(part.width(), lanes) + 2 * radius;
  patch.channel_stride = patch.stride * (part.height() + 2 * radius);
  patch.samples.assign(std::size_t{Channels} * patch.channel_stride,
                       std::numeric_limits<float>::quiet_NaN());
  for (int c = 0; c < Channels; ++c) {
    for (int y = std::max(top, 0); y < std::min(part.bottom + radius, image.height); ++y) {
      const int row = c * patch.channel_stride + (y - top) * patch.stride - left;
      for (int x = std::max(left, 0); x < std::min(part.right + radius, image.width); ++x) {
        patch.samples[row + x] = image(x * Channels + c, y);
      }
    }
  }
  patch.steps.resize(offsets.size());
  std::ranges::transform(offsets, patch.steps.begin(),
                         [&](Offset o) { return o.dy * patch.stride + o.dx; });
}

// The best K of each lane, for integer samples: difference and rank share a word, so that
// insertion is a minimum and a maximum per slot.
template <int K>
struct PackedList {
  static constexpr i32 empty = std::numeric_limits<i32>::max();
  hn::Vec<Ints> keys[K];
  hn::Vec<Floats> worst;

  HWY_INLINE void clear() {
    for (auto& key : keys) key = hn::Set(Ints(), empty);
    worst = hn::Inf(Floats());
  }
  [[nodiscard]] HWY_INLINE auto would_take(hn::Vec<Floats> difference) const {
    return hn::Lt(difference, worst);
  }
  HWY_INLINE void insert(hn::Vec<Floats> difference, int rank) {
    auto key = hn::Or(hn::ShiftLeft<rank_bits>(hn::ConvertInRangeTo(Ints(), difference)),
                      hn::Set(Ints(), rank));
    key =
        hn::IfThenElse(hn::RebindMask(Ints(), would_take(difference)), key, hn::Set(Ints(), empty));
    for (int slot = K - 1; slot > 0; --slot)
      keys[slot] = hn::Max(keys[slot - 1], hn::Min(keys[slot], key));
    keys[0] = hn::Min(keys[0], key);
    worst = hn::ConvertTo(Floats(), hn::ShiftRight<rank_bits>(keys[K - 1]));
  }
  [[nodiscard]] HWY_INLINE hn::Vec<Ints> ranks(int slot) const {
    return hn::And(keys[slot], hn::Set(Ints(), (1 << rank_bits) - 1));
  }
};

// For floats, whose differences need all their bits.
template <int K>
struct PairedList {
  hn::Vec<Ints> differences[K];
  hn::Vec<Ints> slot_ranks[K];

  HWY_INLINE void clear() {
    for (int slot = 0; slot < K; ++slot) {
      differences[slot] = hn::Set(Ints(), no_match);
      slot_ranks[slot] = hn::Set(Ints(), (1 << rank_bits) - 1);
    }
  }
  [[nodiscard]] HWY_INLINE auto would_take(hn::Vec<Floats> difference) const {
    return hn::RebindMask(Floats(), hn::Lt(hn::BitCast(Ints(), difference), differences[K - 1]));
  }
  HWY_INLINE void insert(hn::Vec<Floats> difference, int rank) {
    const auto bits = hn::BitCast(Ints(), difference);
    auto moving_rank = hn::Set(Ints(), rank);
    auto moving = bits;
    for (int slot = 0; slot < K; ++slot) {
      const auto shifts = hn::Lt(bits, differences[slot]);
      const auto held = differences[slot];
      const auto held_rank = slot_ranks[slot];
      differences[slot] = hn::Min(held, moving);
      moving = hn::Max(held, moving);
      slot_ranks[slot] = hn::IfThenElse(shifts, moving_rank, held_rank);
      moving_rank = hn::IfThenElse(shifts, held_rank, moving_rank);
    }
  }
  [[nodiscard]] HWY_INLINE hn::Vec<Ints> ranks(int slot) const { return slot_ranks[slot]; }
};

// Fills the lists of a vector of pixels.
template <int Channels, class List>
HWY_INLINE void search(const Patch& patch, const float* pixels, List& list) {
  const Floats d;
  const auto difference_at = [&](int rank) HWY_ATTR {
    const float* own = pixels;
    auto sum = hn::AbsDiff(hn::LoadU(d, own), hn::LoadU(d, own + patch.steps[rank]));
    for (int c = 1; c < Channels; ++c) {
      own += patch.channel_stride;
      sum = hn::Add(sum, hn::AbsDiff(hn::LoadU(d, own), hn::LoadU(d, own + patch.steps[rank])));
    }
    return sum;
  };
  // Whether a candidate is wanted cannot be predicted, so a batch is first sifted without a branch.
  constexpr int batch = 32;
  const int count = static_cast<int>(patch.steps.size());
  list.clear();
  for (int first = 0; first < count && !hn::AllFalse(d, list.would_take(hn::Zero(d)));
       first += batch) {
    std::array<int, batch> wanted;  // NOLINT(*-member-init): written before it is read
    int wanted_count = 0;
    for (int rank = first; rank < std::min(first + batch, count); ++rank) {
      wanted[wanted_count] = rank;
      wanted_count += hn::AllFalse(d, list.would_take(difference_at(rank))) ? 0 : 1;
    }
    for (int i = 0; i < wanted_count; ++i) list.insert(difference_at(wanted[i]), wanted[i]);
  }
}

template <class T, int Channels, int K>
void match_part(const Job& job, const Params& params, const std::vector<Offset>& offsets,
                const Tile& part, Patch& patch, const Progress& progress) {
  load_patch<T, Channels>(job.input.as<const T>(), part, params.radius, offsets, patch);
  const Plane<Offset> matches = job.output.as<Offset>();
  const Plane<const float> pixels{patch.samples.data(), 0, 0, patch.stride};
  for (int y = part.top; y < part.bottom; ++y) {
    progress.check();
    for (int x = part.left; x < part.right; x += lanes) {
      std::conditional_t<std::is_floating_point_v<T>, PairedList<K>, PackedList<K>> list{};
      search<Channels>(patch, &pixels(x - part.left + params.radius, y - part.top + params.radius),
                       list);
      std::array<std::array<i32, lanes>, K> ranks{};
      for (int slot = 0; slot < K; ++slot) hn::StoreU(list.ranks(slot), Ints(), ranks[slot].data());
      for (int lane = 0; lane < std::min(lanes, part.right - x); ++lane) {
        for (int slot = 0; slot < params.k; ++slot) {
          const auto rank = static_cast<std::size_t>(ranks[slot][lane]);
          matches((x + lane) * params.k + slot, y) =
              rank < offsets.size() ? offsets[rank] : Offset{};
        }
      }
    }
  }
}

Launch prepare_for_target(const Job& job) {
  const Params params(job.settings);
  const auto match = with_pixel_format(job.input, [&]<class T, class Channels>(T, Channels) {
    return params.k <= 4   ? match_part<T, Channels::value, 4>
           : params.k <= 8 ? match_part<T, Channels::value, 8>
                           : match_part<T, Channels::value, most_matches>;
  });
  return [job, params, match, offsets = offsets_nearest_first(params.radius)](Progress& progress) {
    for_each_tile({job.input.width, job.input.height}, job.block, progress, [&](const Tile& tile) {
      Patch patch;
      for (int top = tile.top; top < tile.bottom; top += Patch::tallest) {
        for (int left = tile.left; left < tile.right; left += Patch::widest) {
          const Tile part{left, top, std::min(left + Patch::widest, tile.right),
                          std::min(top + Patch::tallest, tile.bottom)};
          match(job, params, offsets, part, patch, progress);
        }
      }
    });
  };
}

}  // namespace
}  // namespace ks::similar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ks::similar {

HWY_EXPORT(prepare_for_target);

Launch prepare_cpu(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(prepare_for_target)(job);
}

}  // namespace ks::similar
#endif
