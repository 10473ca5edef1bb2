#include "app/kernels/kernel_files.hpp"

#include <algorithm>
#include <format>

#include "gpu/core/filter.hpp"

namespace ks {
namespace embedded {
// assets/kernels/start
std::string_view start_surface();
std::string_view start_sobel();
std::string_view start_erode();
std::string_view start_similar();
std::string_view start_minconv();
std::string_view start_custom();
}  // namespace embedded

namespace {

constexpr u64 largest_source = 1'000'000;
constexpr std::size_t most_files = 64;

struct StartingKernel {
  std::string filter;
  std::string_view text;
};

std::vector<StartingKernel> all_starting_kernels() {
  using namespace embedded;
  return {{"surface", start_surface()}, {"sobel", start_sobel()},     {"erode", start_erode()},
          {"similar", start_similar()}, {"minconv", start_minconv()}, {"custom", start_custom()}};
}

std::string source_text_of(const Path& path) {
  if (std::error_code missing; std::filesystem::file_size(path, missing) == 0) return {};
  const InputFile file(path);
  if (file.size() > largest_source)
    throw std::runtime_error("a kernel's file has at most " + bytes_text(largest_source));
  const std::vector<u8> bytes = file.whole();
  std::string_view saved = as_text(bytes);
  if (saved.find('\0') != std::string_view::npos)
    throw std::runtime_error("it is UTF-16, or no text at all; save it as UTF-8");
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; saved.starts_with(mark))
    saved.remove_prefix(mark.size());
  std::string text;
  for (char before = 0; const char letter : saved) {
    if (letter != '\n' || before != '\r') text += letter == '\r' ? '\n' : letter;
    before = letter;
  }
  return text;
}

SourceFile read_source_file(const std::string& path) {
  try {
    return {path, naming_file(path, [&] { return source_text_of(path); })};
  } catch (const std::runtime_error& error) {
    throw CompileError({{true, path, 0, error.what()}});
  }
}

bool names_kernel(const std::string& name) {
  return lower_case(Path(name).extension().string()) == ".cu";
}

}  // namespace

std::vector<std::string> take_kernel_names(std::vector<std::string>& inputs) {
  std::vector<std::string> names;
  std::ranges::copy_if(inputs, std::back_inserter(names), names_kernel);
  std::erase_if(inputs, names_kernel);
  return names;
}

KernelSource read_kernel_source(const std::string& path, FileWatch& watch) {
  watch.add(path);
  KernelSource source{read_source_file(path)};
  std::vector<std::string> seen{"", Path(path).lexically_normal()};
  for (std::size_t i = 0; i < source.size(); ++i) {
    for (const Directive& directive : directives_in(source[i].text)) {
      const std::string included = included_path(source[i], directive);
      if (std::ranges::count(seen, included) > 0) continue;
      if (seen.size() > most_files) {
        throw CompileError({diagnostic_at(
            source[i], directive.line, std::format("a kernel has at most {} files", most_files))});
      }
      watch.add(seen.emplace_back(included));
      // One that is missing may be the toolkit's, or under an #if. If not, the compiler says so.
      if (std::error_code missing; std::filesystem::exists(included, missing))
        source.push_back(read_source_file(included));
    }
  }
  return source;
}

bool Attempt::has_errors() const {
  return std::ranges::any_of(diagnostics, &Diagnostic::is_error);
}

Attempt try_kernel(const std::string& path, SampleType type, int architecture) {
  Attempt attempt{path};
  try {
    attempt.source = read_kernel_source(path, attempt.watch);
    const Declaration declaration = parse_declaration(attempt.source.front());
    attempt.filter = declaration.filter;
    KernelCase it = plain_case(declaration);
    if (std::ranges::count(declaration.types, type) > 0) it.input.type = type;
    attempt.diagnostics = compile(attempt.source, declaration, it, architecture).warnings;
  } catch (const CompileError& error) {
    attempt.diagnostics = error.diagnostics;
  } catch (const std::runtime_error& error) {
    attempt.diagnostics = {{true, path, 0, error.what()}};
  }
  return attempt;
}

void write_starting_kernel(const std::string& filter, const Path& path) {
  const std::vector<StartingKernel> kernels = all_starting_kernels();
  const std::string_view text =
      find_named(kernels, &StartingKernel::filter, filter, "starting kernel for").text;
  if (!names_kernel(path))
    throw UsageError(
        std::format("cannot write a kernel to {}: the name must end in .cu", path.string()));
  create_file(path, [&](std::FILE* file) { write_all(file, text); });
}

}  // namespace ks
