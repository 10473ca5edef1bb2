#pragma once

#include <string_view>

namespace ks::test {

// Reads the bytes with the parser that a folder of seeds is named after. Returns false if they are
// refused with a message; any other way of failing is a fault.
bool parses(std::string_view parser, std::string_view bytes);

}  // namespace ks::test
