#include "app/commands/options.hpp"

#include <algorithm>
#include <format>

#include "app/io/race_files.hpp"
#include "gpu/filters/filters.hpp"

namespace ks {
namespace {

std::optional<Block> parse_block(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const std::optional<int> threads = parse_int(text);
  const Block block = threads ? Block{*threads, 1} : parse_size(text).value_or(Block{});
  if (block.width < 1 || block.height < 1) {
    throw UsageError(
        std::format("--block takes WxH with sides of at least 1, such as 32x8, not '{}'", text));
  }
  return block;
}

}  // namespace

Settings settings_from(const Filter& filter, const std::vector<std::string>& assignments) {
  Settings settings(filter.params);
  for (const std::string_view assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos)
      throw UsageError(std::format("--set takes KEY=VALUE, not '{}'", assignment));
    const Param& param = filter.param(assignment.substr(0, equals));
    settings.set(param.key, parse_value(param, assignment.substr(equals + 1)));
  }
  return settings;
}

Machine machine_for(const std::string& device, bool wants_card) {
  if (device == "cpu") return {.why_no_card = "--device cpu was given"};
  if (device == "auto")
    return wants_card ? find_card(0) : Machine{.why_no_card = "only CPU variants were named"};
  const int index = device == "cuda"              ? 0
                    : device.starts_with("cuda:") ? parse_int(device.substr(5)).value_or(-1)
                                                  : -1;
  if (index < 0)
    throw UsageError(
        std::format("there is no device '{}': choose auto, cpu, cuda or cuda:N", device));
  Machine machine = find_card(index);
  if (!machine.card)
    throw Refusal(std::format("cannot use --device {}: {}", device, machine.why_no_card));
  return machine;
}

Choices::Choices(const Options& options)
    : block(parse_block(options.block)), inputs(options.inputs) {
  if (options.is_interactive) {
    recording_name = take_races_name(inputs);
    if (!recording_name.empty()) recording = load_races(recording_name);
  }
  if (options.filter.empty() && !inputs.empty())
    source = std::make_shared<Source>(inputs, options.source);
  filter = &filter_named(!options.filter.empty()         ? options.filter
                         : source && source->is_series() ? "minconv"
                         : !recording.empty()            ? recording.front().conditions.filter
                                                         : "surface");
  settings = settings_from(*filter, options.assignments);

  for (const std::string& name : options.variants) variants.push_back(&filter->variant(name));
  const auto on_card = std::ranges::find(variants, Backend::cuda, &Variant::backend);
  if (on_card != variants.end() && options.device == "cpu") {
    throw UsageError(std::format(
        "{} is a CUDA variant, and --device cpu allows only those named cpu-…", (*on_card)->name));
  }
  if (variants.size() == 1) static_cast<void>(block_for(*variants[0]));

  // The window lets one change the variant later.
  machine = machine_for(options.device,
                        variants.empty() || on_card != variants.end() || options.is_interactive);
  if (on_card != variants.end() && !machine.card) {
    throw Refusal(std::format("{} is a CUDA variant and cannot run: {}; cpu-tuned can",
                              (*on_card)->name, machine.why_no_card));
  }
  if (inputs.empty()) inputs = filter->example;
  if (!source) source = std::make_shared<Source>(inputs, options.source);
}

const Variant& Choices::variant() const {
  return variants.empty() ? filter->fastest(machine.card ? Backend::cuda : Backend::cpu)
                          : *variants[0];
}

Block Choices::block_for(const Variant& variant) const {
  const Block chosen = block.value_or(variant.blocks.preferred);
  if (const std::string reason = block_objection(variant, chosen); !reason.empty())
    throw UsageError(reason);
  return chosen;
}

}  // namespace ks
