// Several vectors of neighbouring outputs stay in registers while the shorter operand is walked
// through: each of its values is added to a window of the longer one. A value is passed over when
// even the least of the longer operand would not make it win.
#include <vector>

#include "gpu/cpu/tiles.hpp"
#include "gpu/filters/minconv/on_host.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/filters/minconv/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ks::minconv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int tile_vectors = 8;

template <class Real>
constexpr int lanes = hn::MaxLanes(hn::ScalableTag<Real>());

template <class Real>
constexpr int tile_outputs = tile_vectors * lanes<Real>;

// Output i is the least of weights[j] + windows[i - j * step], for first <= j < end.
template <class Real>
struct Walk {
  const Real* weights;
  int first;
  int end;
  const Real* windows;
  std::ptrdiff_t step;
  Real floor;  // no value of the windows is below this
};

template <int Vectors, class Real, class T>
void walk_into(const Walk<Real>& walk, T* out, int count) {
  const hn::ScalableTag<Real> d;
  hn::Vec<decltype(d)> best[Vectors];
  for (auto& vector : best) vector = hn::Inf(d);
  Real worst = unbeaten<Real>;
  constexpr int between_bounds = 256;
  for (int first = walk.first; first < walk.end; first += between_bounds) {
    for (int j = first; j < std::min(first + between_bounds, walk.end); ++j) {
      if (walk.weights[j] + walk.floor >= worst) continue;
      const auto weight = hn::Set(d, walk.weights[j]);
      const Real* window = walk.windows - j * walk.step;
      for (int v = 0; v < Vectors; ++v, window += lanes<Real>) {
        best[v] = hn::Min(best[v], hn::Add(weight, hn::LoadU(d, window)));
      }
    }
    auto most = best[0];
    for (const auto& vector : best) most = hn::Max(most, vector);
    worst = hn::ReduceMax(d, most);
  }
  Real results[Vectors][lanes<Real>];
  for (int v = 0; v < Vectors; ++v) hn::StoreU(best[v], d, results[v]);
  for (int i = 0; i < count; ++i)
    out[i] = static_cast<T>(results[i / lanes<Real>][i % lanes<Real>]);
}

// A copy with infinity on either side, where the windows of the first and last outputs reach.
template <class Real>
struct Padded {
  std::vector<Real> memory;
  const Real* values;
  int count;
  Real floor;

  template <class T>
  Padded(const T* from, int length)
      : memory(length + 2 * tile_outputs<Real>, unbeaten<Real>),
        values(memory.data() + tile_outputs<Real>),
        count(length),
        floor(*std::min_element(from, from + length)) {
    std::copy_n(from, length, memory.begin() + tile_outputs<Real>);
  }
};

// out[0 … count - 1] = the convolution from index `start` on.
template <class Real, class T>
void convolve(const Real* weights, int weight_count, const Padded<Real>& longer, int start, T* out,
              int count, const Progress& progress) {
  for (int done = 0; done < count; done += tile_outputs<Real>) {
    progress.check();
    const int i = start + done;
    const Walk<Real> walk{weights,
                          std::max(i - longer.count + 1, 0),
                          std::min(i + tile_outputs<Real>, weight_count),
                          longer.values + i,
                          1,
                          longer.floor};
    walk_into<tile_vectors>(walk, out + done, std::min(tile_outputs<Real>, count - done));
  }
}

template <class T>
void convolve_series(const Pass<T>& pass, Block block, Progress& progress) {
  // Integers have no infinity to pad with, and doubles hold them and their sums exactly.
  using Real = std::conditional_t<std::is_floating_point_v<T>, T, double>;
  const bool a_is_shorter = pass.n() <= pass.m;
  const T* shorter = a_is_shorter ? pass.in.data : pass.b;
  const std::vector<Real> weights(shorter, shorter + std::min(pass.n(), pass.m));
  const Padded<Real> longer(a_is_shorter ? pass.b : pass.in.data, std::max(pass.n(), pass.m));
  for_each_tile({pass.out.width, 1}, block, progress, [&](const Tile& tile) {
    convolve(weights.data(), static_cast<int>(weights.size()), longer, tile.left,
             pass.out.data + tile.left, tile.width(), progress);
  });
}

void convolve_rows(const Pass<float>& pass, const Tile& tile, const Progress& progress) {
  const int left = std::max(tile.left - pass.offset, 0);
  const int right = std::min(tile.right + pass.offset, pass.in.width);
  for (int y = tile.top; y < tile.bottom; ++y) {
    convolve(pass.b, pass.m, Padded<float>(&pass.in(left, y), right - left),
             tile.left - left + pass.offset, &pass.out(tile.left, y), tile.width(), progress);
  }
}

void convolve_columns(const Pass<float>& pass, const Tile& tile, const Progress& progress) {
  for (int x = tile.left; x < tile.right;) {
    progress.check();
    const bool is_whole = x + tile_outputs<float> <= tile.right;
    const int count = is_whole ? tile_outputs<float> : std::min(lanes<float>, tile.right - x);
    for (int y = tile.top; y < tile.bottom; ++y) {
      const int lowest = std::min(y + pass.offset, pass.in.height - 1);
      const int highest = std::max(y - pass.offset, 0);
      const Walk<float> walk{pass.b + (y + pass.offset - lowest),
                             0,
                             lowest - highest + 1,
                             &pass.in(x, lowest),
                             pass.in.stride,
                             -unbeaten<float>};
      (is_whole ? walk_into<tile_vectors, float, float>
                : walk_into<1, float, float>)(walk, &pass.out(x, y), count);
    }
    x += count;
  }
}

Launch prepare_for_target(const Job& job) {
  return compose_on_host(job, [&]<class T>(const Pass<T>& pass) -> Launch {
    if constexpr (std::is_same_v<T, float>) {
      if (job.kind == OutputKind::image) {
        return [pass, block = job.block](Progress& progress) {
          for_each_tile({pass.out.width, pass.out.height}, block, progress, [&](const Tile& tile) {
            (pass.down_columns ? convolve_columns : convolve_rows)(pass, tile, progress);
          });
        };
      }
    }
    return
        [pass, block = job.block](Progress& progress) { convolve_series(pass, block, progress); };
  });
}

}  // namespace
}  // namespace ks::minconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ks::minconv {

HWY_EXPORT(prepare_for_target);

Launch prepare_cpu(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(prepare_for_target)(job);
}

}  // namespace ks::minconv
#endif
