#include "app/session/stack_surfaces.hpp"

#include <algorithm>
#include <cstring>

#include "app/session/slice_cache.hpp"
#include "gpu/core/stack.hpp"
#include "gpu/cpu/tiles.hpp"

namespace ks {
namespace {

// Enough to fill a GPU, and soon read.
constexpr std::size_t part_bytes = 64'000'000;

Image first_lines(const Image& rows, int count) {
  Image lines({rows.type(), rows.width(), count});
  std::memcpy(lines.view().data, rows.view().data, lines.layout().bytes());
  return lines;
}

// The height map shows it, and so do screenshots.
std::string without_folder(const std::string& error, const std::string& slice_name) {
  const std::string file = slice_name.substr(0, slice_name.rfind(", page "));
  const std::size_t at = error.find('/' + file + ": ");
  return at == std::string::npos ? error : "cannot open " + error.substr(at + 1);
}

}  // namespace

StackSurfaces::StackSurfaces(const Machine& machine, Backend backend,
                             std::shared_ptr<const Source> source, const Input& like,
                             std::size_t budget)
    : machine_(machine),
      backend_(backend),
      source_(std::move(source)),
      grey_(like.grey->layout()),
      part_slices_(static_cast<int>(
          std::max<std::size_t>(std::min(part_bytes, budget) / bytes_held_by(like), 1))),
      most_parts_(budget / (static_cast<std::size_t>(part_slices_) *
                            (backend == Backend::cuda ? grey_.bytes() : bytes_held_by(like)))) {}

StackSurfaces::Part StackSurfaces::read_part(int first, Progress& progress) {
  const int count = std::min(part_slices_, source_->slice_count() - first);
  std::vector<SharedInput> inputs(static_cast<std::size_t>(count));
  std::vector<std::string> problems(inputs.size());
  for_each_tile({count, 1}, {1, 1}, progress, [&](const Tile& tile) {
    const auto i = static_cast<std::size_t>(tile.left);
    try {
      inputs[i] = source_->load_matching(first + tile.left, grey_);
    } catch (const std::runtime_error& error) {
      problems[i] = without_folder(error.what(), source_->slice_name(first + tile.left));
    }
  });
  Part part;
  for (int slice = first; const SharedInput& input : inputs) {
    if (input) part.slices.push_back(slice);
    ++slice;
  }
  std::erase(inputs, nullptr);
  std::erase(problems, "");
  part.problems = std::move(problems);
  if (inputs.empty()) return part;
  part.stack = stack_input(inputs);
  if (backend_ == Backend::cuda) {
    part.on_card = on_device(require_card(machine_), *part.stack->grey);
    part.stack = without_samples(*part.stack);
  }
  return part;
}

StackSurfaces::Found StackSurfaces::find(const Filter& filter, const Settings& settings,
                                         Progress& progress,
                                         const std::function<void(Found)>& on_part) {
  const int count = source_->slice_count();
  Found found{Image({SampleType::i32, grey_.width, count})};
  std::memset(found.rows.view().data, -1, found.rows.layout().bytes());
  auto last_told = Clock::now();
  for (int first = 0; first < count; first += part_slices_) {
    if (on_part && first > 0 && Clock::now() - last_told > std::chrono::milliseconds(250)) {
      on_part({first_lines(found.rows, first), found.microseconds, found.problems});
      last_told = Clock::now();
    }
    const auto index = static_cast<std::size_t>(first / part_slices_);
    // Never cancelled if it is kept, or dragging a slider would keep the stack from ever loading.
    Progress to_the_end;
    progress.check();
    if (index == kept_.size() && index < most_parts_) kept_.push_back(read_part(first, to_the_end));
    const Part streamed = index < kept_.size() ? Part{} : read_part(first, progress);
    const Part& part = index < kept_.size() ? kept_[index] : streamed;

    constexpr std::size_t most_named = 5;
    for (const std::string& problem : part.problems) {
      if (found.problems.size() < most_named) found.problems.push_back(problem);
    }
    if (!part.stack) continue;
    const auto start = Clock::now();
    const Run run(machine_, stack_request(plan_task(filter, part.stack, settings), backend_),
                  {part.on_card});
    const Image rows = run.copy_of_output(run.launch(progress));
    found.microseconds += microseconds_since(start);
    for (int line = 0; const int slice : part.slices)
      std::ranges::copy(rows.row(line++), found.rows.row(slice).begin());
  }
  return found;
}

int StackSurfaces::slices_kept() const {
  return std::min(static_cast<int>(kept_.size()) * part_slices_, source_->slice_count());
}

std::size_t stack_budget(const Machine& machine, Backend backend) {
  if (backend == Backend::cpu || !machine.card) return 1'000'000'000;
  machine.card->make_current();
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "ask for its free memory");
  return free / 4;
}

}  // namespace ks
