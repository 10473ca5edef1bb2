#include "app/commands/source_flags.hpp"

namespace ks {

void add_source_flags(CLI::App& command, SourceOptions& options) {
  command
      .add_option("--column", options.columns,
                  "The column of a text series, by name or from 1; twice for one each")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  command.add_flag("--decimal-comma", options.decimal_comma,
                   "In text series, 1,5 is one and a half");
}

}  // namespace ks
