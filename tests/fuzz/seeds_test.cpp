#include <gmock/gmock.h>

#include "app/formats/file.hpp"
#include "tests/fuzz/parsers.hpp"

namespace ks::test {
namespace {

TEST(Seeds, EachOpensUnlessItIsNamedAsRefused) {
  const Path seeds = KERNELSCOPE_SOURCE "/tests/fuzz/seeds";
  if (!std::filesystem::exists(seeds)) GTEST_SKIP() << "the checkout is elsewhere";
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(seeds)) {
    if (!entry.is_regular_file()) continue;
    const Path& path = entry.path();
    EXPECT_EQ(parses(path.parent_path().filename().string(), as_text(InputFile(path).whole())),
              !path.filename().string().starts_with("refused-"))
        << path;
    ++count;
  }
  EXPECT_GT(count, 20);
}

}  // namespace
}  // namespace ks::test
