#pragma once

#include "ui/model/source_options.hpp"

namespace ks {

// Puts it first, with absolute paths, unless it is only samples or very many files.
void add_recent(std::vector<RecentInput>& recent, RecentInput newest);

}  // namespace ks
