// The command info, and the flags that say how a file is read.
#include <nlohmann/json.hpp>

#include "tests/support/commands.hpp"
#include "tests/support/scan_files.hpp"

namespace ks::test {
namespace {

using Info = Commands;

TEST_F(Info, SaysHowAnInputIsReadAndNothingOfThePatient) {
  folder.write("scan", Dicom(3, 2, 4, 16, counting_bytes(48)).bytes());
  const Finished finished = run({"info", "scan", "--json", "-"});
  EXPECT_EQ(nlohmann::json::parse(finished.out), nlohmann::json::parse(R"({
    "format": "dicom", "slices": 4, "height": 2, "width": 3, "type": "u16", "channels": 1,
    "spacing": [12, 4, null], "dataset": null, "datasets": [], "shape": null, "axes": null, "notes": []})"));
  EXPECT_EQ(run({"info", "scan", "--transpose"}).out,
            "format    dicom\nslices    4\nheight    3\nwidth     2\ntype      u16\nchannels  1\n"
            "spacing   4, 12, unknown µm (x, y, z)\n");
  EXPECT_THAT(run({"info", folder.write("a.txt", "1\n2\n3\n")}).out,
              testing::HasSubstr("width     3\n"));
  expect_error({"info", "scan", "--json", "scan"}, 2, "is an input");
  expect_error({"info", "scan", "--channel", "-1"}, 2, "a number from 0");
  expect_error({"info", "scan", "--axes", "zyx"}, 2, "--axes is for arrays");
  expect_error({"info", folder.write("cut.dcm", folder.read("scan").substr(0, 350))}, 1, "cut.dcm");
}

TEST_F(Info, ApplyTakesAFilesSpacingOnlyWhenAsked) {
  folder.write("a.dcm", Dicom(1, 4, 1, 8, {0, 0, 9, 9}).bytes());
  const auto csv = [&](Arguments words) {
    words.insert(words.begin(), {"apply", "surface", "a.dcm", "-o", "a.csv", "--set", "skip=0",
                                 "--set", "depth=1", "--set", "threshold=5", "--device", "cpu"});
    EXPECT_EQ(run_without_card(words).err, "");
    return folder.read("a.csv");
  };
  EXPECT_EQ(csv({}), "column,row\n0,2\n");
  EXPECT_EQ(csv({"--spacing", "auto"}), "column,row,depth_um\n0,2,8\n");
  EXPECT_EQ(csv({"--height-map", "map.csv"}), "column,row\n0,2\n");
  EXPECT_EQ(folder.read("map.csv"), "8\n");
  expect_error({"apply", "surface", "sample:oct", "-o", "a.csv", "--spacing", "auto"}, 1,
               "sample:oct gives no spacing");
}

}  // namespace
}  // namespace ks::test
