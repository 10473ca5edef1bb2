#include "app/commands/apply_each.hpp"

#include <algorithm>
#include <format>
#include <iostream>

#include "app/commands/terminal.hpp"
#include "app/export/result_names.hpp"
#include "app/export/summary.hpp"
#include "app/options/choices.hpp"

namespace ks {
namespace {

ExportJob job_named(ExportJob job, const std::string& name, const Options& options) {
  const Path folder = job.output;
  const std::string& format = options.apply.format;
  const bool finds_surface = job.filter->prepare_stack != nullptr;
  job.output = folder / (name + '.' +
                         (!format.empty()     ? format
                          : !job.view.empty() ? "png"
                          : finds_surface     ? "csv"
                                              : "npy"));
  for (Path* extra : {&job.picture, &job.height_map, &job.confidence}) {
    if (extra->has_parent_path()) {
      throw UsageError(
          std::format("with --each, {} follows each input's name in {}, so it can have no folder",
                      extra->string(), folder.string()));
    }
    if (!extra->empty()) *extra = folder / (name + '-' + extra->string());
  }
  return job;
}

// A pattern such as study/*/ also matches the results of an earlier run.
std::vector<std::string> inputs_beside(const Path& results, std::vector<std::string> inputs) {
  std::erase_if(inputs, [&](const std::string& input) {
    std::error_code missing;
    return std::filesystem::equivalent(input, results, missing);
  });
  if (inputs.empty()) throw_overwrites_input(results);
  return inputs;
}

void create_results_folder(const Path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw std::runtime_error(
        std::format("cannot make the folder {}: {}", folder.string(), error.message()));
}

}  // namespace

int apply_to_each(const ExportJob& pattern, const Machine& machine, const Options& options) {
  if (!options.source.truth.empty())
    throw UsageError("--truth labels one input, so it cannot go with --each");
  if (!options.corrections.empty() && options.corrections != "auto")
    throw UsageError("a file of corrections is of one input: with --each, say --corrections auto");
  require_suitable_flags(job_named(pattern, "any", options));
  const std::vector<std::string> inputs = inputs_beside(pattern.output, options.inputs);
  const std::vector<std::string> names = result_names(inputs);
  const Path summary = pattern.output / "summary.csv";
  create_results_folder(pattern.output);
  require_writable(summary);
  for (std::error_code missing; const std::string& input : inputs) {
    if (std::filesystem::equivalent(input, summary, missing)) throw_overwrites_input(summary);
  }

  std::vector<SummaryRow> rows;
  const auto write_summary = [&] { deliver(summary, summary_csv(rows)); };
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    SummaryRow row{names[i]};
    try {
      TerminalProgress terminal(std::format("{} ({} of {})", row.name, i + 1, inputs.size()));
      ExportJob job = job_named(pattern, row.name, options);
      job.source = open_source({inputs[i]}, options);
      row.report = run_export(job, machine, terminal.progress());
      row.slices = job.source->slice_count();
    } catch (const Cancelled&) {
      if (rows.empty()) throw;
      write_summary();
      std::cerr << std::format("kernelscope: interrupted; {} has the first {} of {} inputs\n",
                               summary.string(), i, inputs.size());
      return 128 + SIGINT;
    } catch (const std::exception& error) {
      row.error = error.what();
      std::cerr << std::format("kernelscope: {}: {}\n", row.name, row.error);
    }
    for (const std::string& note : row.report.notes)
      std::cerr << (note.starts_with(own_name(inputs[i])) ? "" : row.name + ": ") << note << '\n';
    rows.push_back(std::move(row));
  }
  write_summary();
  const auto failed =
      std::ranges::count_if(rows, [](const SummaryRow& it) { return !it.error.empty(); });
  std::cerr << std::format("{}: {} of {} inputs done\n", summary.string(),
                           std::ssize(rows) - failed, rows.size());
  return failed > 0 ? 1 : 0;
}

}  // namespace ks
