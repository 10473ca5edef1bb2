#pragma once

#include <optional>

#include "gpu/core/block.hpp"
#include "gpu/core/leniency.hpp"
#include "gpu/core/param.hpp"
#include "gpu/plan/filter_contract.hpp"
#include "gpu/plan/plan.hpp"
#include "gpu/source/preprocessed.hpp"
#include "gpu/source/source_text.hpp"

// What the `#pragma kernelscope` lines of a user's file say. docs/contract.md describes them.

namespace ks {

constexpr int newest_contract = 2;

struct Tuning {
  std::string name;
  std::vector<int> values;  // the first is the one in use
};

// A value for each tuning constant, in order.
using Constants = std::vector<int>;

struct Declaration {
  SourceFile file;  // that has the lines
  CompilerFlags flags;
  int contract = 1;
  std::string filter;
  const FilterContract* row = &new_filter_contract();
  int filter_line = 0;
  bool is_new_filter = false;
  std::vector<Param> params;  // of a new filter

  std::vector<SampleType> types;
  BlockRule blocks;
  std::vector<std::string> requirements;
  bool writes_padding = false;
  std::vector<Tuning> tunings;
  Plan plan;
  Words words;  // all that its lines mention

  // Contract 1's shorthand for a plan. The lists of expressions are empty unless stated.
  std::string outputs_per_thread;
  std::string grid;
  std::string shared_bytes;
  std::optional<double> fill;
  bool takes_texture = false;

  // Contract 2's.
  Leniency leniency;
  std::string shared_opt_in;  // an expression; empty where kernelscope opts in itself
  std::string reference;      // a path, as it is written
  int reference_line = 0;

  [[nodiscard]] bool is_described() const { return contract > 1; }
  // Whether its input is RGB, in any layout.
  [[nodiscard]] bool takes_colour() const;
  [[nodiscard]] bool takes_series() const { return row->takes_series; }
  // Every combination, starting with the one in use.
  [[nodiscard]] std::vector<Constants> all_constants() const;
};

// Throws CompileError.
Declaration parse_declaration(const SourceFile& file, const CompilerFlags& flags = {});

bool is_declaration(const Directive& directive);
// The contract that the file states, 0 if it has no declarations at all.
int contract_of(const SourceFile& file);
// Throws Refusal unless the word is a name as in C.
std::string identifier(std::string_view word, std::string_view what);

// Turns what `work` throws into a CompileError at that line.
template <class Work>
void blaming_line(const SourceFile& file, int line, Work work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    throw CompileError({diagnostic_at(file, line, error.what())});
  }
}

}  // namespace ks
