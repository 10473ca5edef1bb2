#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "gpu/core/job.hpp"

// What users' kernels need to know of each filter: one row each, and nothing else goes by its name.

namespace ks {

struct Declaration;
struct KernelCase;

// A member of the struct Params.
struct ParamsField {
  std::string name;
  std::variant<bool, int, float> value;
  std::string key = name;  // of the parameter that it stands for
};

// Binds the user's kernel, as it is compiled for a case, to an input and an output.
using BindPass = std::function<Launch(const KernelCase&, const View& in, const View& out)>;

struct FilterContract {
  std::string filter;  // empty in the row that all new filters share
  std::vector<ParamsField> (*fields)(const Declaration&, const KernelCase&) = nullptr;
  std::string output_argument = "Sample* out";
  // The first is the type of a sample input whose name states none.
  std::vector<SampleType> types{SampleType::u8, SampleType::u16, SampleType::f32};
  BlockRule blocks = cuda_blocks({32, 8});
  bool takes_series = false;  // two of them, in place of an image and Params
  bool allows_texture = true;
  bool can_be_described = true;  // in contract 2

  // The rest is optional.
  // What the prelude defines for this filter alone.
  std::string (*definitions)(const KernelCase&) = nullptr;
  // Turns a plain case into the other form in which the kernel is compiled.
  void (*other_form)(KernelCase&) = nullptr;
  // The whole filter, where the user's kernel is only a pass of it.
  Launch (*compose)(const Job&, const KernelCase&, const BindPass&) = nullptr;
  // Whether the kernels that `compose` adds write to the padding of the output's rows.
  bool (*writes_padding)(const Settings&) = nullptr;
  // The KEY=VALUE under which the kernel is given colour pixels.
  std::string colour_setting;
  // The KEY=VALUE under which DILATE is 1 for a description, whose launches are the whole filter.
  std::string dilating_setting;
};

// Null for a filter that no kernel can be written for.
const FilterContract* contract_for(std::string_view filter);
const FilterContract& new_filter_contract();

// The filters that a kernel can be written for.
std::vector<std::string> contract_filters();

}  // namespace ks
