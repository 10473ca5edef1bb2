#pragma once

#include "gpu/plan/declaration.hpp"
#include "gpu/source/expression.hpp"

// What a user's kernel is given: the names in its prelude and its expressions.

namespace ks {

// All that the prelude, the expressions and Params depend on, in one launch.
struct KernelCase {
  Layout input;
  int second_length = 0;  // of the series b
  Layout output;
  Settings settings;
  bool dilates = false;  // in this pass of erode
  Block block;
  Constants constants;
  int multiprocessors = 1;
};

// A small case with the default settings and the first of everything, for compiling alone.
KernelCase plain_case(const Declaration& declaration);

// With a one-dimensional block made into one row.
Block threads_of(const Declaration& declaration, Block block);

Names names_for(const Declaration& declaration, const KernelCase& it);
bool is_name_in_contract(std::string_view name);

// The parameter's default where the settings are those of a filter that lacks it.
double value_in(const Settings& settings, const Param& param);

// The macros that a described program is given if it uses them, by name.
std::map<std::string, std::string> macros_for(const Declaration& declaration, const KernelCase& it);

// What is compiled before a file of contract 1. It leaves the block out unless `names_block`, so
// that one compilation serves every shape.
std::string prelude_for(const Declaration& declaration, const KernelCase& it, bool names_block);
// What is compiled after it, to turn a wrong signature into an error.
std::string epilogue_for(const Declaration& declaration);

}  // namespace ks
