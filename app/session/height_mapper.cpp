#include "app/session/height_mapper.hpp"

#include <algorithm>
#include <utility>

#include "app/export/height_picture.hpp"

namespace ks {

HeightMapper::SharedMap HeightMapper::map(const Wanted& wanted, const Opened& opened,
                                          Progress& progress,
                                          const std::function<void(SharedMap)>& on_part) {
  if (!surfaces_ || loaded_.source != wanted.source || loaded_.backend != wanted.backend) {
    surfaces_.reset();
    surfaces_.emplace(machine_, wanted.backend, wanted.source, *opened.input,
                      stack_budget(machine_, wanted.backend));
    loaded_ = wanted;
  }
  const auto map_of = [&](StackSurfaces::Found found) {
    constexpr int largest_picture = 2048;
    const SharedImage rows = share(std::move(found.rows));
    HeightMap map{.filter = wanted.filter,
                  .settings = wanted.settings,
                  .rows = rows,
                  .statistics = surface_statistics(*rows),
                  .problems = std::move(found.problems),
                  .variant = wanted.filter->fastest(wanted.backend).name,
                  .microseconds = found.microseconds};
    map.picture = share(height_picture(
        *rows, map.statistics,
        {std::min(rows->width(), largest_picture), std::min(rows->height(), largest_picture)}));
    if (opened.truth && opened.truth->height() == rows->height() &&
        opened.truth->width() == rows->width())
      map.errors = surface_errors(*rows, *opened.truth, opened.input->grey->height());
    return std::make_shared<const HeightMap>(std::move(map));
  };
  return map_of(
      surfaces_->find(*wanted.filter, wanted.settings, progress,
                      [&](StackSurfaces::Found found) { on_part(map_of(std::move(found))); }));
}

}  // namespace ks
