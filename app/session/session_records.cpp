// Setting the session up from names: a screenshot's, an example's or those of an earlier run.
#include <format>
#include <ranges>

#include "app/session/recent.hpp"
#include "app/session/session.hpp"
#include "gpu/filters/filters.hpp"

namespace ks {
namespace {

std::string joined(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += (text.empty() ? "" : "\n") + line;
  return text;
}

}  // namespace

void Session::choose_recorded_variant(const Setup& setup, std::vector<std::string>& notes) {
  const Machine& machine = *scene_.machine;
  const Variant* named = scene_.variant_named(setup.variant);
  if (named != nullptr && (named->backend == Backend::cpu || machine.card)) {
    apply(edit::ChooseVariant{named});
    const Block block = setup.block.value_or(named->blocks.preferred);
    const std::string objection = block_objection(*named, block);
    apply(edit::ChooseBlock{objection.empty() ? block : named->blocks.preferred});
    if (!objection.empty()) notes.push_back(objection + '.');
    return;
  }
  apply(edit::ChooseVariant{&scene_.filter->fastest(machine.card ? Backend::cuda : Backend::cpu)});
  if (setup.variant.empty()) return;
  notes.push_back(std::format(
      "{} runs in place of {}: {}.", scene_.variant->name, setup.variant,
      named != nullptr ? machine.why_no_card : "a user's kernel runs only when you name its file"));
}

std::vector<std::string> Session::set_up(const Record& record) {
  const std::vector<const Filter*> filters = filters_with(scene_.kernels);
  const auto filter = std::ranges::find(filters, record.setup.filter, &Filter::name);
  if (filter == filters.end()) {
    return {
        std::format("The filter {} is not here: a user's filter runs only when you name its file.",
                    record.setup.filter)};
  }
  std::vector<std::string> notes;
  apply(edit::ChooseFilter{*filter});
  scene_.settings = settings_of(**filter, record.setup.params, notes);
  choose_recorded_variant(record.setup, notes);
  scene_.plan.cache = record.cache;

  const Look& look = record.look;
  scene_.view = std::ranges::count(view_names(**filter), look.view) > 0 ? look.view : "output";
  const Variant* against = scene_.variant_named(look.against);
  scene_.against = against != nullptr ? against : &(*filter)->reference();
  scene_.shows_companion = look.shows_companion;
  scene_.wanted_look = std::make_shared<const Look>(look);
  scene_.race = scene_.block_race = scene_.sweep = {};
  scene_.recording.reset();
  scene_.example = nullptr;
  replan();
  return notes;
}

void Session::restore(const Screenshot& screenshot) {
  const Record& record = screenshot.record;
  const std::string name = screenshot.path.filename();
  const std::string warning = hash_warning(screenshot, *scene_.input);
  std::vector<std::string> notes = set_up(record);
  if (!warning.empty()) notes.insert(notes.begin(), warning);
  if (!record.input.reading.truth.empty() && scene_.reading.truth.empty())
    notes.push_back("Its labels, " + record.input.reading.truth + ", are not beside it.");
  if (!notes.empty()) notify(joined(notes), !warning.empty());

  if (!record.races.empty())
    scene_.recording = std::make_shared<const Recording>(name, record.races);
  if (!record.live_microseconds) return;
  scene_.recorded_run = std::format(
      "Recorded in {}, {}: {} took {} live{}.", name,
      record.card.empty() ? "with no card" : "on " + record.card, screenshot.recorded_variant,
      time_text(*record.live_microseconds), record.verdict.empty() ? "" : " and " + record.verdict);
}

void Session::apply(const edit::OpenExample& open) {
  scene_.example = nullptr;
  if (const Example* example = open.example)
    inputs_.load(example->record.input.files, {}, 0, [this, example] { start_example(*example); });
}

void Session::start_example(const Example& example) {
  Record record = example.record;
  // With no card its variant cannot run, so there is no difference to look at.
  if (!scene_.machine->card) record.look.view = "output";
  set_up(record);
  scene_.example = &example;
  scene_.notice.reset();
  if (!scene_.machine->card) {
    open_recording("recording:" + record.setup.filter);
    return;
  }
  for (const Variant& variant : scene_.filter->variants) {
    scene_.plan.left_out.erase(&variant);
    if (std::ranges::count(example.rivals, variant.name) == 0)
      scene_.plan.left_out.insert(&variant);
  }
  wanted_race_.emplace();
}

std::map<std::string, NamedValues> Session::changed_values() const {
  std::map<std::string, NamedValues> changed;
  for (const Filter& filter : all_filters()) {
    const Settings defaults(filter.params);
    const auto other = settings_of_others_.find(&filter);
    NamedValues& values = changed[filter.name] =
        named_values(filter, &filter == scene_.filter             ? scene_.settings
                             : other != settings_of_others_.end() ? other->second
                                                                  : defaults);
    std::erase_if(values, [&](const auto& it) { return it.second == defaults.at(it.first); });
  }
  return changed;
}

void Session::recall(const std::map<std::string, NamedValues>& values, bool is_set_up) {
  std::vector<std::string> notes;
  for (const Filter& filter : all_filters()) {
    if (const auto kept = values.find(filter.name); kept != values.end())
      settings_of_others_[&filter] = settings_of(filter, kept->second, notes);
  }
  if (!notes.empty()) notify(joined(notes), true);
  if (is_set_up || !settings_of_others_.contains(scene_.filter)) return;
  scene_.settings = settings_of_others_[scene_.filter];
  replan();
}

void Session::recall(const std::vector<RecentInput>& recent) {
  const std::vector<RecentInput> newer = std::exchange(scene_.recent, recent);
  for (const RecentInput& it : newer | std::views::reverse) add_recent(scene_.recent, it);
}

}  // namespace ks
