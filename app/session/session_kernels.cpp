// What a user's kernel changes in the session when it comes, is saved or goes.

#include "app/session/session.hpp"
#include "gpu/filters/filters.hpp"

namespace ks {

void Session::apply(const edit::NewKernel& kernel) {
  try {
    write_starting_kernel(kernel.filter, kernel.path);
    notify("Wrote " + std::filesystem::absolute(kernel.path).string() +
               ". Open it in an editor: it runs here each time you save.",
           false);
    kernels_.add(kernel.path);
  } catch (const std::runtime_error& error) {
    notify(error.what(), true);
  }
}

void Session::apply(const edit::RemoveKernel& kernel) {
  measurer_.stop();
  kernels_.remove(kernel.path);
  follow_kernels();
}

void Session::take_new_version(const KernelFile& file) {
  measurer_.stop();
  switch_filter_keeping_values(*file.filter);
  follow_kernels();
  if (file.filter->takes_series && !scene_.input->is_series() && file.saves == 1)
    inputs_.apply(edit::Open{file.filter->example});
  if (!scene_.machine->card) return;
  apply(edit::ChooseVariant{file.versions.back()});
  wanted_race_ = edit::Measure{.is_quick = true};
}

// Saving the file that defines a filter makes another Filter of the same name.
void Session::switch_filter_keeping_values(const Filter& filter) {
  if (&filter != scene_.filter && filter.name == scene_.filter->name) {
    Settings settings(filter.params);
    for (const Param& param : filter.params) {
      const auto old = std::ranges::find(scene_.filter->params, param.key, &Param::key);
      if (old == scene_.filter->params.end() || old->kind != param.kind ||
          old->initial != param.initial)
        continue;
      settings.set(param.key,
                   {std::clamp(scene_.settings.number(param.key), param.min, param.max)});
    }
    settings_of_others_[&filter] = settings;
  }
  apply(edit::ChooseFilter{&filter});
}

// Lets go of a filter or a variant that is no longer among the users'.
void Session::follow_kernels() {
  const std::vector<const Filter*> filters = filters_with(scene_.kernels);
  const auto namesake = std::ranges::find(filters, scene_.filter->name, &Filter::name);
  switch_filter_keeping_values(namesake != filters.end() ? **namesake : filter_named("sobel"));

  const std::vector<const Variant*> variants = scene_.variants();
  if (std::ranges::count(variants, scene_.against) == 0)
    scene_.against = &scene_.filter->reference();
  if (std::ranges::count(variants, scene_.variant) == 0)
    apply(edit::ChooseVariant{&usual_variant(*scene_.filter)});
}

// Once its picture and its verdict are there.
void Session::start_wanted_race() {
  if (!wanted_race_ || inputs_.is_busy()) return;
  const bool is_ready = scene_.result_is_current() && scene_.verdict;
  if (is_ready) measurer_.ask(*wanted_race_);
  if (is_ready || !scene_.problem.empty()) wanted_race_.reset();
}

}  // namespace ks
