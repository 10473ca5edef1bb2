#include "app/session/recent.hpp"

#include <algorithm>

#include "app/sources/samples.hpp"

namespace ks {

void add_recent(std::vector<RecentInput>& recent, RecentInput newest) {
  constexpr std::size_t most_entries = 12;
  constexpr std::size_t most_files = 2000;
  if (std::ranges::all_of(newest.inputs, is_sample_name) || newest.inputs.size() > most_files)
    return;
  const auto make_absolute = [](std::string& name) {
    if (name.empty() || is_sample_name(name)) return;
    std::error_code no_folder;
    const Path path = std::filesystem::absolute(name, no_folder).lexically_normal();
    if (!no_folder) name = path.has_filename() ? path : path.parent_path();
  };
  std::ranges::for_each(newest.inputs, make_absolute);
  make_absolute(newest.reading.truth);
  std::erase_if(recent, [&](const RecentInput& it) { return it.inputs == newest.inputs; });
  recent.insert(recent.begin(), std::move(newest));
  if (recent.size() > most_entries) recent.resize(most_entries);
}

}  // namespace ks
