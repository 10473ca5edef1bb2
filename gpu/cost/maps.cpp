#include "gpu/cost/maps.hpp"

#include <algorithm>
#include <cmath>

namespace ks::cost {
namespace {

// For each byte of the output that a thread wrote, by Map. Idle lanes are not shared out.
using Rates = std::array<float, map_kinds.size()>;
constexpr auto idle = static_cast<std::size_t>(Map::idle_lanes);

std::vector<Rates> rates_of(const BlockWork& work) {
  std::vector<float> written(work.warps.size() * sim::lane_count);
  float all_written = 0;
  for (const BlockWork::Write& write : work.writes) {
    written[write.thread] += static_cast<float>(write.bytes);
    all_written += static_cast<float>(write.bytes);
  }
  std::vector<Rates> rates(written.size());
  Rates of_others{};
  for (std::size_t thread = 0; const BlockWork::Warp& warp : work.warps) {
    float active = sim::lane_count * warp.together;
    for (const float own : warp.own) active += own;
    for (const float own : warp.own) {
      const Rates whole{own + warp.together, 0, warp.sectors / sim::lane_count,
                        warp.passes / sim::lane_count};
      const bool has_written = written[thread] > 0;
      Rates& to = has_written ? rates[thread] : of_others;
      const float share = 1 / (has_written ? written[thread] : all_written);
      for (std::size_t map = 0; map < to.size(); ++map) to[map] += whole[map] * share;
      rates[thread++][idle] = std::max(sim::lane_count - active / warp.instructions, 0.0F);
    }
  }
  for (Rates& rate : rates) std::ranges::transform(rate, of_others, rate.begin(), std::plus());
  return rates;
}

template <class T>
Image filled(SampleType type, const Layout& like, T value) {
  Image image({type, like.width, like.height});
  std::fill_n(image.plane<T>().data, image.layout().bytes() / sizeof(T), value);
  return image;
}

}  // namespace

std::optional<Map> map_named(std::string_view name) {
  const auto* const found = std::ranges::find(map_kinds, name, &MapKind::name);
  if (found == map_kinds.end()) return std::nullopt;
  return static_cast<Map>(found - map_kinds.begin());
}

std::vector<std::string> map_names() {
  std::vector<std::string> names(map_kinds.size());
  std::ranges::transform(map_kinds, names.begin(), &MapKind::name);
  return names;
}

void MapMaker::start(const Layout& output) {
  while (costs_.size() < map_kinds.size()) costs_.push_back(filled(SampleType::f32, output, NAN));
  writers_ = filled(SampleType::i32, output, Maps::nobody);
  launches_.resize(static_cast<std::size_t>(output.width) * output.height);
}

void MapMaker::credit(const Layout& output, u64 block, const BlockWork& work) {
  const std::vector<Rates> rates = rates_of(work);
  const std::scoped_lock lock(mutex_);
  if (!writers_) start(output);
  const auto pitch = static_cast<u32>(output.pitch());
  const auto pixel_bytes = static_cast<u32>(size_of(output.type) * output.channels);
  const Plane<i32> writers = writers_->plane<i32>();
  std::array<float*, map_kinds.size()> costs{};
  std::ranges::transform(costs_, costs.begin(), [](Image& map) { return map.plane<float>().data; });
  for (const auto& [thread, offset, bytes] : work.writes) {
    const u32 y = offset / pitch;
    const u32 start = offset - y * pitch;
    const auto share = static_cast<float>(std::min(bytes, pixel_bytes));
    for (u32 x = start / pixel_bytes; x * pixel_bytes < start + bytes; ++x) {
      const std::size_t at = std::size_t{y} * writers.stride + x;
      u16& last_launch = launches_[std::size_t{y} * output.width + x];
      for (std::size_t map = 0; map < costs.size(); ++map)
        costs[map][at] = (last_launch == launch_ ? costs[map][at] : 0) + rates[thread][map] * share;
      costs[idle][at] = rates[thread][idle];
      last_launch = launch_;
      writers.data[at] =
          static_cast<i32>((block * sim::lane_count + thread / sim::lane_count) & INT32_MAX);
    }
  }
}

std::optional<Maps> MapMaker::take() {
  if (!writers_) return std::nullopt;
  Maps maps{.writers = share(std::move(*writers_))};
  for (Image& map : costs_) maps.costs.push_back(share(std::move(map)));
  return maps;
}

}  // namespace ks::cost
