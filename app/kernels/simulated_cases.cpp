#include "app/kernels/simulated_cases.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "gpu/device/module.hpp"
#include "gpu/ptx/module.hpp"
#include "gpu/run/rechecks.hpp"
#include "gpu/run/screening.hpp"
#include "gpu/run/small_case.hpp"
#include "gpu/sim/simulator.hpp"

namespace ks {
namespace {

bool fail_alike(const Verdict& a, const Verdict& b) {
  if (a.findings.empty()) return b.findings.empty() && a.outcome == b.outcome;
  const Finding& cause = a.findings.front();
  return std::ranges::any_of(b.findings, [&](const Finding& other) {
    return other.kind == cause.kind && other.place == cause.place;
  });
}

class CaseRunner {
 public:
  CaseRunner(const Filter& filter, const std::vector<CheckCase>& cases,
             const Simulation& simulation, u64 budget, Progress& progress)
      : filter_(filter),
        cases_(cases),
        simulation_(simulation),
        budget_(budget),
        left_(budget),
        progress_(progress) {}

  SimulatedCases run() {
    std::vector<std::size_t> order(cases_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(order, [&](std::size_t i) { return is_default(cases_[i]); });
    for (const std::size_t index : order) {
      progress_.report(static_cast<double>(verdicts_.size()) / static_cast<double>(order.size()));
      if (failure_in(index) == nullptr) continue;
      left_ = budget_;
      left_for_rechecks_ = budget_ / 10;
      report_.failure = failure_from(index);
      break;
    }
    std::ranges::sort(report_.sound);
    std::ranges::sort(report_.left_out);
    return report_;
  }

 private:
  // Cases that differ only in size.
  using Family = std::tuple<const Variant*, SampleType, std::vector<std::string>>;

  [[nodiscard]] bool is_default(const CheckCase& check_case) const {
    return check_case.assignments.empty() && check_case.variant == cases_.front().variant;
  }

  // In a tiny case one mistake can look like another, so the cause is taken from the plainest case
  // of the same family that can be run.
  SimulatedCases::Failure failure_from(std::size_t first) {
    const CheckCase& failed = cases_[first];
    std::size_t cause = first;
    for (std::size_t i = cases_.size(); i-- > first + 1;) {
      const CheckCase& check_case = cases_[i];
      if (check_case.is_beyond_plain || check_case.type != failed.type ||
          check_case.variant != failed.variant || check_case.assignments != failed.assignments)
        continue;
      if (const Verdict* verdict = failure_in(i); verdict != nullptr && !verdict->findings.empty())
        cause = i;
      if (cause == i || std::ranges::count(report_.sound, i) > 0) break;
    }
    const Verdict& verdict = *failure_in(cause);
    for (std::size_t i = 0;; ++i) {
      const Verdict* smaller = failure_in(i);
      if (smaller == nullptr || !fail_alike(verdict, *smaller)) continue;
      return verdict.findings.empty() ? SimulatedCases::Failure{*smaller, i, i}
                                      : SimulatedCases::Failure{verdict, cause, i};
    }
  }

  // Null unless the case runs and goes wrong. None is run twice.
  const Verdict* failure_in(std::size_t index) {
    if (!verdicts_.contains(index)) verdicts_[index] = attempt(index);
    const std::optional<Verdict>& verdict = verdicts_[index];
    return verdict && verdict->outcome != Outcome::matches ? &*verdict : nullptr;
  }

  std::optional<Verdict> attempt(std::size_t index) {
    try {
      Verdict verdict = judge(cases_[index]);
      if (may_wait_for_clock(*cases_[index].variant, verdict.findings))
        throw sim::Unsupported("it may be waiting for the GPU's clock");
      if (verdict.outcome == Outcome::matches) report_.sound.push_back(index);
      return verdict;
    } catch (const sim::OverBudget&) {
      report_.left_out.push_back(index);
    } catch (const sim::Unsupported& error) {
      report_.why_unable = error.what();
      unable_[family_of(cases_[index], false)] = error.what();
    } catch (const BadLaunch& error) {
      return Verdict{Outcome::failed, error.what()};
    } catch (const Refusal& error) {
      report_.refused.push_back(index);
      report_.refusal = error.what();
    } catch (const std::runtime_error& error) {
      return verdict_for(error);
    }
    return std::nullopt;
  }

  static Family family_of(const CheckCase& check_case, bool with_settings) {
    return {check_case.variant, check_case.type,
            with_settings ? check_case.assignments : std::vector<std::string>{}};
  }

  Verdict judge(const CheckCase& check_case) {
    Request request = request_for(filter_, check_case);
    if (const std::string reason = objection_to(request); !reason.empty()) throw Refusal(reason);
    if (const auto known = unable_.find(family_of(check_case, false)); known != unable_.end())
      throw sim::Unsupported(known->second);

    // No case may take more than a share of what is left, so the largest are the ones skipped.
    const double work = work_of(*request.task);
    double& rate = instructions_per_work_[family_of(check_case, true)];
    if (left_ == 0 || rate * work > static_cast<double>(left_) / 4) throw sim::OverBudget("");
    const u64 allowance = std::max(left_ / 2, small_case_budget(simulation_, request));
    const DeviceChoice device_choice{true, {simulation_.instruction_limit, allowance}};
    request.simulation = device_choice.simulation;
    const auto charge = [&](u64 instructions) {
      left_ -= std::min(left_, instructions);
      rate = static_cast<double>(instructions) / work;
    };

    Progress part(&progress_);
    const Run run(usual_card(), request, Checks::all);
    RunResult result;
    try {
      result = run.launch(part);
    } catch (const sim::OverBudget&) {
      charge(allowance);
      throw;
    }
    Inspection seen = *result.inspection;
    charge(seen.instructions);
    // Rechecks have a budget of their own, so that they crowd out no case. Many cases need less
    // than an even share of it, so each may take three.
    const u64 share =
        std::min(recheck_budget, 3 * left_for_rechecks_ / (cases_.size() - verdicts_.size() + 3));
    left_for_rechecks_ -=
        std::min(left_for_rechecks_, recheck(usual_card(), request, seen, part, share));
    Verdict verdict;
    verdict.add_findings(seen.findings, seen.is_stopped);
    if (!seen.findings.empty()) return verdict;
    if (!has_reference_for_cases(filter_, *check_case.variant)) return {};
    return compare(*request.task, *compute_reference(request.task, part, device_choice).output,
                   *result.image, request.leniency());
  }

  const Filter& filter_;
  const std::vector<CheckCase>& cases_;
  Simulation simulation_;
  u64 budget_;
  u64 left_;
  u64 left_for_rechecks_ = budget_ / 10;
  Progress& progress_;
  std::map<std::size_t, std::optional<Verdict>> verdicts_;
  std::map<Family, double> instructions_per_work_;  // in the family's latest case
  std::map<Family, std::string> unable_;
  SimulatedCases report_;
};

}  // namespace

SimulatedCases simulate_cases(const Filter& filter, const std::vector<CheckCase>& cases,
                              const Simulation& simulation, u64 budget, Progress& progress) {
  return CaseRunner(filter, cases, simulation, budget, progress).run();
}

}  // namespace ks
