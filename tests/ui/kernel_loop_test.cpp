#include "gpu/user/user_kernel.hpp"
#include "tests/support/frames.hpp"
#include "tests/support/kernels.hpp"

namespace ks::test {
namespace {

using testing::HasSubstr;

class KernelFrames : public Frames {
 protected:
  void open_with(const std::string& text, const std::string& device = "cpu") {
    open({.inputs = {"sample:noise:300x200", folder.write("%s ##.cu", text)},
          .device = device,
          .program = kernelscope_path()});
  }

  // As editors do it, by renaming. Returns once the window has taken it in.
  void save(const std::string& text, const std::string& name = "%s ##.cu") {
    std::filesystem::rename(folder.write("temporary", text), folder / name);
    ASSERT_TRUE(eventually([&] {
      screen().frame();
      return scene().kernels.is_compiling;
    }));
    settle();
  }

  const KernelFile& file() { return scene().kernels.files.at(0); }
};

TEST_F(KernelFrames, ShowErrorsAndKeepTheLastGoodVersion) {
  open_with(sobel_kernel());
  EXPECT_EQ(scene().chosen.filter->name, "sobel");
  view().tab = Tab::results;
  const std::string broken = sobel_that("oops");
  save(broken);
  EXPECT_TRUE(file().has_errors);
  EXPECT_EQ(file().diagnostics.at(0).line, line_of(broken, "oops"));
  EXPECT_EQ(file().versions.size(), 1);
  EXPECT_EQ(view().tab, Tab::source);

  save(sobel_that("// mended"));
  EXPECT_FALSE(file().has_errors);
  EXPECT_EQ(file().versions.back()->name, "%s ##.cu v2");
}

TEST_F(KernelFrames, WatchIncludesEvenBeforeTheyExist) {
  open_with("#include \"later.h\"\n" + sobel_kernel());
  EXPECT_TRUE(file().versions.empty());
  save("// here now", "later.h");
  save("// and changed", "later.h");
  EXPECT_EQ(file().versions.size(), 2);
}

TEST_F(KernelFrames, TheMenuWritesAKernelAndLoadsIt) {
  open({.filter = "erode"});
  press_with(ImGuiMod_Ctrl, ImGuiKey_N);
  type(folder / "from the menu.cu");
  press(ImGuiKey_Enter);
  EXPECT_EQ(folder.read("from the menu.cu"), shipped_kernel("start/erode.cu"));
  EXPECT_EQ(scene().chosen.variants.back()->name, "from the menu.cu");
  apply(edit::RemoveKernel{file().path});
  EXPECT_EQ(scene().chosen.variants.size(), scene().chosen.filter->variants.size());
}

TEST_F(KernelFrames, ANewFilterKeepsItsSlidersAcrossSavesAndGoesWithItsFile) {
  const std::string text = shipped_kernel("start/custom.cu");
  open_with(text);
  ASSERT_EQ(scene().chosen.filter->name, "sharpen");
  apply(edit::SetValue{"radius", {9}});
  save(replaced(text, "radius 2 1 16", "radius 2 1 12"));
  EXPECT_EQ(scene().chosen.filter->param("radius").max, 12);
  EXPECT_EQ(scene().chosen.settings.number("radius"), 9);
  EXPECT_EQ(scene().chosen.filter->reference().name, "%s ##.cu v2");
  press(ImGuiKey_N);
  apply(edit::RemoveKernel{file().path});
  EXPECT_EQ(scene().chosen.variant->name, "cpu-tuned");
  EXPECT_EQ(scene().live.verdict->outcome, Outcome::matches);
}

TEST_F(KernelFrames, TakeAKernelThroughEveryMistake) {
  KS_REQUIRE_CARD();
  open_with(sobel_kernel(), "cuda");
  const SharedInput input = scene().input.current;
  const auto row_of = [&](const std::string& name) {
    return scene().measurements.race.races.at(0).row(name);
  };
  EXPECT_EQ(scene().live.verdict->outcome, Outcome::matches);
  ASSERT_NE(row_of("npp"), nullptr);

  save(sobel_off_by_one());
  apply(edit::ChooseView{"difference"});
  EXPECT_EQ(scene().derived.difference()->next({}, false)->x, 299);

  save(sobel_with_illegal_address());
  EXPECT_THAT(scene().live.problem, HasSubstr("v3 failed: an illegal memory access"));

  folder.write("sobel_result.cuh", shipped_kernel("examples/sobel_result.cuh"));
  save(shipped_kernel("examples/sobel_rows.cu"));
  EXPECT_EQ(scene().live.verdict->outcome, Outcome::matches);
  EXPECT_EQ(scene().input.current, input);
  EXPECT_GT(row_of("%s ##.cu")->rank, 0);
  EXPECT_EQ(row_of("%s ##.cu v2")->verdict.outcome, Outcome::differs);
  EXPECT_EQ(row_of("%s ##.cu v3"), nullptr);
  EXPECT_GT(row_of("%s ##.cu v4")->rank, 0);

  apply(edit::Measure{Measurement::best_block});
  EXPECT_THAT(scene().notice->text, HasSubstr(scene().chosen.variant->user->lines_to_paste(
                                        *scene().chosen.variant, scene().chosen.block())));
  EXPECT_EQ(scene().live.verdict->outcome, Outcome::matches);
}

}  // namespace
}  // namespace ks::test
