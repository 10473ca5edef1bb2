#pragma once

#include <string>
#include <vector>

#include "app/export/export_job.hpp"
#include "gpu/source/source_text.hpp"

// Writing a command line that gives the same settings again.
namespace ks {

// The flags that add_source_flags reads back as these options.
std::vector<std::string> source_words(const SourceOptions& options);

// -I and -D.
std::vector<std::string> flag_words(const CompilerFlags& flags);
// --kernel and its file, then --tune for each constant that needs it, and the compiler's flags.
std::vector<std::string> kernel_words(const Variant& users);
// The `apply` that does the same job, from any folder.
std::vector<std::string> apply_words(const ExportJob& job);

// One line that a POSIX shell splits into exactly these words.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace ks
