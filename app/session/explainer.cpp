#include "app/session/explainer.hpp"

#include <algorithm>

#include "app/kernels/disassembly.hpp"
#include "app/sources/source.hpp"
#include "gpu/filters/filters.hpp"
#include "gpu/user/launcher.hpp"
#include "ui/model/explanation_words.hpp"

namespace ks {
namespace {

constexpr double refining_seconds = 10;

template <class Key>
std::optional<Key> key_if(bool is_wanted, Key key) {
  return is_wanted ? std::optional(std::move(key)) : std::nullopt;
}

std::string answer_to(const Example& example, const Comparison& comparison, const Machine& machine,
                      const cost::CardFigures& card, Progress& progress) {
  const Filter& filter = filter_named(example.record.setup.filter);
  const bool has_own_input = !comparison.inputs.empty();
  const SharedInput input =
      Source(has_own_input ? comparison.inputs : example.record.input.files).load();
  const SharedTask task = plan_task(filter, input, Settings(filter.params));
  const auto explained = [&](const std::string& name) {
    const Variant& variant = filter.variant(name);
    return explain(machine, {task, &variant, variant.blocks.preferred}, {card, 6'000'000},
                   progress);
  };
  return (has_own_input ? "At " + count_text(input->stored->width()) + " values, " : "") +
         difference_sentence(explained(comparison.first), explained(comparison.second));
}

}  // namespace

bool Explainer::CodeKey::operator==(const CodeKey& other) const {
  return std::ranges::equal(explanation->profile.kernels, other.explanation->profile.kernels,
                            [](const cost::KernelProfile& a, const cost::KernelProfile& b) {
                              return a.entry == b.entry &&
                                     (a.module == b.module || *a.module == *b.module);
                            });
}

Explainer::Explainer(Explained& explained, const Scene& scene)
    : explained_(explained),
      scene_(scene),
      card_(figures_of(*scene.chosen.machine)),
      chosen_([](const Subject& a, const Subject& b) {
        return a.request.variant == b.request.variant &&
               a.request.task->input == b.request.task->input;
      }),
      map_([](const MapKey& a, const MapKey& b) {
        return a.map == b.map &&
               a.explanation->request.task->input == b.explanation->request.task->input;
      }) {}

std::optional<Explainer::Subject> Explainer::subject_for(const Variant* variant,
                                                         bool has_maps) const {
  const Chosen& chosen = scene_.chosen;
  if (variant == nullptr || !chosen.task || !can_be_simulated(*variant)) return std::nullopt;
  return Subject{{chosen.task, variant, chosen.block_of(*variant), chosen.device_choice.simulation},
                 has_maps};
}

std::optional<Explainer::StoryKey> Explainer::story_key() const {
  if (!curiosity_.wants_why || !curiosity_.pixel || !explained_.is_current ||
      explained_.profile() == nullptr)
    return std::nullopt;
  const Request& request = explained_.chosen->request;
  const Task& task = *request.task;
  const cost::Point pixel = *curiosity_.pixel;
  const auto [x, y] = explained_.map ? explained_.map->output_at(pixel[0], pixel[1]) : pixel;
  return StoryKey{
      request, {std::clamp(x, 0, task.output.width - 1), std::clamp(y, 0, task.output.height - 1)}};
}

void Explainer::follow() {
  const Chosen& chosen = scene_.chosen;
  const std::optional<cost::Map> map =
      scene_.input.current->is_series() ? std::nullopt : cost::map_named(chosen.view);
  const std::optional<Subject> subject =
      curiosity_.wants_why || map ? subject_for(chosen.variant, map.has_value()) : std::nullopt;
  chosen_.want(subject);
  const SharedExplanation known =
      chosen_.failure().empty() ? chosen_.value().value_or(nullptr) : nullptr;
  explained_ = {.chosen = known,
                .is_current = known && known->request == subject->request,
                .is_refining = chosen_.is_busy(),
                .problem = chosen_.failure()};

  const Variant* baseline = chosen.variant_named(curiosity_.baseline);
  baseline_.want(curiosity_.wants_why && subject && baseline != chosen.variant
                     ? subject_for(baseline, false)
                     : std::nullopt);
  explained_.baseline = baseline_.value().value_or(nullptr);
  // Until the maps of a new subject are there, the last picture stays.
  if (!map || !known || known->maps || !chosen_.is_busy())
    map_.want(key_if(map && known && known->maps, MapKey{known, map.value_or(cost::Map{})}));
  explained_.map = map_.value();
  story_.want(story_key());
  explained_.story = story_.value().value_or(nullptr);
  disassembly_.want(key_if(curiosity_.wants_why && curiosity_.listing == ListingKind::sass &&
                               explained_.profile() != nullptr,
                           CodeKey{known}));
  explained_.disassembly = disassembly_.value().value_or(nullptr);
  answers_.want(key_if(scene_.replay.example != nullptr, scene_.replay.example));
  explained_.answers = answers_.value().value_or(std::vector<std::string>{});
}

void Explainer::advance(const Curiosity& curiosity) {
  curiosity_ = curiosity;
  follow();
  start_explanation(chosen_, refining_seconds);
  // The rest wait for a first explanation, which has the cores to itself.
  if (chosen_.is_busy() && !explained_.is_current) return;
  start_explanation(baseline_, 2);
  start_details();
}

void Explainer::start_explanation(Computed<Subject, SharedExplanation>& which, double seconds) {
  which.start([this, machine = scene_.chosen.machine, seconds](const auto& job) {
    const auto shared = [](Explanation it) {
      return std::make_shared<const Explanation>(std::move(it));
    };
    return shared(explain_in_rounds(
        *machine, job.key.request, {.card = card_, .makes_maps = job.key.has_maps}, seconds,
        job.progress, [&](const Explanation& rough) { job.publish(shared(rough)); }));
  });
}

void Explainer::start_details() {
  const Machine* machine = scene_.chosen.machine;
  map_.start_when_idle([](const auto& job) {
    const Explanation& it = *job.key.explanation;
    return paint_map(*it.maps, job.key.map, *it.request.task->input, !it.is_whole());
  });
  story_.start([machine, known = explained_.chosen](const auto& job) {
    return std::make_shared<const cost::Story>(
        story_of(*machine, job.key.request, job.key.pixel, known->work(), job.progress));
  });
  disassembly_.start([machine](const auto& job) {
    return std::make_shared<const Disassembly>(disassemble(
        job.key.explanation->profile, architecture_of(machine->card.get()), job.progress));
  });
  answers_.start([this, machine](const auto& job) {
    std::vector<std::string> answers;
    answers.reserve(job.key->comparisons.size());
    for (const Comparison& comparison : job.key->comparisons)
      answers.push_back(answer_to(*job.key, comparison, *machine, card_, job.progress));
    return answers;
  });
}

void Explainer::advance_roughly(const Curiosity& curiosity) {
  curiosity_ = curiosity;
  follow();
  if (explained_.is_current) {
    pause();
  } else {
    start_explanation(chosen_, refining_seconds);
  }
}

void Explainer::pause() {
  chosen_.pause();
  baseline_.pause();
  map_.pause();
  story_.pause();
  disassembly_.pause();
  answers_.pause();
}

bool Explainer::is_busy() const {
  return chosen_.is_busy() || baseline_.is_busy() || map_.is_busy() || story_.is_busy() ||
         disassembly_.is_busy() || answers_.is_busy();
}

}  // namespace ks
