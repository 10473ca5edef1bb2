#include <iostream>

#include "app/commands/commands.hpp"
#include "app/commands/terminal.hpp"
#include "app/export/export_job.hpp"

namespace ks {

int apply_command(const Options& options) {
  if (options.output.empty()) throw UsageError("--output needs the name of a file");
  const Choices choices(options);
  const Variant& variant = choices.variant();
  const ExportJob job{
      choices.source, choices.filter,       choices.settings, &variant, choices.block_for(variant),
      options.output, options.apply.picture};
  // With no driver at all, nobody expects the card.
  if (options.device == "auto" && choices.variants.empty() && !choices.machine.card &&
      !cuda_driver_version().empty())
    std::cerr << variant.name << " runs, since the card cannot: " << choices.machine.why_no_card
              << '\n';
  const ExportReport report = [&] {
    TerminalProgress terminal(choices.filter->name + ' ' + variant.name);
    return run_export(job, choices.machine, terminal.progress());
  }();
  for (const std::string& note : report.notes) std::cerr << note << '\n';
  if (report.errors) std::cout << errors_text(*report.errors, options.source.spacing);
  return 0;
}

}  // namespace ks
