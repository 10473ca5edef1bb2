#include "app/session/session.hpp"

#include <algorithm>
#include <iostream>
#include <utility>

#include "app/sources/sample_axes.hpp"
#include "app/stored/race_files.hpp"
#include "gpu/filters/filters.hpp"

namespace ks {

Session::Session(const Choices& choices)
    : scene_{.machine = &choices.machine,
             .filter = choices.filter,
             .settings = choices.settings,
             .variant = &choices.variant(),
             .blocks = {{&choices.variant(), choices.block_for(choices.variant())}},
             .against = &choices.filter->reference()},
      background_(choices.machine.card ? find_card(choices.machine.card->index()) : Machine{}),
      live_(choices.machine),
      inputs_(scene_, {[this] { take_new_input(); }, std::bind_front(&Session::restore, this),
                       std::bind_front(&Session::notify, this)}),
      mapper_(scene_, background_, notify_of_failure()),
      measurer_(scene_, {[this](const Reference& reference) { reference_ = reference; },
                         [this](const Entry& best) {
                           apply(edit::ChooseVariant{best.variant});
                           apply(edit::ChooseBlock{best.block});
                         },
                         std::bind_front(&Session::notify, this)}),
      kernels_(scene_, *choices.shelf,
               {std::bind_front(&Session::take_new_version, this),
                std::bind_front(&Session::notify, this)}) {
  if (scene_.variant->user != nullptr) wanted_race_ = edit::Measure{.is_quick = true};
  const std::optional<Screenshot>& screenshot = choices.screenshot;
  Opened opened = open_at(choices.source, screenshot ? screenshot->record.input.slice : 0);
  // A command line that cannot work is an error.
  plan_task(*choices.filter, opened.input, choices.settings);
  inputs_.show(std::move(opened));
  if (screenshot && choices.lacks_input) inputs_.ask_for_input_of(*screenshot);
  if (screenshot && !choices.lacks_input) restore(*screenshot);
  if (choices.recording.empty()) return;
  if (const std::string& filter = choices.recording.front().conditions.filter;
      filter != scene_.filter->name)
    throw UsageError(choices.recording_name + " is a race of " + filter + ", not of " +
                     scene_.filter->name);
  scene_.recording = std::make_shared<const Recording>(choices.recording_name,
                                                       std::vector<Races>{choices.recording});
}

void Session::notify(std::string text, bool is_error) {
  std::cerr << "kernelscope: " << text << '\n';
  scene_.notice = Notice{std::move(text), is_error};
}

Worker::OnFailure Session::notify_of_failure() {
  return [this](const std::string& message) { notify(message, true); };
}

void Session::apply(edit::Open open) {
  try {
    if (const std::string name = take_races_name(open.inputs); !name.empty()) open_recording(name);
  } catch (const std::runtime_error& error) {
    notify(error.what(), true);
  }
  for (const std::string& path : take_kernel_names(open.inputs)) kernels_.add(path);
  if (!open.inputs.empty()) inputs_.apply(open);
}

// A kernel's file is not taken for one here: it runs only when the user names it.
void Session::apply(edit::OpenRecent open) {
  RecentInput& recent = open.recent;
  if (std::vector names{recent.inputs.front()}; !take_races_name(names).empty()) {
    apply(edit::Open{{recent.inputs.front()}});
  } else {
    inputs_.load(std::move(recent.inputs), std::move(recent.reading));
  }
}

void Session::open_recording(const std::string& name) {
  Races races = load_races(name);
  apply(edit::ChooseFilter{&filter_named(races.front().conditions.filter)});
  scene_.recording = std::make_shared<const Recording>(name, std::vector<Races>{std::move(races)});
}

void Session::take_new_input() {
  scene_.result.reset();
  scene_.derived = {};
  scene_.contrast = {};
  scene_.companion = {};
  if (scene_.input->is_series() && !scene_.filter->takes_series)
    use_filter(filter_named("minconv"));
  replan();
}

void Session::apply(const edit::ChooseFilter& choice) {
  if (choice.filter == scene_.filter) return;
  use_filter(*choice.filter);
  if (scene_.input->is_series() && !scene_.filter->takes_series) {
    inputs_.return_to_image();
  } else {
    replan();
  }
}

const Variant& Session::usual_variant(const Filter& filter) const {
  return filter.fastest(scene_.machine->card ? scene_.variant->backend : Backend::cpu);
}

void Session::use_filter(const Filter& filter) {
  settings_of_others_[scene_.filter] = scene_.settings;
  scene_.settings = settings_of_others_.try_emplace(&filter, filter.params).first->second;
  scene_.filter = &filter;
  scene_.variant = &usual_variant(filter);
  scene_.against = &filter.reference();
  if (std::ranges::count(view_names(filter), scene_.view) == 0) scene_.view = "output";
  scene_.result.reset();
  scene_.derived = {};
  scene_.contrast = {};
  scene_.companion = {};
  scene_.levels.reset();
  scene_.race = scene_.block_race = scene_.sweep = {};
  scene_.recording.reset();
  scene_.recorded_run.clear();
  scene_.example = nullptr;
  scene_.times.clear();
  levels_wanted_ = {};
}

void Session::apply(const edit::SetValue& change) {
  if (scene_.settings.at(change.key) == change.value) return;
  scene_.settings.set(change.key, change.value);
  replan();
}

void Session::apply(edit::ResetFilter /*reset*/) {
  scene_.settings = Settings(scene_.filter->params);
  for (const Variant* variant : scene_.variants()) scene_.blocks.erase(variant);
  replan();
}

void Session::apply(edit::ResetEverything /*reset*/) {
  settings_of_others_.clear();
  scene_.blocks.clear();
  scene_.plan = {};
  apply(edit::ResetFilter{});
}

void Session::apply(const edit::ChooseVariant& choice) {
  if (choice.variant->user != nullptr) kernels_.choose(choice.variant);
  if (std::exchange(scene_.variant, choice.variant) != choice.variant) restart();
}

void Session::apply(const edit::ChooseBlock& choice) {
  if (choice.block == scene_.block()) return;
  scene_.blocks[scene_.variant] = choice.block;
  restart();
}

void Session::apply(const edit::Measure& what) {
  if (scene_.measuring) {
    measurer_.stop();
  } else if (scene_.task) {
    scene_.is_playing = false;
    wanted_race_.reset();
    measurer_.ask(what);
  }
}

ExportJob Session::export_job(const edit::Export& to) const {
  return {inputs_.opened().source(),
          scene_.filter,
          scene_.settings,
          scene_.variant,
          scene_.block(),
          to.output,
          to.picture};
}

void Session::apply(const edit::Export& to) {
  if (exporter_.is_busy()) {
    notify("Another export is under way: wait for it, or stop it.", true);
    return;
  }
  measurer_.stop();
  exporter_.submit(
      [this, job = export_job(to)](Progress& progress, const Worker::Post& post) mutable {
        job.scores_truth = false;
        std::string text = "saved " + std::filesystem::absolute(job.output).string();
        for (const std::string& note : run_export(job, background_, progress).notes)
          text += '\n' + note;
        post([this, text] { notify(text, false); });
      },
      notify_of_failure());
}

void Session::apply(edit::StopExport /*stop*/) {
  exporter_.cancel();
  notify("The export was stopped.", false);
}

void Session::replan() {
  measurer_.stop();
  checker_.cancel();
  comparer_.cancel();
  referencing_.reset();
  scene_.axes =
      axes_for({scene_.filter, scene_.input, scene_.settings}, inputs_.opened().source()->inputs());
  try {
    scene_.task = plan_task(*scene_.filter, scene_.input, scene_.settings);
  } catch (const Refusal& refusal) {
    scene_.task.reset();
    scene_.problem = refusal.what();
  }
  restart();
}

void Session::restart() {
  if (scene_.task) scene_.problem = objection_to(scene_.request());
  if (!scene_.problem.empty()) runner_.cancel();
  submitted_ = {};
  if (!checker_.is_busy()) referencing_.reset();  // one that failed is tried again
}

}  // namespace ks
