// apply --view
#include "app/export/view_picture.hpp"

#include <array>
#include <set>

#include "tests/support/commands.hpp"

namespace ks::test {
namespace {

Values viewed(const char* view, const SharedTask& task, const SharedImage& expected = nullptr) {
  Progress progress;
  return values_of(view_picture(view, {task, share(output_of(task)), expected}, progress));
}

TEST_F(Commands, EveryViewOfEveryFilterIsAPictureOfTheImagesSize) {
  for (const Filter& filter : all_filters()) {
    std::vector<std::string> views{"input", "output", "split", "difference"};
    for (const ExtraView& view : filter.extra_views) views.push_back(view.name);
    for (std::size_t i = 0; const std::string& view : views) {
      const char* input = std::array{"sample:chart:61x47", "sample:noise:61x47:u16:rgb",
                                     "sample:noise:61x47:f32"}[i++ % 3];
      const Finished finished =
          run({"apply", filter.name, input, "--device", "cpu", "--view", view, "-o", "view.png"});
      ASSERT_EQ(finished.status, 0) << filter.name << ' ' << view << ": " << finished.err;
      const SharedImage picture = sample(folder / "view.png")->stored;
      EXPECT_EQ((Size{picture->width(), picture->height()}), (Size{61, 47}));
      const Values samples = values_of(*picture);
      EXPECT_GT(std::set(samples.begin(), samples.end()).size(), 1U) << filter.name << ' ' << view;
    }
  }
}

TEST_F(Commands, AViewThatIsNoPictureIsRefused) {
  expect_error({"apply", "sobel", "sample:oct", "--view", "denoised", "-o", "a.png"}, 2,
               "input, output, split, difference, instructions");
  expect_error({"apply", "sobel", "sample:oct", "--view", "output", "-o", "a.npy"}, 2,
               "must end in .png");
  expect_error({"apply", "sobel", "sample:oct-stack", "--view", "output", "-o", "a.png"}, 2,
               "not a stack of 32");
  expect_error(
      {"apply", "minconv", "sample:series:3", "sample:series:3", "--view", "output", "-o", "a.png"},
      2, "plots two series");
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST(ViewPicture, ShowsTheValues) {
  const SharedInput ramp = input_of(SampleType::f32, 4, {2, 7, 12, 2});
  const SharedTask least = task_of("minconv", ramp, {{"shape", "cone"}, {"weight", "2"}});
  EXPECT_EQ(viewed("input", least), (Values{0, 128, 255, 0}));
  EXPECT_EQ(viewed("output", least), (Values{0, 51, 51, 0}));
  EXPECT_EQ(viewed("split", least), (Values{0, 128, 51, 0}));
  const Values marked = viewed("difference", least, image_of(SampleType::f32, 4, {2, 4, 5, 2}));
  EXPECT_EQ(Values(marked.begin() + 3, marked.begin() + 9), (Values{28, 29, 32, 255, 122, 82}));

  const SharedTask similar = task_of("similar", sample("sample:noise:9x7"));
  Progress progress;
  EXPECT_EQ(viewed("denoised", similar), values_of(similar->filter->extra_views[0].derive(
                                             *similar, output_of(similar), progress)));
}

TEST(ViewPicture, DrawsASurfaceOverItsScan) {
  const SharedTask task = task_of("surface", input_of(SampleType::u8, 2, {1, 2, 200, 210}),
                                  {{"threshold", "100"}, {"depth", "1"}, {"skip", "0"}});
  EXPECT_EQ(viewed("output", task), (Values{1, 1, 1, 2, 2, 2, 255, 176, 0, 255, 176, 0}));
}

}  // namespace
}  // namespace ks::test
