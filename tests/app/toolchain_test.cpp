// The first start of ./run on a machine with no conda, against a stand-in for micromamba.
#include <gmock/gmock.h>

#include "tests/support/process.hpp"

namespace ks::test {
namespace {

class Toolchain : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(KERNELSCOPE_SOURCE "/scripts"))
      GTEST_SKIP() << "the checkout is elsewhere";
    const Finished linked =
        Process({"bash", "-c",
                 "mkdir bin && ln -s $(type -P bash chmod curl cut dirname flock mkdir mv realpath "
                 "rm sha256sum touch) bin && test -e bin/curl"},
                folder.path())
            .wait();
    if (linked.status != 0) GTEST_SKIP() << "curl is not installed";
  }

  Finished use_toolchain(const std::string& cache = "cache") {
    return Process({"bash", "-euc", R"(source "$0"; use_toolchain)",
                    KERNELSCOPE_SOURCE "/scripts/toolchain.sh"},
                   folder.path(),
                   {"PATH=" + folder / "bin", "KERNELSCOPE_CACHE=" + folder / cache,
                    "KERNELSCOPE_MICROMAMBA_URL=file://" + folder / "release"})
        .wait();
  }

  Scratch folder;
};

TEST_F(Toolchain, DownloadsMicromambaOnceAndKeepsStandardOutputClear) {
  folder.write("release", "#!/bin/sh\necho \"$1 $2\" >>calls\necho chatter\nmkdir -p \"$4\"\n");
  const Finished first = use_toolchain();
  EXPECT_EQ(first.status, 0) << first.err;
  EXPECT_EQ(first.out, "");
  EXPECT_THAT(first.err, testing::HasSubstr("chatter"));
  EXPECT_EQ(use_toolchain().err, "");
  EXPECT_EQ(folder.read("calls"), "env create\n");
}

TEST_F(Toolchain, SaysWhatWentWrongAndTriesAgain) {
  EXPECT_THAT(use_toolchain().err, testing::HasSubstr("could not download micromamba"));
  EXPECT_THAT(use_toolchain("my cache").err, testing::HasSubstr("set KERNELSCOPE_CACHE"));
  folder.write("release", "#!/bin/sh\necho call >>calls\nmkdir -p \"$4\"\nexit 3\n");
  EXPECT_EQ(use_toolchain().status, 1);
  EXPECT_THAT(use_toolchain().err, testing::HasSubstr("could not install"));
  EXPECT_EQ(folder.read("calls"), "call\ncall\n");
}

}  // namespace
}  // namespace ks::test
