#include <iostream>

#include "app/commands/commands.hpp"
#include "app/options/command_words.hpp"

namespace ks {

int new_command(const Options& options) {
  write_starting_kernel(options.filter, options.output);
  std::cerr << "Wrote " << options.output << ". To see it run, and again each time you save it: "
            << shell_line({"kernelscope", "--kernel=" + options.output}) << '\n';
  return 0;
}

}  // namespace ks
