#pragma once

#include <string>
#include <vector>

#include "gpu/core/sample_type.hpp"

// CUDA C++ told apart just far enough to colour it.
namespace ks {

enum class Syntax : u8 { plain, comment, keyword, cuda, literal, directive };

struct CodeLine {
  std::string text;            // with spaces for tabs
  std::vector<Syntax> syntax;  // of each byte
};

std::vector<CodeLine> coloured_lines(std::string_view source);

}  // namespace ks
