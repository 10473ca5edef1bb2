# What only scripts/lint and the fuzzers need. It stays apart from the toolchain, so that ./run does
# not download it, and its LLVM is never found in place of the one that the system's Mesa needs.
name: kernelscope-checks
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang-22=22.1
