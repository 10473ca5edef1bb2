#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// The text of a user's kernel, and remarks on it.

namespace ks {

struct SourceFile {
  std::string path;
  std::string text;  // lines end in \n

  [[nodiscard]] std::string name() const { return path.substr(path.rfind('/') + 1); }
  bool operator==(const SourceFile&) const = default;
};

// The kernel's file and then its local includes, as they were at one moment.
using KernelSource = std::vector<SourceFile>;

// -I and -D, as nvcc takes them.
struct CompilerFlags {
  std::vector<std::string> include_folders;
  std::vector<std::string> definitions;  // NAME or NAME=VALUE

  // The definitions, as lines of #define.
  [[nodiscard]] std::string macros() const;
  bool operator==(const CompilerFlags&) const = default;
};

struct Diagnostic {
  bool is_error = true;
  std::string path;
  int line = 0;  // from 1, or 0 for the whole file
  std::string message;
  std::string source_line;
  std::string cause;  // the end of the message, where that is our addition to the compiler's

  bool operator==(const Diagnostic&) const = default;
};

using Diagnostics = std::vector<Diagnostic>;

Diagnostic diagnostic_at(const SourceFile& file, int line, std::string message,
                         bool is_error = true);
// "mine.cu:12: error: …"
std::string diagnostic_heading(const Diagnostic& diagnostic);
// As compilers print them, each with its source line.
std::string diagnostics_text(const Diagnostics& diagnostics);

// Its `what` is the first error.
struct CompileError : std::runtime_error {
  explicit CompileError(Diagnostics all);
  CompileError(const SourceFile& file, int line, const std::string& message)
      : CompileError(Diagnostics{diagnostic_at(file, line, message)}) {}

  Diagnostics diagnostics;
};

// A preprocessor line, without comments and with its continuation lines joined.
struct Directive {
  int line = 0;
  std::string words;                // what follows the #
  std::vector<std::size_t> places;  // in the file, of each of its characters
};

// Comments and raw strings become spaces, and every other character keeps its place.
std::string without_comments(std::string_view text);
// The end of the string or character that opens at `start`; at the latest, the end of its line.
std::size_t end_of_literal(std::string_view text, std::size_t start);

// All of them, whatever #if says.
std::vector<Directive> directives_in(std::string_view text);

// Splits off the first word, and the spaces around it.
std::string_view take_word(std::string_view& words);
// Whether the word is, or starts with, one of those that spaces separate in the list.
bool is_listed(std::string_view word, std::string_view list);
bool starts_with_any(std::string_view word, std::string_view list);

struct TextEdit {
  std::size_t removed = 0;  // characters
  std::string text;         // in their place
};
using TextEdits = std::map<std::size_t, TextEdit>;  // by place
std::string with_edits(std::string_view text, const TextEdits& edits);

// What an #include names, with its quotes or angle brackets; nothing for any other directive.
std::string_view included_name(const Directive& directive);
// Where an #include in `file` is looked for, in order.
std::vector<std::string> included_paths(const SourceFile& file, const Directive& directive,
                                        const CompilerFlags& flags);
// The one of the source's files that it stands for, or null.
const SourceFile* included_file(const KernelSource& source, const SourceFile& file,
                                const Directive& directive, const CompilerFlags& flags);

// Two includes may share a name, and a path may hold anything, so NVRTC knows each file by a plain
// name.
std::string compiled_name(const KernelSource& source, const SourceFile& file);
// The file that NVRTC and the line information know by this name, or null.
const SourceFile* file_compiled_as(const KernelSource& source, std::string_view name);

}  // namespace ks
