#include "gpu/sim/machine_code.hpp"

#include <elf.h>

#include <cstring>

namespace ks::sim {
namespace {

// A cubin is an ELF file, with a section of code for each kernel.
class Cubin {
 public:
  explicit Cubin(std::span<const char> bytes) : bytes_(bytes), header_(record<Elf64_Ehdr>(0)) {}

  template <class Record>
  [[nodiscard]] Record record(u64 offset) const {
    if (offset + sizeof(Record) > bytes_.size()) throw std::logic_error("a cubin ends too soon");
    Record value{};
    std::memcpy(&value, &bytes_[offset], sizeof value);
    return value;
  }

  [[nodiscard]] std::optional<Elf64_Shdr> section_named(std::string_view name) const {
    const u64 names = section(header_.e_shstrndx).sh_offset;
    for (u64 i = 0; i < header_.e_shnum; ++i) {
      if (&bytes_[names + section(i).sh_name] == name) return section(i);
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Elf64_Shdr section(u64 index) const {
    return record<Elf64_Shdr>(header_.e_shoff + index * header_.e_shentsize);
  }

  std::span<const char> bytes_;
  Elf64_Ehdr header_;
};

// The records of .nv.info are a format, an attribute, and two bytes that in the longest format
// count the bytes which follow. Those that concern a function start with its symbol.
int attribute_of(const Cubin& cubin, u8 attribute, u32 symbol) {
  constexpr u8 sized_format = 4;
  const Elf64_Shdr info = cubin.section_named(".nv.info").value_or(Elf64_Shdr{});
  for (u64 at = info.sh_offset; at < info.sh_offset + info.sh_size;) {
    const u64 size = cubin.record<u8>(at) == sized_format ? cubin.record<u16>(at + 2) : 0;
    if (size == 8 && cubin.record<u8>(at + 1) == attribute && cubin.record<u32>(at + 4) == symbol)
      return cubin.record<i32>(at + 8);
    at += 4 + size;
  }
  return 0;
}

}  // namespace

std::optional<MachineCode> machine_code_in(std::span<const char> cubin, std::string_view entry) {
  if (cubin.empty()) return std::nullopt;
  const Cubin file(cubin);
  const std::optional<Elf64_Shdr> text = file.section_named(".text." + std::string(entry));
  if (!text) return std::nullopt;
  constexpr u8 frame_size = 0x11;
  constexpr u8 register_count = 0x2f;
  const u32 symbol = text->sh_info & 0xffffff;
  MachineCode code{.stack_bytes = attribute_of(file, frame_size, symbol),
                   .registers = attribute_of(file, register_count, symbol)};
  if (const auto shared = file.section_named(".nv.shared." + std::string(entry)))
    code.shared_bytes = static_cast<int>(shared->sh_size);
  // Since Volta an instruction is 16 bytes, of which the low 12 bits are the operation.
  constexpr u64 instruction_bytes = 16;
  constexpr int nop = 0x918;
  constexpr int load_local = 0x983;
  constexpr int store_local = 0x387;
  for (u64 i = 0; i < text->sh_size / instruction_bytes; ++i) {
    const int operation = file.record<u16>(text->sh_offset + i * instruction_bytes) & 0xfff;
    if (operation != nop) code.instructions = static_cast<int>(i);
    if (operation == load_local || operation == store_local) ++code.local_accesses;
  }
  return code;
}

}  // namespace ks::sim
