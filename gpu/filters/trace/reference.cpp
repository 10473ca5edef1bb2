#include <vector>

#include "gpu/core/image.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/filters/trace/levels.hpp"

namespace ks::trace {
namespace {

template <class T>
FloatScale scale_of(Plane<const T> image, Progress& progress) {
  if constexpr (std::is_floating_point_v<T>) {
    float lowest = largest_measurement;
    float highest = -largest_measurement;
    for (int y = 0; y < image.height; ++y) {
      progress.check();
      for (int x = 0; x < image.width; ++x) {
        if (!is_measurement(image(x, y))) continue;
        lowest = std::min(lowest, image(x, y));
        highest = std::max(highest, image(x, y));
      }
    }
    return {lowest, highest};
  }
  return {};
}

template <class T>
u16 cell_at(Plane<const T> image, FloatScale scale, int left, int top) {
  u32 sum = 0;
  u32 present = 0;
  u32 samples = 0;
  for (int y = top; y < std::min(top + cell_side, image.height); ++y) {
    for (int x = left; x < std::min(left + cell_side, image.width); ++x) {
      const int level = level_of(image(x, y), scale);
      sum += static_cast<u32>(level);
      present += level != 0 ? 1 : 0;
      ++samples;
    }
  }
  return cell_level(sum, present, samples);
}

template <class T, class Definition>
Image drawn(int width, int height, Progress& progress, const Definition& definition) {
  Image image({sample_type_of<T>, width, height});
  const Plane<T> plane = image.plane<T>();
  for (int y = 0; y < height; ++y) {
    progress.report(static_cast<double>(y) / height);
    for (int x = 0; x < width; ++x) plane(x, y) = static_cast<T>(definition(x, y));
  }
  return image;
}

int blurred(Plane<const u8> tones, int x, int y) {
  constexpr std::array weights{1, 4, 6, 4, 1};
  int sum = 0;
  for (int dy = -blur_radius; dy <= blur_radius; ++dy) {
    for (int dx = -blur_radius; dx <= blur_radius; ++dx)
      sum += weights[dy + blur_radius] * weights[dx + blur_radius] * tones.clamped(x + dx, y + dy);
  }
  return (sum + 128) / 256;
}

int edge_at(Plane<const u8> tones, int x, int y) {
  int edge = 0;
  for (int row = 0; row < edge_rows; ++row)
    edge += edge_tone(tones.clamped(x, y + row)) - edge_tone(tones.clamped(x, y - 1 - row));
  return edge;
}

// For each row of column x.
std::vector<int> glass_in_column(Plane<const u8> tones, int x) {
  const int last_group = (tones.width - 1) / group_columns;
  std::vector<int> sums(static_cast<std::size_t>(tones.height + end_clear_row));
  for (int y = 0; y < std::ssize(sums); ++y) {
    for (int offset = -nearby_groups; offset <= nearby_groups; ++offset) {
      const int left = bounded(x / group_columns + offset, 0, last_group) * group_columns;
      for (int column = left; column < left + group_columns; ++column)
        sums[y] += tones.clamped(column, y);
    }
  }
  std::vector<int> glass;
  for (auto here = sums.begin(); std::ssize(glass) < tones.height; ++here) {
    glass.push_back(
        glass_likeness(*std::max_element(here, here + line_rows),
                       *std::min_element(here + first_clear_row, here + end_clear_row)));
  }
  return glass;
}

std::vector<int> cheapest_path(Plane<const u8> tones, const Params& params, Progress& progress) {
  Image moves({SampleType::u8, tones.height, tones.width});  // a row for each column
  std::vector<int> totals(static_cast<std::size_t>(tones.height));
  for (int x = 0; x < tones.width; ++x) {
    progress.report(static_cast<double>(x) / tones.width);
    const std::vector<int> before = totals;
    const std::vector<int> glass =
        params.avoids_glass ? glass_in_column(tones, x) : std::vector<int>(totals.size());
    int cover = 0;
    for (int y = 0; y < tones.height; ++y) {
      int cheapest = std::numeric_limits<int>::max();
      for (int move = 0; move < move_count; ++move) {
        const int from = y + rows_of_move(move);
        if (from < 0 || from >= tones.height) continue;
        const int total = before[from] + price_of_move(move, params.smoothness);
        if (total >= cheapest) continue;
        cheapest = total;
        moves.plane<u8>()(y, x) = static_cast<u8>(move);
      }
      const int cost = cost_of(edge_at(tones, x, y), cover, glass[y]);
      totals[y] = cheapest + (cost << cost_shift);
      cover = cover_below(cover, tones(x, y), glass[y]);
    }
  }

  std::vector<int> path(static_cast<std::size_t>(tones.width));
  auto y = static_cast<int>(std::ranges::min_element(totals) - totals.begin());
  for (int x = tones.width - 1; x >= 0; --x) {
    path[x] = y;
    y += rows_of_move(moves.plane<u8>()(y, x));
  }
  return path;
}

template <class T>
void trace_slice(Plane<const T> image, const Params& params, i32* rows, Progress& progress) {
  const int width = image.width;
  std::fill_n(rows, width, gap);
  if (image.height == 0) return;

  constexpr int stages = 4;
  progress.enter_stage(0, stages);
  const FloatScale scale = scale_of(image, progress);
  const Levels levels = [&] {
    const Image cells = drawn<u16>(
        ceil_div(width, cell_side), ceil_div(image.height, cell_side), progress,
        [&](int x, int y) { return cell_at(image, scale, x * cell_side, y * cell_side); });
    return calibrate(image, scale, cells.plane<u16>());
  }();
  const Image tones = [&] {
    progress.enter_stage(1, stages);
    const Image sharp = drawn<u8>(width, image.height, progress, [&](int x, int y) {
      return levels.tone_of(level_of(image(x, y), scale));
    });
    progress.enter_stage(2, stages);
    return drawn<u8>(width, image.height, progress,
                     [&](int x, int y) { return blurred(sharp.plane<u8>(), x, y); });
  }();
  progress.enter_stage(3, stages);
  const std::vector<int> path = cheapest_path(tones.plane<u8>(), params, progress);
  progress.enter_stage(0, 1);

  std::vector<u8> sees(path.size());
  for (int x = 0; x < width; ++x)
    sees[x] = sees_edge(tones.plane<u8>(), x, path[x], levels.least_contrast) ? 1 : 0;
  for (int x = 0; x < width; ++x) {
    if (wins_vote(sees.data(), width, x)) rows[x] = params.skip + path[x];
  }
}

}  // namespace

Launch prepare_reference(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) -> Launch {
    return [image = job.input.as<const T>(), rows = job.output.as<i32>().data,
            params = Params(job)](Progress& progress) {
      trace_slice(below(params.skip, image), params, rows, progress);
    };
  });
}

}  // namespace ks::trace
