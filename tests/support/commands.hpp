#pragma once

#include "tests/support/fixtures.hpp"
#include "tests/support/process.hpp"

namespace ks::test {

// The built program, as a script would use it.
class Commands : public testing::Test {
 protected:
  Finished run(const Arguments& arguments) { return kernelscope(arguments, folder); }
  Finished run_without_card(const Arguments& arguments) {
    return kernelscope(arguments, folder,
                       {"CUDA_VISIBLE_DEVICES=", "DISPLAY=", "WAYLAND_DISPLAY="});
  }

  void expect_error(const Arguments& arguments, int status, const std::string& message) {
    const Finished finished = run_without_card(arguments);
    EXPECT_EQ(finished.status, status) << message;
    EXPECT_THAT(finished.err, testing::HasSubstr(message));
    EXPECT_EQ(finished.out, "");
  }

  Scratch folder;
};

}  // namespace ks::test
