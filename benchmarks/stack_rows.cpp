#include "benchmarks/stack_rows.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <random>

#include "gpu/cpu/tiles.hpp"
#include "gpu/device/probes.hpp"
#include "gpu/filters/filters.hpp"
#include "gpu/measure/statistics.hpp"
#include "gpu/stack/slab.hpp"

namespace ks {
namespace {

constexpr Layout slice_layout{SampleType::u8, 512, 1024};
constexpr int stack_length = 256;

// Noisy, since a card can move zeros faster than real data.
std::vector<SharedInput> slices_for(const StackTarget& target) {
  std::vector<SharedInput> slices(stack_length);
  Progress progress;
  for_each_tile({1, stack_length}, {1, 1}, progress, [&](const Tile& slice) {
    std::mt19937 random(static_cast<u32>(slice.top));
    Image image(slice_layout);
    const Plane<u8> plane = image.plane<u8>();
    for (int y = 0; y < plane.height; ++y) {
      for (int x = 0; x < plane.width; ++x)
        plane(x, y) =
            static_cast<u8>((target.is_bright(x, y, slice.top) ? 220 : 10) + random() % 32);
    }
    slices[slice.top] = image_input(std::format("slice {}", slice.top), share(std::move(image)));
  });
  return slices;
}

void require_equal(const Image& found, const Image& expected, const StackTarget& target) {
  for (int slice = 0; slice < expected.height(); ++slice) {
    if (!std::ranges::equal(found.row(slice), expected.row(slice)))
      throw std::runtime_error("tuned did not give the right result on " + target.work);
  }
}

// A batch goes through the launches, one for each copy of the stack, several times.
double time_batch(const Card& card, Gate& gate, const std::vector<Launch>& launches) {
  const std::size_t count = 5 * launches.size();
  Progress progress;
  Event start;
  Event stop;
  gate.close();
  start.record(card.stream());
  for (std::size_t i = 0; i < count; ++i) launches[i % launches.size()](progress);
  stop.record(card.stream());
  gate.open();
  return stop.microseconds_after(start) / static_cast<double>(count);
}

std::string line_text(const StackTarget& target, const std::string& work, double ours,
                      double read) {
  const bool is_ratio = target.most_reads > 0;
  const bool is_met = ours <= (is_ratio ? target.most_reads * read : target.most_microseconds);
  return std::format(
      "| {} | {} | {} | read {} | ≤ {} | {} | {} |  |  |\n", target.filter, work, time_text(ours),
      time_text(read),
      is_ratio ? std::format("{}×", target.most_reads) : time_text(target.most_microseconds),
      is_ratio ? std::format("{:.2f}×", ours / read) : time_text(ours),
      is_met ? "met" : "**missed**");
}

}  // namespace

std::vector<StackTarget> stack_targets() {
  const std::string stack = std::format("{} slices of {}", stack_length, layout_text(slice_layout));
  return {{.filter = "surface",
           .work = stack + ", band at row 1000",
           .is_bright = [](int, int y, int) { return y >= 1000 && y < 1003; },
           .most_reads = 1.15},
          {.filter = "trace",
           .work = stack + ", a wavy surface",
           .is_bright = [](int x, int y,
                           int slice) { return y > 400 + 90 * std::sin((x + slice) / 60.0); },
           .most_microseconds = 10'000}};
}

std::string stack_rows(const Machine& machine, const StackTarget& target, bool sweep) {
  const Card& card = *machine.card;
  const Filter& filter = filter_named(target.filter);
  const Settings settings(filter.params);
  const std::vector<SharedInput> slices = slices_for(target);
  Progress progress;
  const Image expected = Slab(machine, Backend::cpu, slices).surfaces(filter, settings, progress);

  // Enough copies to overflow the L2 cache four times.
  std::vector<Slab> slabs;
  const auto cold_bytes = 4 * static_cast<std::size_t>(card.properties().l2CacheSize);
  while (slabs.size() * stack_length * slice_layout.bytes() < cold_bytes)
    slabs.emplace_back(machine, Backend::cuda, slices);
  DeviceImage output(card, expected.layout());
  const DeviceImage sink(card, Layout{SampleType::u8, 1, 1});
  Gate gate(card);

  std::string text;
  for (const Block block :
       sweep ? filter.stack_blocks.shapes() : std::vector{filter.stack_blocks.preferred}) {
    if (sweep && block.height > 1) continue;  // a line of threads has no shape
    std::vector<Launch> runs;
    std::vector<Launch> reads;
    for (const Slab& slab : slabs) {
      runs.push_back(slab.prepare(filter, settings, block, output.view()));
      reads.emplace_back([&](Progress&) { launch_copy(card, slab.samples(), sink.view()); });
      output.upload(Image(expected.layout()));
      runs.back()(progress);
      reads.back()(progress);
      require_equal(output.download(), expected, target);
    }
    std::vector<double> run_times;
    std::vector<double> read_times;
    for (int round = 0; round < 15; ++round) {
      run_times.push_back(time_batch(card, gate, runs));
      read_times.push_back(time_batch(card, gate, reads));
    }
    text += line_text(target, sweep ? std::format("{} threads", block.width) : target.work,
                      summarise(run_times).median, summarise(read_times).median);
  }
  return text;
}

}  // namespace ks
