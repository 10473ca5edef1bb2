#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ui/model/source_options.hpp"

// What the numbers in files' names say of their order.
namespace ks {

// A name in lower case and without its numbers, which numbered slices share.
std::string letters_of(std::string_view name);

// The names' indices in natural order. Unless the files are to be taken as stored, numbers may be
// positions: z0.25 comes before z0.5, and a dash that only some of them have is a minus sign.
std::vector<std::size_t> order_of_names(const std::vector<std::string>& names,
                                        const Selection& selection);

}  // namespace ks
