#include <algorithm>
#include <format>
#include <iostream>

#include "app/commands/commands.hpp"
#include "app/commands/terminal.hpp"
#include "app/stored/json.hpp"

namespace ks {
namespace {

struct Explanation {
  Request request;
  Inspection inspection;
};

// A kernel's file may stand among the inputs, or in the place of the filter that it names.
Options with_kernels_taken(Options options) {
  if (options.device != "auto" && options.device != "sim")
    throw UsageError("explain always runs on the simulator, so --device can only be sim");
  options.device = "sim";
  std::vector<std::string> words{options.filter};
  std::ranges::copy(take_kernel_names(words), std::back_inserter(options.kernels));
  std::ranges::copy(take_kernel_names(options.inputs), std::back_inserter(options.kernels));
  if (words.empty()) options.filter.clear();
  return options;
}

std::vector<const Variant*> variants_to_explain(const Choices& choices) {
  std::vector<const Variant*> variants = choices.variants;
  for (const Variant* variant : variants) {
    if (variant->backend == Backend::cpu)
      throw UsageError(variant->name + " runs on the CPU, and explain is for CUDA variants");
  }
  if (!variants.empty()) return variants;
  for (const KernelFile& file : choices.shelf->files()) variants.push_back(file.versions.back());
  if (!variants.empty()) return variants;
  return {&*std::ranges::find_if(choices.filter->variants, [](const Variant& variant) {
    return can_be_simulated(variant) && !variant.pitfall;
  })};
}

Explanation explain(const Choices& choices, const Request& request, bool input_was_named) {
  TerminalProgress terminal("simulating " + request.variant->name);
  const Run run(choices.machine, request);
  run.launch(terminal.progress());
  Explanation explanation{request, *run.inspection()};
  // The filter's example is whole blocks, which would hide what goes wrong in the last ones.
  std::vector<Finding>& findings = explanation.inspection.findings;
  if (findings.empty() && !input_was_named && request.variant->user != nullptr)
    findings = screen(request, choices.venue.simulation, terminal.progress()).findings;
  return explanation;
}

std::string explanation_text(const Explanation& explanation) {
  const auto& [request, inspection] = explanation;
  const Input& input = *request.task->input;
  const std::size_t count = inspection.findings.size();
  return (count == 0 ? "" : findings_text(inspection.findings) + '\n') +
         std::format("{} {} on {} ({}), block {}: {} finding{}{}.\n", request.task->filter->name,
                     request.variant->name, input.name, shape_text(input), size_text(request.block),
                     count == 0 ? "no" : std::to_string(count), count == 1 ? "" : "s",
                     inspection.is_stopped ? "; it was stopped there, so there may be more" : "");
}

Json explanation_json(const Explanation& explanation) {
  return {{"format", 1},
          {"variant", explanation.request.variant->name},
          {"block", size_text(explanation.request.block)},
          {"sampled", 1.0},
          {"findings", findings_json(explanation.inspection.findings)}};
}

}  // namespace

int explain_command(const Options& typed) {
  const Options options = with_kernels_taken(typed);
  const Choices choices(options);
  choices.require_one_slice("explain");
  choices.source->require_not_an_input(options.json);
  const SharedTask task = plan_task(*choices.filter, choices.source->load(), choices.settings);
  if (!task->input->reading.empty()) std::cerr << task->input->reading << '\n';
  std::vector<Request> requests;
  for (const Variant* variant : variants_to_explain(choices))
    requests.push_back(choices.venue.request(task, *variant, choices.block_for(*variant)));

  Json all = Json::array();
  bool is_wrong = false;
  for (const Request& request : requests) {
    const Explanation explanation = explain(choices, request, !options.inputs.empty());
    std::cerr << explanation.inspection.printed;
    if (options.json != "-")
      std::cout << (all.empty() ? "" : "\n") << explanation_text(explanation);
    all.push_back(explanation_json(explanation));
    is_wrong |= !explanation.inspection.findings.empty();
  }
  deliver(options.json, json_text(all.size() == 1 ? all.front() : all));
  return is_wrong ? 1 : 0;
}

}  // namespace ks
