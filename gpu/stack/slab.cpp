#include "gpu/stack/slab.hpp"

#include <format>

#include "gpu/cpu/tiles.hpp"

namespace ks {
namespace {

Layout common_layout(const std::vector<SharedInput>& slices) {
  if (slices.empty()) throw UsageError("a stack needs at least one slice");
  const Input& first = *slices.front();
  for (const SharedInput& slice : slices) {
    if (slice->is_series()) throw UsageError(slice->name + " are series, not a slice");
    if (slice->grey->layout() != first.grey->layout()) {
      throw UsageError(std::format("{} is {}, but {} is {}", slice->name, shape_text(*slice),
                                   first.name, shape_text(first)));
    }
  }
  return first.grey->layout();
}

void compute_on_host(const Task& task, const View& output, Progress& progress) {
  const Variant& variant = task.filter->fastest(Backend::cpu);
  variant.prepare({.input = task.operand->view(),
                   .output = output,
                   .kind = task.kind,
                   .settings = task.settings,
                   .block = variant.blocks.preferred})(progress);
}

}  // namespace

Slab::Slab(const Machine& machine, Backend backend, const std::vector<SharedInput>& slices)
    : slice_(common_layout(slices)), slice_count_(static_cast<int>(slices.size())) {
  if (backend == Backend::cpu) {
    on_host_ = slices;
    return;
  }
  if (!machine.card) throw Refusal("CUDA variants cannot run: " + machine.why_no_card);
  if (slice_count_ > std::numeric_limits<int>::max() / slice_.height)
    throw Refusal(std::format("{} such slices are too many at once", slice_count_));
  card_ = machine.card.get();
  card_->make_current();
  on_card_.emplace(*card_, Layout{slice_.type, slice_.width, slice_.height * slice_count_});
  for (std::byte* place = samples().data; const SharedInput& slice : slices) {
    check(cudaMemcpyAsync(place, slice->grey->view().data, slice_.bytes(), cudaMemcpyHostToDevice,
                          card_->stream()),
          "copy to the card");
    place += slice_.bytes();
    thresholds_.push_back({slice->otsu, slice->otsu_without_zeros});
  }
  card_->wait();
}

Image Slab::surfaces(const Filter& filter, const Settings& settings, Progress& progress) const {
  if (!filter.prepare_stack) throw UsageError(filter.name + " does not find a surface");
  progress.check();
  const Layout layout{SampleType::i32, slice_.width, slice_count_};
  if (card_ != nullptr) {
    card_->make_current();
    const DeviceImage rows(*card_, layout);
    prepare(filter, settings, filter.stack_blocks.preferred, rows.view())(progress);
    return rows.download();
  }
  Image rows(layout);
  for_each_tile({1, slice_count_}, {1, 1}, progress, [&](const Tile& slice) {
    const SharedTask task = plan_task(filter, on_host_[slice.top], settings);
    Progress within_slice(&progress);
    compute_on_host(*task, {task->output, rows.row(slice.top).data()}, within_slice);
  });
  return rows;
}

Launch Slab::prepare(const Filter& filter, const Settings& settings, Block block,
                     const View& output) const {
  return filter.prepare_stack({{.input = {slice_, samples().data},
                                .output = output,
                                .kind = OutputKind::rows,
                                .settings = settings,
                                .block = block,
                                .device = card_},
                               thresholds_});
}

}  // namespace ks
