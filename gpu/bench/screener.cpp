#include "gpu/bench/screener.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ks {
namespace {

constexpr std::string_view withheld =
    "It was not sent to the GPU. To send it, start kernelscope with --run-anyway.";

void add_screening(const Entry& entry, const Screening& screening, bool is_withheld,
                   Benchmark& benchmark) {
  const auto warn = [&](const std::string& warning) {
    if (std::ranges::count(benchmark.warnings, warning) == 0) benchmark.warnings.push_back(warning);
  };
  if (!screening.note.empty()) warn(screening.note + '.');
  if (is_withheld) warn(fmt::format("{} would fault or hang. {}", entry.variant->name, withheld));
  for (BenchmarkRow& row : benchmark.rows) {
    if (row.variant == entry.variant->name && row.block == entry.block)
      row.verdict.add_findings(screening.findings, is_withheld);
  }
}

}  // namespace

std::shared_ptr<const Screening> Screener::screening_of(const Request& request,
                                                        Progress& progress) {
  if (policy_ == Policy::open || request.variant->user == nullptr || !objection_to(request).empty())
    return std::make_shared<const Screening>();
  const Entry entry{request.variant, request.block};
  {
    const std::scoped_lock lock(mutex_);
    for (const Known& known : known_) {
      if (known.entry == entry && known.task.lock() == request.task) return known.screening;
    }
  }
  Progress part(&progress);
  auto screening = std::make_shared<const Screening>(screen(request, simulation_, part));
  constexpr std::size_t kept = 512;
  const std::scoped_lock lock(mutex_);
  if (known_.size() == kept) known_.pop_back();
  known_.push_front({request.task, entry, screening});
  return screening;
}

std::shared_ptr<const Screening> Screener::admit(const Request& request, Progress& progress) {
  std::shared_ptr<const Screening> screening = screening_of(request, progress);
  if (withholds(*screening)) throw Stopped(*request.variant, screening->findings, withheld);
  return screening;
}

RunResult Screener::run(const Request& request, Progress& progress) {
  std::shared_ptr<const Screening> screening = admit(request, progress);
  RunResult output = behind_.run(request, progress);
  output.screening = std::move(screening);
  return output;
}

Benchmark Screener::benchmark(const Reference& reference, const std::vector<Entry>& entries,
                              const BenchmarkOptions& options, Progress& progress) {
  BenchmarkOptions screened = options;
  screened.failures.resize(entries.size());
  std::vector<std::shared_ptr<const Screening>> screenings;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    screenings.push_back(
        screening_of({reference.task, entries[i].variant, entries[i].block}, progress));
    if (withholds(*screenings[i])) screened.failures[i] = withheld;
  }
  const auto judged = [&](Benchmark benchmark) {
    for (std::size_t i = 0; i < entries.size(); ++i)
      add_screening(entries[i], *screenings[i], withholds(*screenings[i]), benchmark);
    rank(benchmark.rows);
    return benchmark;
  };
  if (options.on_progress)
    screened.on_progress = [&](const Benchmark& benchmark) {
      options.on_progress(judged(benchmark));
    };
  return judged(behind_.benchmark(reference, entries, screened, progress));
}

}  // namespace ks
