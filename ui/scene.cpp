#include "ui/scene.hpp"

#include <algorithm>

namespace ks {

const ExtraView* Scene::extra_view() const {
  const auto& views = filter->extra_views;
  // Matches are no picture, so a split sets the input beside their first view.
  if (view == "split" && task && task->kind == OutputKind::matches) return &views.front();
  const auto found = std::ranges::find(views, view, &ExtraView::name);
  return found == views.end() ? nullptr : &*found;
}

std::vector<std::string> view_names(const Filter& filter) {
  std::vector<std::string> names{"input", "output", "split"};
  for (const ExtraView& view : filter.extra_views) names.push_back(view.name);
  return names;
}

}  // namespace ks
