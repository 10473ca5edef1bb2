#include <cstdlib>

#include "tests/fuzz/parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const char* const parser = std::getenv("KERNELSCOPE_FUZZ_PARSER");
  ks::test::parses(parser, {bytes, size});
  return 0;
}
