#include <algorithm>

#include "gpu/cpu/tiles.hpp"
#include "gpu/filters/filters.hpp"
#include "gpu/filters/similar/similar.hpp"

namespace ks {
namespace similar {

Prepare prepare_break, prepare_barrier, prepare_overwrite, prepare_overwrite_no_break,
    prepare_passes, prepare_branchless, prepare_tile, prepare_tuned;

namespace {

std::vector<Param> params() {
  return {
      whole_param("radius", 10, {1, 32}, "How many pixels the search window reaches to each side."),
      whole_param("k", 8, {1, most_matches}, "How many matches are kept."),
      choice_param(
          "metric", {"grey", "colour"},
          "grey compares the grey plane; colour sums the differences of red, green and blue."),
  };
}

std::string tile_must_fit(const Task& task, Block block) {
  const int radius = Params(task.settings).radius;
  return tile_objection(task, block, radius, radius);
}

std::vector<Variant> variants() {
  constexpr BlockRule per_pixel = cuda_blocks({32, 8}, 512);
  constexpr BlockRule voting{BlockRule::Kind::threads, {32, 8}, {warp_size, 1}, {64, 16}, 512};
  return {
      reference_variant(prepare_reference),
      {"cpu-tuned", Backend::cpu, prepare_cpu, cpu_tiles({256, 32}),
       "A vector lane per pixel and candidates nearest first, so that most are dropped after one "
       "comparison."},
      {"break", Backend::cuda, prepare_break, per_pixel,
       "Insert into a sorted list and leave the loop at once: the threads of a warp drift apart."},
      {"barrier", Backend::cuda, prepare_barrier, per_pixel,
       "As break, with the block rejoining after each candidate and before the write."},
      {"passes", Backend::cuda, prepare_passes, per_pixel,
       "k passes over the window, each finding the next best: no arrays, and k times the reads."},
      {"branchless", Backend::cuda, prepare_branchless, per_pixel,
       "Difference and offset packed into one key, which min and max insert without a branch."},
      {"tile", Backend::cuda, prepare_tile, per_pixel,
       "As branchless, from a tile in shared memory.", tile_must_fit},
      {"tuned", Backend::cuda, prepare_tuned, voting,
       "Candidates in batches of eight, of which a sorting network merges only those that can "
       "help, two 8-bit pixels at a time."},
      pitfall({"overwrite", Backend::cuda, prepare_overwrite, per_pixel,
               "The first worse slot is overwritten and nothing shifts down, so good matches are "
               "lost."}),
      pitfall(
          {"cpu-overwrite", Backend::cpu, prepare_cpu_overwrite, BlockRule(),
           "The mistake of overwrite on the CPU: nothing shifts down, so good matches are lost."}),
      pitfall({"overwrite-no-break", Backend::cuda, prepare_overwrite_no_break, per_pixel,
               "As overwrite, without leaving the loop. It is faster, and fills every slot with "
               "one match."}),
  };
}

void plan(Task& task) {
  if (task.settings.is("metric", "colour")) task.operand = task.input->stored;
  task.kind = OutputKind::matches;
  task.output = {SampleType::i8, task.operand->width(), task.operand->height(),
                 2 * Params(task.settings).k};
}

// Calls visit(x, y, the pixel's matches) on all cores.
template <class Visit>
void for_each_pixel(const Image& matches, Progress& progress, Visit visit) {
  const int k = matches.channels() / 2;
  const Plane<const Offset> offsets = matches.plane<Offset>();
  for_each_tile({matches.width(), matches.height()}, {512, 32}, progress, [&](const Tile& tile) {
    for (int y = tile.top; y < tile.bottom; ++y) {
      for (int x = tile.left; x < tile.right; ++x) {
        visit(x, y, std::span(&offsets(x * k, y), static_cast<std::size_t>(k)));
      }
    }
  });
}

// A wrong variant may point anywhere.
template <class T>
bool is_match(Plane<const T> image, int x, int y, Offset offset) {
  return (offset.dx != 0 || offset.dy != 0) && image.contains(x + offset.dx, y + offset.dy);
}

// The mean of each pixel and its matches, in the input's colours.
Image denoised(const Task& task, const Image& matches, Progress& progress) {
  const Image& stored = *task.input->stored;
  const int channels = stored.channels();
  Image means(stored.layout());
  with_pixel_type(stored.type(), [&]<class T>(T) {
    const Plane<const T> in = stored.plane<T>();
    const Plane<T> out = means.plane<T>();
    for_each_pixel(matches, progress, [&](int x, int y, std::span<const Offset> offsets) {
      for (int c = 0; c < channels; ++c) {
        double sum = in(x * channels + c, y);
        int count = 1;
        for (const Offset offset : offsets) {
          if (!is_match(in, x, y, offset)) continue;
          sum += in((x + offset.dx) * channels + c, y + offset.dy);
          ++count;
        }
        out(x * channels + c, y) =
            static_cast<T>(sum / count + (std::is_floating_point_v<T> ? 0 : 0.5));
      }
    });
  });
  return means;
}

// The difference to each pixel's last match, as f32; NaN where it has fewer than k.
Image kth_difference(const Task& task, const Image& matches, Progress& progress) {
  Image map({SampleType::f32, matches.width(), matches.height()});
  with_pixel_format(task.operand->layout(), [&]<class T, class Channels>(T, Channels) {
    constexpr int channels = Channels::value;
    const Plane<const T> in = task.operand->plane<T>();
    const Plane<float> out = map.plane<float>();
    for_each_pixel(matches, progress, [&](int x, int y, std::span<const Offset> offsets) {
      const Offset last = offsets.back();
      out(x, y) = std::numeric_limits<float>::quiet_NaN();
      if (!is_match(in, x, y, last)) return;
      const u32 bits =
          difference<T, channels>(&in(x * channels, y), &in((x + last.dx) * channels, y + last.dy));
      out(x, y) =
          std::is_floating_point_v<T> ? std::bit_cast<float>(bits) : static_cast<float>(bits);
    });
  });
  return map;
}

}  // namespace

std::vector<Offset> offsets_nearest_first(int radius) {
  std::vector<Offset> offsets;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      if (dx != 0 || dy != 0) offsets.push_back({static_cast<i8>(dx), static_cast<i8>(dy)});
    }
  }
  std::ranges::stable_sort(offsets, {}, [](Offset o) { return o.dx * o.dx + o.dy * o.dy; });
  return offsets;
}

}  // namespace similar

Filter similar_filter() {
  return {.name = "similar",
          .summary = "The k most similar pixels around every pixel.",
          .example = {"sample:oct"},
          .params = similar::params(),
          .variants = similar::variants(),
          .plan = similar::plan,
          .gives_image = false,
          .extra_views = {
              {"denoised", similar::denoised, "the mean of each pixel and its matches", true},
              {"k-th", similar::kth_difference, "the difference to each pixel's k-th match"}}};
}

}  // namespace ks
