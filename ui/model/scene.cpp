#include "ui/model/scene.hpp"

#include <algorithm>
#include <ranges>

#include "gpu/filters/filters.hpp"
#include "gpu/measure/block_search.hpp"

namespace ks {

const Variant* Scene::variant_named(std::string_view name) const {
  for (const Variant* any : variants()) {
    if (const Variant* found = tuning_named(*any, name)) return found;
  }
  return nullptr;
}

Block Scene::block_of(const Variant& any) const {
  const auto chosen = blocks.find(&any);
  return chosen == blocks.end() ? any.blocks.preferred : chosen->second;
}

double Scene::live_microseconds() const {
  std::vector<double> recent;
  for (const LiveTime& time : times | std::views::reverse | std::views::take(15)) {
    recent.push_back(time.microseconds);
    if (time.is_first_of_request) break;
  }
  return summarise(recent).median;
}

const ExtraView* Scene::extra_view() const {
  const auto& views = filter->extra_views;
  // Matches are no picture, so a split sets the input beside their first view.
  if (view == "split" && task && task->kind == OutputKind::matches) return &views.front();
  const auto found = std::ranges::find(views, view, &ExtraView::name);
  return found == views.end() ? nullptr : &*found;
}

const Difference* Scene::difference() const {
  const bool applies = view == "difference" && result && contrast.request == result->request() &&
                       contrast.against.variant == against;
  return applies ? contrast.difference.get() : nullptr;
}

const Measured& Scene::measured(Measurement kind) const {
  return kind == Measurement::race ? race : kind == Measurement::sweep ? sweep : block_race;
}

bool Scene::is_current(Measurement kind) const {
  const Measured& it = measured(kind);
  if (it.races.empty() || !task || it.task->input != input || it.cache != plan.cache) return false;
  const Race& first = it.races.front();
  const auto is_unchanged = [&](const Param& param) {
    // As text, since a threshold may be NaN.
    return param.key == first.axis ||
           value_text(it.task->settings.at(param.key)) == value_text(task->settings.at(param.key));
  };
  const auto is_as_chosen = [&](const RaceRow& row) {
    if (&it == &block_race) return tuning_named(*variant, row.variant) != nullptr;
    const Variant* raced = variant_named(row.variant);
    return !row.block || raced == nullptr || row.block == block_of(*raced);
  };
  return std::ranges::all_of(filter->params, is_unchanged) &&
         std::ranges::all_of(first.rows, is_as_chosen);
}

std::vector<std::string> view_names(const Filter& filter) {
  std::vector<std::string> names{"input", "output", "split"};
  for (const ExtraView& view : filter.extra_views) names.push_back(view.name);
  names.emplace_back("difference");
  return names;
}

const Filter* companion_of(const Filter& filter) {
  for (const Filter& other : all_filters()) {
    if (&other != &filter && other.prepare_stack && filter.prepare_stack) return &other;
  }
  return nullptr;
}

}  // namespace ks
