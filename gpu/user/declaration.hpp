#pragma once

#include <optional>

#include "gpu/core/block.hpp"
#include "gpu/core/param.hpp"
#include "gpu/user/filter_contract.hpp"
#include "gpu/user/source_text.hpp"

// What the `#pragma kernelscope` lines of a user's file say. docs/contract.md describes them.

namespace ks {

constexpr int newest_contract = 1;

struct Tuning {
  std::string name;
  std::vector<int> values;  // the first is the one in use
};

// A value for each tuning constant, in order.
using Constants = std::vector<int>;

struct Declaration {
  std::string filter;
  const FilterContract* row = &new_filter_contract();
  int filter_line = 0;
  bool is_new_filter = false;
  std::vector<Param> params;  // of a new filter

  std::vector<SampleType> types;
  BlockRule blocks;
  // Lists of expressions, each empty unless stated.
  std::string outputs_per_thread;
  std::string grid;
  std::string shared_bytes;
  std::vector<std::string> requirements;

  std::optional<double> fill;
  bool takes_texture = false;
  bool writes_padding = false;
  std::vector<Tuning> tunings;

  [[nodiscard]] bool takes_series() const { return row->takes_series; }
  // Every combination, starting with the one in use.
  [[nodiscard]] std::vector<Constants> all_constants() const;
};

// Throws CompileError.
Declaration parse_declaration(const SourceFile& file);

bool is_declaration(const Directive& directive);

}  // namespace ks
