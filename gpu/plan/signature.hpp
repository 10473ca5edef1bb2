#pragma once

#include <functional>

#include "gpu/plan/plan.hpp"
#include "gpu/source/expression.hpp"

// The types of a kernel's parameters, as the compiler tells them, and the arguments that fit them.

namespace ks {

// A parameter, or a member of one. signature.cuh writes these.
struct ParameterType {
  // NOLINTNEXTLINE(performance-enum-size): the table has whole words
  enum class Kind : u32 { unknown, boolean, natural, integer, real, pointer, structure };

  Kind kind = Kind::unknown;
  u32 offset = 0;  // within its parameter
  u32 bytes = 0;
  u32 members = 0;  // that follow it, as the argument's do
  // Of what a pointer points to. A uchar3 has 3 bytes, and natural samples of 1.
  u32 is_constant = 0;
  Kind pointee_kind = Kind::unknown;
  u32 pointee_sample_bytes = 0;
  u32 pointee_bytes = 0;
};

struct Signature {
  std::string symbol;  // mangled
  std::size_t parameters = 0;
  std::vector<ParameterType> slots;  // depth first
};

// The compiler's messages about the code below name this file, and as its line the place of the
// launch or the constant among all of them, from 1.
constexpr std::string_view slots_file = "kernelscope-slots";

// What follows the user's text, to have the types of the launches' and constants' written down.
std::string slots_epilogue(const Plan& plan);
// For the launch or the constant at that place, from 1.
Signature signature_in(std::string_view ptx, std::size_t place);

// Both throw Refusal, saying what does not fit.
void check_arguments(const PlannedLaunch& launch, const Signature& signature);
void check_constant(const PlannedConstant& constant, const Signature& signature);

// A value for each of a kernel's parameters, as Device::launch takes them.
class PackedArguments {
 public:
  // `handle_of` gives the address or the texture for an argument that names an array. Throws
  // Refusal for a number that its parameter cannot hold.
  PackedArguments(const PlannedLaunch& launch, const Signature& signature, const Names& names,
                  const std::function<u64(const Argument&)>& handle_of);
  PackedArguments(const PackedArguments&) = delete;
  PackedArguments& operator=(const PackedArguments&) = delete;

  [[nodiscard]] void** pointers() { return pointers_.data(); }

 private:
  std::vector<std::vector<std::byte>> values_;
  std::vector<void*> pointers_;
};

// The bytes of a variable that starts with these values. Zeros follow them.
std::vector<std::byte> packed_constant(const std::vector<Number>& values,
                                       const ParameterType& variable);

}  // namespace ks
