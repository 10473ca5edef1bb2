#include "gpu/user/user_kernel.hpp"

#include <algorithm>
#include <filesystem>
#include <format>

namespace ks {

UserKernel::UserKernel(const std::string& name, KernelSource source, Isolation* isolation)
    : source_(std::move(source)),
      declaration_(parse_declaration(source_.front())),
      launcher_(source_, declaration_),
      constants_(declaration_.all_constants()),
      variants_(constants_.size()) {
  const std::string file = std::filesystem::path(source_.front().path).filename();
  for (std::size_t i = 0; Variant& variant : variants_) {
    const Constants& constants = constants_[i++];
    variant = {
        .name = name,
        .prepare =
            [this, &constants](const Job& job) {
              return launcher_.prepare(job, constants, Form::as_written);
            },
        .blocks = declaration_.blocks,
        .idea = "Your kernel, from " + file + '.',
        .objection = [this, &constants](const Task& task,
                                        Block block) { return objection(task, block, constants); },
        .user = this,
        .isolation = isolation};
    for (const std::string& word : tuned_words(variant)) variant.name += ' ' + word;
  }
  if (!declaration_.is_new_filter) return;
  filter_ = {.name = declaration_.filter,
             .summary = "Your filter, as " + file + " defines it.",
             .example = {"sample:chart"},
             .params = declaration_.params,
             .own_reference = variants_.data()};
}

const Constants& UserKernel::constants_of(const Variant& variant) const {
  return constants_.at(static_cast<std::size_t>(&variant - variants_.data()));
}

const Variant* UserKernel::retuned(const Variant& variant, std::size_t tuning, int value) const {
  Constants wanted = constants_of(variant);
  wanted.at(tuning) = value;
  const auto found = std::ranges::find(constants_, wanted);
  return found == constants_.end() ? nullptr : variants_.data() + (found - constants_.begin());
}

std::vector<std::string> UserKernel::tuned_words(const Variant& variant) const {
  std::vector<std::string> words;
  for (std::size_t i = 0; const Tuning& tuning : declaration_.tunings) {
    const int value = constants_of(variant)[i++];
    if (value != tuning.values.front()) words.push_back(std::format("{}={}", tuning.name, value));
  }
  return words;
}

std::string UserKernel::lines_to_paste(const Variant& variant, Block block) const {
  const BlockRule& rule = declaration_.blocks;
  std::string lines =
      std::format("#pragma kernelscope block {}{}\n",
                  rule.kind == BlockRule::Kind::line ? std::to_string(block.width * block.height)
                                                     : size_text(block),
                  rule.smallest == rule.largest ? " fixed" : "");
  for (std::size_t i = 0; const Tuning& tuning : declaration_.tunings) {
    const int chosen = constants_of(variant)[i++];
    lines += std::format("#pragma kernelscope tune {} {}", tuning.name, chosen);
    for (const int value : tuning.values) lines += value == chosen ? "" : std::format(" {}", value);
    lines += '\n';
  }
  return lines;
}

Variant UserKernel::checked(const Variant& variant) const {
  Variant copy = variant;
  copy.prepare = [this, &constants = constants_of(variant)](const Job& job) {
    return launcher_.prepare(job, constants, Form::checked);
  };
  return copy;
}

void UserKernel::add_instructions(std::vector<KernelFacts>& kernels) const {
  for (KernelFacts& kernel : kernels) {
    if (kernel.name == "kernel") kernel.instructions = launcher_.instructions();
  }
}

std::string UserKernel::objection(const Task& task, Block block, const Constants& constants) const {
  if (declaration_.takes_series() && task.kind != OutputKind::series)
    return "takes two series, not an image";
  if (std::ranges::count(declaration_.types, task.operand->type()) == 0)
    return std::format("does not list {} among its types", name_of(task.operand->type()));
  for (const Param& param : declaration_.params) {
    const auto theirs = std::ranges::find(task.filter->params, param.key, &Param::key);
    if (theirs == task.filter->params.end() || theirs->kind != param.kind) {
      return std::format("has a parameter {} that the reference, {}, does not declare alike",
                         param.key, task.filter->reference().name);
    }
  }
  if (declaration_.requirements.empty()) return {};
  const Names names = names_for(
      declaration_, {.input = task.operand->layout(),
                     .second_length = task.second_operand ? task.second_operand->width() : 0,
                     .output = task.output,
                     .settings = task.settings,
                     .block = block,
                     .constants = constants});
  try {
    for (const std::string& requirement : declaration_.requirements) {
      if (evaluate(requirement, names).front() == 0) return "requires " + requirement;
    }
  } catch (const Refusal& error) {
    return std::string("has a requirement that cannot be worked out: ") + error.what();
  }
  return {};
}

}  // namespace ks
