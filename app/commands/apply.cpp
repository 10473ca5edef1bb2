#include <format>
#include <iostream>

#include "app/commands/commands.hpp"
#include "app/commands/terminal.hpp"
#include "app/io/export.hpp"
#include "gpu/measure/run.hpp"

namespace ks {
namespace {

// The number that `auto` stood for is always shown.
std::string automatic_threshold(const Settings& asked, const Task& task) {
  const Param* threshold = task.filter->threshold();
  if (threshold == nullptr || !asked.is(threshold->key, "auto")) return {};
  return std::format("{}: threshold {} (auto)\n", task.input->name,
                     level_text(task.settings.number(threshold->key), task.operand->type()));
}

}  // namespace

int apply_command(const Options& options) {
  const Choices choices(options);
  const Source& source = *choices.source;
  const Variant& variant = choices.variant();
  const Block block = choices.block_for(variant);
  source.require_not_an_input(options.output);

  std::string notes =
      variant.pitfall ? variant.name + " is a pitfall: its result is wrong on purpose\n" : "";
  {
    TerminalProgress terminal(choices.filter->name + ' ' + variant.name);
    const auto plan = [&](int slice) {
      return plan_task(*choices.filter, source.load(slice), choices.settings);
    };
    const SharedTask first = plan(0);
    const auto produce = [&](int slice) {
      terminal.enter_part(slice, source.slice_count());
      const SharedTask task = slice == 0 ? first : plan(slice);
      if (task->input->grey->layout() != first->input->grey->layout()) {
        throw Refusal(std::format("{} is {}, but the stack began with {}", task->input->name,
                                  shape_text(*task->input), shape_text(*first->input)));
      }
      notes += automatic_threshold(choices.settings, *task);
      Image output = compute(choices.machine, {task, &variant, block}, terminal.progress());
      terminal.progress().check();
      return output;
    };
    export_outputs(options.output,
                   {first->kind, first->output, source.slice_count(), source.is_stack(), produce});
  }
  std::cerr << notes;
  return 0;
}

}  // namespace ks
