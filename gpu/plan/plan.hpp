#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/core/staging.hpp"

// The arrays and launches of one run of a user's file, in either contract. Sizes and values are
// expressions, and a line is 0 for what contract 1 implies.

namespace ks {

struct PlannedArray {
  using Role = NamedArray::Role;

  Role role = Role::scratch;
  std::string name;
  int line = 0;
  std::optional<SampleType> type;  // empty for the image's own
  std::vector<std::string> sides;  // none for the job's own array, as it is
  bool is_unit = false;            // white is 1

  // At most one of these says what it starts as.
  std::optional<double> fill;
  std::string fill_expression;
  std::string list;
  std::string copy_of;
};

struct PlannedConstant {
  int line = 0;
  std::string symbol;
  std::string list;
};

struct Argument {
  enum class Kind : u8 { number, array, texture, null, braces };

  Kind kind = Kind::number;
  std::string text;         // the expression, or the array's name
  std::size_t members = 0;  // of braces, which follow it, each with its own members
};

struct PlannedLaunch {
  int line = 0;
  std::string kernel;
  // The sides are lists of up to three expressions.
  std::string grid;
  bool covers = false;     // so `grid` counts threads rather than blocks
  std::string per_thread;  // how many of those a thread stands for; empty for 1
  std::string block;       // empty for the adjustable one
  std::string shared_bytes;
  std::vector<Argument> arguments;  // depth first
  std::size_t argument_count = 0;   // without the members of structs
};

struct Plan {
  std::vector<PlannedArray> arrays;  // the inputs come first
  std::vector<PlannedConstant> constants;
  std::vector<PlannedLaunch> launches;

  // Null if there is none.
  [[nodiscard]] const PlannedArray* first(PlannedArray::Role role) const;
  [[nodiscard]] const PlannedArray* named(std::string_view name) const;
};

}  // namespace ks
