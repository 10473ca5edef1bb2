#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/core/sample_type.hpp"

// The integer expressions with which a user's kernel states its grid and its needs: C's
// + - * / % < <= > >= == != ! && ||, brackets, and the functions min, max and ceil_div.

namespace ks {

// `sizeof(X)` is looked up as one name.
using Names = std::map<std::string, i64, std::less<>>;

// The values of a list such as "a + 1, min(a, b)". Throws Refusal.
std::vector<i64> evaluate(std::string_view expressions, const Names& names);

// The length of the list. Throws Refusal only for what is wrong whatever the names' values.
std::size_t count_expressions(std::string_view expressions, const Names& names);

}  // namespace ks
