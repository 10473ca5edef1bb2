#include "gpu/user/compiler.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <nvrtc.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <filesystem>
#include <format>
#include <memory>
#include <ranges>
#include <regex>
#include <span>

namespace ks {
namespace {

// The prelude stands in for these, so that a file which also builds with nvcc needs no change.
constexpr std::array emptied_headers{
    "cstdint", "stdint.h", "cmath",    "math.h",         "cfloat",
    "float.h", "climits",  "limits.h", "cstdio",         "stdio.h",
    "cstddef", "stddef.h", "cuda.h",   "cuda_runtime.h", "device_launch_parameters.h",
    "cassert", "assert.h"};

// Two includes may share a name, and a path may hold anything, so each file gets a plain name.
std::string compiled_name(const KernelSource& source, const SourceFile& file) {
  std::string name = std::filesystem::path(file.path).filename();
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '_');
  return std::format("{}-{}", &file - source.data(), name);
}

// Without declarations, and with local includes under their plain names. Lines stay where they are.
std::string compiled_text(const KernelSource& source, const SourceFile& file) {
  std::string text = file.text;
  const std::vector<Directive> directives = directives_in(file.text);
  for (const Directive& directive : directives | std::views::reverse) {
    const auto included =
        std::ranges::find(source, included_path(file, directive), &SourceFile::path);
    const bool is_ours = &file == source.data() && is_declaration(directive);
    if (included == source.end() && !is_ours) continue;
    for (const std::size_t place : directive.places) text[place] = ' ';
    if (included != source.end()) {
      text.insert(directive.places.front(),
                  std::format("#include \"{}\"", compiled_name(source, *included)));
    }
  }
  return text;
}

// The toolkit's own headers, such as cuda_fp16.h and CUB, lie beside NVRTC's folder.
std::filesystem::path toolkit_headers() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&nvrtcVersion), &library);
  return std::filesystem::canonical(library.dli_fname).parent_path().parent_path() / "include";
}

Diagnostics diagnostics_in(const std::string& log, const KernelSource& source) {
  static const std::regex located(R"(^(.+)\((\d+)\): ([\w -]*(error|warning))[^:]*: (.*))");
  static const std::regex general(R"(^(\w+:? +)?(error|fatal|warning) *: (.*))");
  Diagnostics found;
  for (const auto part : std::views::split(log, '\n')) {
    constexpr std::size_t longest = 1000;  // std::regex recurses on each character
    const std::string line(part.data(), std::min(part.size(), longest));
    std::smatch match;
    if (std::regex_match(line, match, located)) {
      const SourceFile* file = file_compiled_as(source, match.str(1));
      found.push_back(diagnostic_at(file != nullptr ? *file : SourceFile{match.str(1)},
                                    parse_int(match.str(2)).value_or(0), match.str(5),
                                    match.str(4) == "error"));
    } else if (std::regex_match(line, match, general)) {
      found.push_back({match.str(2) != "warning", source.front().path, 0, match.str(3)});
    }
  }
  return found;
}

void check_nvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS)
    throw std::runtime_error(std::string("NVRTC failed: ") + nvrtcGetErrorString(status));
}

struct DestroyProgram {
  void operator()(nvrtcProgram program) const { nvrtcDestroyProgram(&program); }
};
using Program = std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, DestroyProgram>;

std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
  return pointers;
}

Program program_of(const KernelSource& source, const std::string& prelude,
                   const std::string& epilogue) {
  std::vector<std::string> names(emptied_headers.begin(), emptied_headers.end());
  std::vector<std::string> texts(names.size());
  names.emplace_back("kernelscope-prelude");
  texts.push_back(prelude);
  for (const SourceFile& file : source | std::views::drop(1)) {
    names.push_back(compiled_name(source, file));
    texts.push_back(compiled_text(source, file));
  }
  nvrtcProgram program = nullptr;
  check_nvrtc(nvrtcCreateProgram(
      &program, (compiled_text(source, source.front()) + epilogue).c_str(),
      compiled_name(source, source.front()).c_str(), static_cast<int>(names.size()),
      pointers_to(texts).data(), pointers_to(names).data()));
  return Program(program);
}

std::string log_of(const Program& program) {
  std::size_t size = 0;
  check_nvrtc(nvrtcGetProgramLogSize(program.get(), &size));
  std::string log(size, '\0');
  check_nvrtc(nvrtcGetProgramLog(program.get(), log.data()));
  log.resize(std::strlen(log.c_str()));
  return log;
}

// "sm_90" gives a cubin, and "compute_90" only PTX.
std::string target_for(int architecture) {
  int count = 0;
  check_nvrtc(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  check_nvrtc(nvrtcGetSupportedArchs(known.data()));  // in ascending order
  const auto newer = std::ranges::upper_bound(known, architecture);
  const int nearest = newer == known.begin() ? architecture : *std::prev(newer);
  return std::format("{}_{}", nearest == architecture ? "sm" : "compute", nearest);
}

SharedCode code_of(const Program& program, const KernelSource& source,
                   const Declaration& declaration) {
  Code code{.writes_padding = declaration.writes_padding};
  for (const SourceFile& file : source) code.own_files[compiled_name(source, file)] = file.path;
  std::size_t size = 0;
  check_nvrtc(nvrtcGetCUBINSize(program.get(), &size));
  code.cubin.resize(size);
  if (size > 0) check_nvrtc(nvrtcGetCUBIN(program.get(), code.cubin.data()));
  check_nvrtc(nvrtcGetPTXSize(program.get(), &size));
  code.ptx.resize(size - 1);
  check_nvrtc(nvrtcGetPTX(program.get(), code.ptx.data()));
  return std::make_shared<const Code>(std::move(code));
}

template <class Record>
Record record_at(const std::vector<char>& bytes, u64 offset) {
  Record record{};
  std::memcpy(&record, &bytes.at(offset + sizeof record - 1) - (sizeof record - 1), sizeof record);
  return record;
}

}  // namespace

std::string prelude_of(const KernelSource& source, const Declaration& declaration,
                       const KernelCase& it) {
  const bool names_block = std::ranges::any_of(source, [&](const SourceFile& file) {
    return file.text.find("BLOCK_") != std::string::npos &&
           compiled_text(source, file).find("BLOCK_") != std::string::npos;
  });
  return prelude_for(declaration, it, names_block);
}

Compilation compile(const KernelSource& source, const Declaration& declaration,
                    const KernelCase& it, int architecture) {
  const Program program =
      program_of(source, prelude_of(source, declaration, it), epilogue_for(declaration));
  check_nvrtc(nvrtcAddNameExpression(program.get(), "kernel"));
  const std::filesystem::path headers = toolkit_headers();
  // As our own kernels are built: nothing is fused, so that sums round as the reference's do.
  const std::vector<std::string> options{"--gpu-architecture=" + target_for(architecture),
                                         "--std=c++20",
                                         "--fmad=false",
                                         "--generate-line-info",
                                         "--device-as-default-execution-space",
                                         "--pre-include=kernelscope-prelude",
                                         "--include-path=" + headers.string(),
                                         "--include-path=" + (headers / "cccl").string()};
  const nvrtcResult status = nvrtcCompileProgram(program.get(), static_cast<int>(options.size()),
                                                 pointers_to(options).data());
  const std::string log = log_of(program);
  Diagnostics remarks = diagnostics_in(log, source);
  // The user can do nothing about warnings in the toolkit's headers.
  std::erase_if(remarks, [&](const Diagnostic& remark) {
    return !remark.is_error && std::ranges::count(source, remark.path, &SourceFile::path) == 0;
  });
  if (status != NVRTC_SUCCESS) {
    if (std::ranges::none_of(remarks, &Diagnostic::is_error))
      remarks.push_back({true, source.front().path, 0, nvrtcGetErrorString(status) + (": " + log)});
    // The epilogue has already named a missing kernel, with a line.
    std::erase_if(remarks, [](const Diagnostic& remark) { return remark.path == "__nv_name_map"; });
    throw CompileError(remarks);
  }
  const char* entry = nullptr;
  check_nvrtc(nvrtcGetLoweredName(program.get(), "kernel", &entry));
  return {code_of(program, source, declaration), entry, std::move(remarks)};
}

std::optional<int> count_instructions(const Compilation& compilation) {
  const std::vector<char>& cubin = compilation.code->cubin;
  if (cubin.empty()) return std::nullopt;
  const auto header = record_at<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](u64 index) {
    return record_at<Elf64_Shdr>(cubin, header.e_shoff + index * header.e_shentsize);
  };
  for (u64 i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr text = section(i);
    if (&cubin.at(section(header.e_shstrndx).sh_offset + text.sh_name) !=
        ".text." + compilation.entry)
      continue;
    // Since Volta an instruction is 16 bytes, of which the low 12 bits are the operation.
    constexpr u64 instruction_bytes = 16;
    constexpr int nop = 0x918;
    u64 count = text.sh_size / instruction_bytes;
    while (count > 1 &&
           (record_at<u16>(cubin, text.sh_offset + (count - 1) * instruction_bytes) & 0xfff) == nop)
      --count;
    return static_cast<int>(count) - 1;
  }
  return std::nullopt;
}

const SourceFile* file_compiled_as(const KernelSource& source, std::string_view name) {
  const auto found = std::ranges::find_if(source, [&](const SourceFile& file) {
    return compiled_name(source, file) == std::filesystem::path(name).filename();
  });
  return found == source.end() ? nullptr : &*found;
}

}  // namespace ks
