#pragma once

#include <functional>
#include <string>
#include <string_view>

// What stands in for the host's headers, which NVRTC does not have.

namespace ks {

using NameTest = std::function<bool(std::string_view)>;

// The usual types and constants that a program `borrows`, using them without declaring them, and
// the parts of namespace std that it `uses`.
std::string supplies_for(const NameTest& borrows, const NameTest& uses);

// The lines to compile in place of an #include of "NAME" or <NAME> that is none of the program's
// own files. Nothing for a header that is missing or only for the host.
std::string toolkit_include(std::string_view name, const NameTest& uses);

// Whether it is one of C's or C++'s own, or one of CUDA's that declares nothing new for a kernel.
bool is_usual_header(std::string_view name);

}  // namespace ks
