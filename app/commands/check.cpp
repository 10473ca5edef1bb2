#include <format>
#include <iostream>
#include <ranges>

#include "app/commands/commands.hpp"
#include "app/commands/terminal.hpp"
#include "app/kernels/trials.hpp"
#include "app/options/command_words.hpp"

namespace ks {
namespace {

// Each sample type in each form that is compiled apart, and each other combination of constants.
std::vector<KernelCase> cases_to_compile(const Declaration& declaration) {
  std::vector<KernelCase> cases;
  for (const SampleType type : declaration.types) {
    KernelCase it = plain_case(declaration);
    it.input.type = type;
    cases.push_back(it);
    if (const auto other_form = declaration.row->other_form) other_form(cases.emplace_back(it));
  }
  for (const Constants& constants : declaration.all_constants() | std::views::drop(1))
    cases.emplace_back(plain_case(declaration)).constants = constants;
  return cases;
}

// A case that the file's own requirements rule out need not compile.
bool is_ruled_out(const Declaration& declaration, const KernelCase& it) {
  Names fixed = names_for(declaration, it);
  std::erase_if(fixed, [](const auto& entry) {
    const std::string& name = entry.first;
    return name.starts_with("p.") || name == "width" || name == "height" || name == "n" ||
           name == "m";
  });
  return std::ranges::any_of(declaration.requirements, [&](const std::string& requirement) {
    try {
      return evaluate(requirement, fixed).front() == 0;
    } catch (const Refusal&) {
      return false;  // it depends on the input
    }
  });
}

Attempt compiled_in_every_form(const std::string& path, int architecture,
                               const Progress& progress) {
  Attempt attempt = try_kernel(path, SampleType::u8, architecture);
  if (attempt.has_errors()) return attempt;
  const Declaration declaration = parse_declaration(attempt.source.front());
  for (const KernelCase& it : cases_to_compile(declaration)) {
    progress.check();
    if (is_ruled_out(declaration, it)) continue;
    try {
      for (const Diagnostic& warning :
           compile(attempt.source, declaration, it, architecture).warnings) {
        if (std::ranges::count(attempt.diagnostics, warning) == 0)
          attempt.diagnostics.push_back(warning);
      }
    } catch (const CompileError& error) {
      std::string form = std::format(" (with {} samples", name_of(it.input.type));
      for (std::size_t i = 0; const Tuning& tuning : declaration.tunings)
        form += std::format(", {}={}", tuning.name, it.constants[i++]);
      attempt.diagnostics = error.diagnostics;
      for (Diagnostic& diagnostic : attempt.diagnostics) diagnostic.message += form + ')';
      break;
    }
  }
  return attempt;
}

// The kernel runs several times, since a data race may hide in one.
Verdict verdict_on(const Machine& machine, const Request& request, Progress& progress) {
  try {
    const Run run(machine, request);
    run.launch(progress);
    const Image first = run.copy_of_output();
    const bool is_reference = request.variant == request.task->filter->own_reference;
    Verdict verdict =
        is_reference
            ? Verdict{}
            : compare(*request.task, *compute_reference(request.task, progress).output, first);
    for (int again = 0; again < 2 && verdict.outcome == Outcome::matches; ++again) {
      run.launch(progress);
      if (!are_identical(first, run.copy_of_output()))
        verdict = {Outcome::differs, "the output changes between runs, as in a data race"};
    }
    if (verdict.outcome == Outcome::differs)
      verdict.reason = request.variant->name + " differs: " + verdict.reason;
    return verdict;
  } catch (const std::runtime_error& error) {
    return verdict_for(error);
  }
}

std::string command_that_opens(const Trial& trial, const Filter& filter) {
  std::vector<std::string> words{"kernelscope"};
  words.insert(words.end(), trial.inputs.begin(), trial.inputs.end());
  const Variant* reference = filter.own_reference;
  const bool needs_reference = reference != nullptr && reference->user != trial.variant->user;
  if (needs_reference) std::ranges::copy(kernel_words(*reference), std::back_inserter(words));
  std::ranges::copy(kernel_words(*trial.variant), std::back_inserter(words));
  if (needs_reference) words.insert(words.end(), {"--variant", kernel_words(*trial.variant).at(1)});
  for (const std::string& assignment : trial.assignments)
    words.insert(words.end(), {"--set", assignment});
  words.insert(words.end(), {"--view", "difference"});
  return shell_line(words);
}

Request request_for(const Filter& filter, const Trial& trial) {
  return {plan_task(filter, Source(trial.inputs).load(), settings_from(filter, trial.assignments)),
          trial.variant, trial.variant->blocks.preferred};
}

void report_all_refused(const KernelFile& file, std::size_t cases, const std::string& refusal) {
  std::cout << std::format("{} was not checked: it ran in 0 cases, and refuses all {} ({}).\n",
                           file.name, cases, refusal);
}

// What a file refuses by its own declarations is known without running it.
bool takes_some_trial(const Machine& machine, const KernelFile& file) {
  const std::vector<Trial> trials = trials_for(*file.filter, *file.versions.back()->user);
  std::string refusal;
  for (const Trial& trial : trials) {
    refusal = objection_to(request_for(*file.filter, trial));
    if (!refusal.empty()) continue;
    std::cout << std::format("{} compiles. It was not run: {}.\n", file.name, machine.why_no_card);
    return true;
  }
  report_all_refused(file, trials.size(), refusal);
  return false;
}

bool passes_trials(const Machine& machine, const KernelFile& file) {
  const Filter& filter = *file.filter;
  const std::vector<Trial> trials = trials_for(filter, *file.versions.back()->user);
  TerminalProgress terminal("checking " + file.name);
  int passed = 0;
  std::string refusal;
  for (int done = 0; const Trial& trial : trials) {
    terminal.enter_part(done++, static_cast<int>(trials.size()));
    const Request request = request_for(filter, trial);
    const Verdict verdict = verdict_on(machine, request, terminal.progress());
    passed += verdict.outcome == Outcome::matches ? 1 : 0;
    if (verdict.outcome == Outcome::refused) refusal = verdict.reason;
    if (verdict.outcome == Outcome::matches || verdict.outcome == Outcome::refused) continue;
    std::cout << std::format("{}\nThe smallest case that fails, {}, opens with:\n{}\n",
                             verdict.reason, shape_text(*request.task->input),
                             command_that_opens(trial, filter));
    return false;
  }
  if (passed == 0) {
    report_all_refused(file, trials.size(), refusal);
    return false;
  }
  const bool is_reference = filter.own_reference == file.versions.back();
  std::cout << std::format(
      "{} {} in {} {}{}.\n", file.name,
      is_reference ? "is the reference, and runs without a fault" : "equals the reference", passed,
      passed == 1 ? "case" : "cases",
      refusal.empty() ? ""
                      : std::format(", and refuses {} ({})", std::ssize(trials) - passed, refusal));
  return true;
}

}  // namespace

int check_command(const Options& options) {
  const Machine machine = machine_for(options.device, true);
  KernelShelf shelf(process_setup(options));
  bool compiles = true;
  for (const std::string& path : options.kernels) {
    TerminalProgress terminal("compiling");
    Attempt attempt =
        compiled_in_every_form(path, architecture_of(machine.card.get()), terminal.progress());
    std::cerr << diagnostics_text(attempt.diagnostics);
    compiles &= !attempt.has_errors();
    shelf.take(std::move(attempt));
  }
  if (!compiles) return 1;
  bool passes = true;
  for (const KernelFile& file : shelf.files()) {
    passes &= machine.card ? passes_trials(machine, file) : takes_some_trial(machine, file);
  }
  return passes ? 0 : 1;
}

}  // namespace ks
