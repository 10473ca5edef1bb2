#include "gpu/user/checked_ptx.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <filesystem>
#include <format>
#include <map>
#include <ranges>
#include <regex>

#include "gpu/user/compiler.hpp"

namespace ks {
namespace {

enum class Space : u8 { global, shared, generic };

struct Access {
  std::string predicate;  // "%p1", "!%p1", or empty
  bool writes = false;
  Space space = Space::generic;
  int bytes = 1;
  std::string base;
  std::string offset;
};

struct Variable {
  std::string name;
  u64 bytes = 0;
};

using Globals = std::optional<std::vector<Variable>>;

// Such as "@%p1 st.global.v2.u32 [%rd4+8], {%r1, %r2};". Addresses that are constants are left out.
std::optional<Access> access_in(const std::string& line) {
  static const std::regex instruction(
      R"(^\s*(?:@(!?%\w+)\s+)?(ld|ldu|st|atom|red)(\.[\w.:]+)\s[^\[]*\[(%rd?\d+)(?:\+(-?\d+))?\])");
  static const std::regex width(R"((?:\.v(\d))?\.(?:[busf]|bf)(\d+)(x2)?$)");
  static const std::regex other_space(R"(\.(param|local|const|shared::cluster)\b)");
  std::smatch match;
  std::smatch type;
  if (line.find("[%r") == std::string::npos || !std::regex_search(line, match, instruction))
    return std::nullopt;
  const std::string qualifiers = match.str(3);
  if (std::regex_search(qualifiers, other_space) || !std::regex_search(qualifiers, type, width))
    return std::nullopt;
  const auto has = [&](const char* word) { return qualifiers.find(word) != std::string::npos; };
  return Access{match.str(1),
                !match.str(2).starts_with("ld"),
                has(".shared")   ? Space::shared
                : has(".global") ? Space::global
                                 : Space::generic,
                parse_int(type.str(1)).value_or(1) * parse_int(type.str(2)).value_or(8) / 8 *
                    (type[3].matched ? 2 : 1),
                match.str(4),
                match[5].matched ? match.str(5) : "0"};
}

// Sets ks_at to the address, and ks_illegal.
std::string range_test(const Access& access, const Globals& globals) {
  if (access.space == Space::shared) {
    // Some cards keep the first kilobyte for themselves.
    return std::format(
        "cvt.u32.u{} ks_word, {}; add.s32 ks_word, ks_word, {}; cvt.u64.u32 ks_at, ks_word;\n"
        "mov.u32 ks_word, %total_smem_size; add.u32 ks_word, ks_word, 1024;\n"
        "cvt.u64.u32 ks_length, ks_word; setp.ge.u64 ks_illegal, ks_at, ks_length;\n",
        access.base.starts_with("%rd") ? 64 : 32, access.base, access.offset);
  }
  std::string code = std::format("add.s64 ks_at, {}, {};\n", access.base, access.offset);
  if (!globals) return code + "mov.pred ks_illegal, 0;\n";
  code += access.space == Space::generic ? "isspacep.global ks_illegal, ks_at;\n"
                                         : "mov.pred ks_illegal, 1;\n";
  for (int range = 0; range < allowed_ranges; ++range) {
    code += std::format(
        "ld.const.v2.u64 {{ks_part, ks_length}}, [{}+{}]; sub.u64 ks_part, ks_at, ks_part;\n"
        "setp.ge.and.u64 ks_illegal, ks_part, ks_length, ks_illegal;\n",
        allowed_ranges_symbol, 16 * range);
  }
  for (const Variable& variable : *globals) {
    code += std::format(
        "mov.u64 ks_part, {}; sub.u64 ks_part, ks_at, ks_part;\nsetp.ge.and.u64 ks_illegal, "
        "ks_part, {}, ks_illegal;\n",
        variable.name, variable.bytes);
  }
  return code;
}

// The fault's number is `first` if the address is illegal, and the next if it is misaligned.
std::string check_before(const Access& access, const Globals& globals, std::size_t first) {
  const std::string& predicate = access.predicate;
  const std::string if_skipped =
      predicate.empty()
          ? ""
          : std::format("@{} mov.pred ks_bad, 0;\n",
                        predicate.starts_with('!') ? predicate.substr(1) : '!' + predicate);
  return std::format(
      "{{\n.reg .u64 ks_at, ks_part, ks_length; .reg .u32 ks_word; .reg .pred ks_illegal, ks_bad;\n"
      "{}and.b64 ks_part, ks_at, {}; setp.ne.or.u64 ks_bad, ks_part, 0, ks_illegal;\n"
      "{}selp.u32 ks_word, {}, {}, ks_illegal;\n"
      "@ks_bad st.global.u32 [{}], ks_word;\n@ks_bad exit;\n}}\n",
      range_test(access, globals), access.bytes - 1, if_skipped, first, first + 1,
      caught_fault_symbol);
}

// The global variables that the code names. Nothing if it calls malloc, whose memory may be
// anywhere.
Globals globals_of(const std::string& ptx, const std::vector<std::string>& lines) {
  static const std::regex declaration(R"(\.global .*\.[busf](\d+) ([\w$]+)(?:\[(\d+)\])?)");
  if (ptx.find(" malloc") != std::string::npos) return std::nullopt;
  std::vector<Variable> variables;
  for (const std::string& line : lines) {
    const std::string start =
        line.starts_with('.') ? line.substr(0, std::min<std::size_t>(line.find('='), 1000)) : "";
    std::smatch match;
    if (!std::regex_search(start, match, declaration) ||
        ptx.find(match.str(2)) == ptx.rfind(match.str(2)))
      continue;
    variables.push_back({match.str(2), std::stoull(match.str(1)) / 8 *
                                           (match[3].matched ? std::stoull(match.str(3)) : 1)});
  }
  return variables;
}

using FileNames = std::map<std::string, std::string, std::less<>>;  // by their numbers

FileNames users_files_in(const std::vector<std::string>& lines, const KernelSource& source) {
  FileNames users_files;
  for (std::string_view line : lines) {
    if (take_word(line) != ".file") continue;
    const std::string number(take_word(line));
    if (const SourceFile* file = file_compiled_as(source, line.substr(1, line.find('"', 1) - 1)))
      users_files[number] = std::filesystem::path(file->path).filename();
  }
  return users_files;
}

}  // namespace

CheckedPtx with_address_checks(const std::string& ptx, const KernelSource& source) {
  std::vector<std::string> lines;
  for (const auto line : std::views::split(ptx, '\n')) lines.emplace_back(line.begin(), line.end());
  const Globals globals = globals_of(ptx, lines);
  const FileNames users_files = users_files_in(lines, source);

  CheckedPtx checked;
  std::string place;
  for (const std::string& line : lines) {
    std::string_view words = line;
    const std::string_view first = take_word(words);
    if (const auto file = users_files.find(take_word(words));
        first == ".loc" && file != users_files.end()) {
      if (const std::string_view number = take_word(words); number != "0")
        place = std::format(" at {}:{}", file->second, number);
    } else if (const std::optional<Access> access = access_in(line)) {
      checked.text += check_before(*access, globals, checked.faults.size() + 1);
      for (const cudaError_t fault : {cudaErrorIllegalAddress, cudaErrorMisalignedAddress}) {
        checked.faults.push_back(std::format("{}, in a {} of {}memory{}", cudaGetErrorString(fault),
                                             access->writes ? "write" : "read",
                                             access->space == Space::shared ? "shared " : "",
                                             place));
      }
    }
    checked.text += line + '\n';
    if (first == ".address_size") {
      checked.text +=
          std::format(".visible .const .align 16 .u64 {}[{}];\n.visible .global .u32 {};\n",
                      allowed_ranges_symbol, 2 * allowed_ranges, caught_fault_symbol);
    }
  }
  return checked;
}

}  // namespace ks
