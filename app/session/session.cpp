#include "app/session/session.hpp"

#include <algorithm>
#include <iostream>
#include <utility>

#include "gpu/filters/filters.hpp"

namespace ks {

Session::Session(const Choices& choices, SourceOptions source_options)
    : scene_{.machine = &choices.machine,
             .filter = choices.filter,
             .settings = choices.settings,
             .variant = &choices.variant(),
             .block = choices.block_for(choices.variant())},
      source_options_(std::move(source_options)),
      live_(choices.machine) {
  const SharedInput input = choices.source->load();
  plan_task(*choices.filter, input,
            choices.settings);  // a command line that cannot work is an error
  show(choices.source, input);
}

void Session::notify(std::string text, bool is_error) {
  std::cerr << "kernelscope: " << text << '\n';
  scene_.notice = Notice{std::move(text), is_error};
}

Worker::OnFailure Session::notify_of_failure() {
  return [this](const std::string& message) { notify(message, true); };
}

void Session::apply(const edit::Open& open) {
  SourceOptions options = source_options_;
  if (!open.column.empty()) options.columns = {open.column};
  loader_.submit(
      [this, open, options, partner = lone_series_](Progress& progress,
                                                    const Worker::Post& post) mutable {
        auto source = std::make_shared<const Source>(open.inputs, options);
        const bool is_lone = source->is_one_series();
        if (is_lone) {
          // It is a, and stands in for b too, until the next series is opened.
          const edit::Open& first = partner ? *partner : open;
          if (!first.column.empty() || !open.column.empty())
            options.columns = {first.column, open.column};
          source =
              std::make_shared<const Source>(std::vector{first.inputs[0], open.inputs[0]}, options);
        }
        const SharedInput input = source->load();
        progress.check();
        post([=, this] {
          scene_.notice.reset();
          if (!input->is_series()) scene_.slice = 0;
          lone_series_ = is_lone && !partner ? std::optional(open) : std::nullopt;
          if (lone_series_)
            notify("That series is both a and b until you open a second one.", false);
          show(source, input);
        });
      },
      notify_of_failure());
}

void Session::apply(const edit::GoToSlice& go) {
  const int slice = std::clamp(go.slice, 0, scene_.slice_count - 1);
  if (std::exchange(scene_.slice, slice) == slice) return;
  loader_.submit(
      [this, slice, source = source_](Progress&, const Worker::Post& post) {
        post([this, source, input = source->load(slice)] {
          if (source == source_) show(source, input);
        });
      },
      notify_of_failure());
}

void Session::show(std::shared_ptr<const Source> source, SharedInput input) {
  if (!input->is_series()) last_image_ = {source, input};
  source_ = std::move(source);
  scene_.slice_count = source_->slice_count();
  scene_.input = std::move(input);
  scene_.result.reset();
  scene_.derived = {};
  if (scene_.input->is_series() && !scene_.filter->takes_series)
    use_filter(filter_named("minconv"));
  replan();
}

void Session::apply(const edit::ChooseFilter& choice) {
  if (choice.filter == scene_.filter) return;
  use_filter(*choice.filter);
  if (scene_.input->is_series() && !scene_.filter->takes_series) {
    if (!last_image_.first) {
      last_image_.first = std::make_shared<const Source>(scene_.filter->example);
      last_image_.second = last_image_.first->load();
    }
    show(last_image_.first, last_image_.second);
  } else {
    replan();
  }
}

void Session::use_filter(const Filter& filter) {
  settings_of_others_[scene_.filter] = scene_.settings;
  scene_.settings = settings_of_others_.try_emplace(&filter, filter.params).first->second;
  scene_.filter = &filter;
  scene_.variant = &filter.fastest(scene_.variant->backend);
  scene_.block = scene_.variant->blocks.preferred;
  if (std::ranges::count(view_names(filter), scene_.view) == 0) scene_.view = "output";
  scene_.result.reset();
  scene_.derived = {};
  scene_.levels.reset();
  scene_.race.reset();
  scene_.times.clear();
  levels_wanted_ = {};
}

void Session::apply(const edit::SetValue& change) {
  if (scene_.settings.at(change.key) == change.value) return;
  scene_.settings.set(change.key, change.value);
  replan();
}

void Session::apply(const edit::ChooseVariant& choice) {
  if (choice.variant == scene_.variant) return;
  scene_.variant = choice.variant;
  scene_.block = choice.variant->blocks.preferred;
  restart();
}

void Session::apply(const edit::ChooseBlock& choice) {
  scene_.block = choice.block;
  restart();
}

void Session::apply(edit::ToggleRace /*toggle*/) {
  if (race_state_ != RaceState::idle) {
    restart();
  } else if (scene_.task) {
    race_state_ = RaceState::wanted;
  }
}

void Session::replan() {
  checker_.cancel();
  referencing_.reset();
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
  if (race_state_ == RaceState::running || !scene_.problem.empty()) runner_.cancel();
  race_state_ = RaceState::idle;
  submitted_ = {};
  if (!checker_.is_busy()) referencing_.reset();  // one that failed is tried again
}

}  // namespace ks
