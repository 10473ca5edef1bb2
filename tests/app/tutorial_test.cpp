// The tutorial's steps give what it quotes.
#include "tests/support/commands.hpp"
#include "tests/support/kernels.hpp"

namespace ks::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Tutorial : public Commands {
 protected:
  std::string explained(const std::string& name, const std::string& code, int status) {
    folder.write(name, code);
    const Finished finished = run({"explain", name, "sample:chart:3264x2448", "--seconds", "0.01"});
    EXPECT_EQ(finished.status, status) << finished.out << finished.err;
    return finished.out;
  }

  // What the page has between the two.
  std::string quoted(const std::string& before, const std::string& after) {
    const std::size_t start = page_.find(before);
    if (start == std::string::npos) throw std::logic_error("the tutorial has no " + before);
    const std::string rest = page_.substr(start + before.size());
    return rest.substr(0, rest.find(after));
  }

 private:
  std::string page_ = shipped_kernel("../../docs/tutorial.md");
};

TEST_F(Tutorial, ItsKernelRemovesTheFindingThatItQuotes) {
  const std::string plain = sobel_kernel();
  EXPECT_THAT(explained("mine.cu", plain, 0),
              HasSubstr(quoted("**narrow-access** ", ". A") + ": narrow-access: "));
  const std::string wide = plain.substr(0, plain.find("__global__")) + quoted("```cpp\n", "```");
  EXPECT_THAT(explained("mine.cu", wide, 0),
              AllOf(HasSubstr(": no findings."), HasSubstr("The limiter is issue")));
}

TEST_F(Tutorial, ItsMistakesShowAsItSays) {
  EXPECT_THAT(explained("broken.cu", sobel_off_by_one(), 1),
              testing::StartsWith("broken.cu differs from the reference"));
  folder.write("broken.cu", sobel_without_last_row_test());
  EXPECT_THAT(run({"explain", "broken.cu"}).out,
              testing::StartsWith(quoted("explain broken.cu\n", " …")));
}

}  // namespace
}  // namespace ks::test
