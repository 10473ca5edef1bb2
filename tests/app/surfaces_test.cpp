// Labelled surfaces, and the figures about surfaces.
#include <cmath>

#include "app/sources/truth.hpp"
#include "gpu/run/surface_statistics.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/process.hpp"

namespace ks::test {
namespace {

// For images of 3×100.
Values truth(const std::string& text, int slices = 1) {
  const Scratch folder;
  return values_of(read_truth(folder.write("truth.csv", text), 3, slices, 100));
}

TEST(Truth, AsPeopleSaveIt) {
  for (const char* text :
       {"column,row\n0,7\n1,-1\n2,9.5\n", "\ufeffColumn;Row (px)\r\n0;7\r\n1;\r\n2;9,5\r\n",
        "Left eye, visit 2\n\nrow\tcolumn\npx\tpx\n9.5\t2\n7\t0\n", "0 7\n1 nan\n2 9.5",
        "slice,column,row,depth_um\n0,0,7,14\n0,1,-1,\n0,2,9.5,19\n",
        ",x,y,note\n0,0.0,7.0,ok\n1,1.0,NA,\n2,2.0,9.5e0,\"faint, 2\"\n"}) {
    EXPECT_EQ(truth(text), (Values{7, -1, 9.5})) << text;
  }
  EXPECT_EQ(truth("slice,column,row\n1,0,7\n1,2,8\n", 2), (Values{-1, -1, -1, 7, -1, 8}));
}

TEST(Truth, FractionalColumnsGoToTheNearest) {
  EXPECT_EQ(truth(" ,Area,Mean,X,Y\n1,0,80,0.333,7.5\n2,0,91,1.667,9.25\n"),
            (Values{7.5, -1, 9.25}));
  EXPECT_EQ(truth("x,y\n0.5,1\n1.5,2\n2.5,3\n"), (Values{1, 2, 3}));
  EXPECT_EQ(truth("x;y\n-0,25;1\n1,75;4\n2,25;6\n2,9;8\n"), (Values{1, -1, 6}));
  EXPECT_EQ(truth("x,y\n1.9,4\n2,5\n2.1,9\n"), (Values{-1, -1, 5}));
  EXPECT_THAT([] { truth("x,y\n3.01,4\n"); }, throws("line 2 has column 3.01"));
}

TEST(Truth, WhatDoesNotFitNamesItsCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"column,row\n1,7\n2,7\n3,7\n",
            "truth.csv: line 4 has column 3, and the input's columns are 0 to 2"},
           {"column,row\n0,7\n1,7\n", "it ends after 2 columns, and the image has 3"},
           {"column,row\n2,100\n", "line 2 has row 100"},
           {"column,row\n2,-7\n", "line 2 has row -7"},
           {"slice,column,row\n1,2,7\n", "line 2 has slice 1"},
           {"slice,column,row\n0.5,1,7\n", "not a whole number"},
           {"column,row\n2,7\n2,8\n", "line 3 gives column 2 a second"},
           {"column,row\n2,7,5\n", "line 2 has 3 cells"},
           {"column,row\n0,about 7\n2,7\n", "line 2 has 'about 7'"},
           {"column,depth_um\n2,7\n", "line 1 is not a header"},
           {"column,row\n2,-1\n", "labels no column"},
           {"7\n8\n9\n", "no table of column and row"}}) {
    EXPECT_THAT([&] { truth(text); }, throws(message)) << text;
  }
  EXPECT_THAT([] { truth("column,row\n2,7\n", 4); }, throws("the stack has 4 slices"));
}

SurfaceStatistics statistics(int width, const Values& rows) {
  return surface_statistics(*image_of(SampleType::i32, width, rows));
}

TEST(SurfaceStatistics, LeaveOutGapsAndTilt) {
  const SurfaceStatistics tilted = statistics(3, {10, 12, -1, 15, 17, 19});
  EXPECT_DOUBLE_EQ(tilted.mean, 14.6);
  EXPECT_EQ((Values{tilted.least, tilted.greatest}), (Values{10, 19}));
  EXPECT_NEAR(tilted.roughness, 0, 1e-6);
  EXPECT_DOUBLE_EQ(tilted.gap_share, 1.0 / 6);

  EXPECT_DOUBLE_EQ(statistics(2, {0, 4, 4, 0}).roughness, 2);
  EXPECT_DOUBLE_EQ(statistics(3, {0, 3, 0}).roughness, std::sqrt(2));
  EXPECT_DOUBLE_EQ(statistics(1, {0, 3, 0}).roughness, std::sqrt(2));
  EXPECT_DOUBLE_EQ(statistics(3, {0, -1, -1, -1, 3, -1, -1, -1, 0}).roughness, std::sqrt(2));
  EXPECT_TRUE(std::isnan(statistics(1, {-1}).mean));
  EXPECT_EQ(statistics(1, {-1}).gap_share, 1);
}

TEST(SurfaceErrors, CountAGapAsTheBottomRow) {
  const SurfaceErrors errors =
      surface_errors(*image_of(SampleType::i32, 2, {10, -1, 20, -1}),
                     *image_of(SampleType::f32, 2, {10.5, 89, 18.5, -1}), 100);
  EXPECT_EQ(errors.mean, 4);
  EXPECT_DOUBLE_EQ(errors.percentile_95, 1.5 + 0.9 * 8.5);
  EXPECT_EQ(errors.largest, 10);
  EXPECT_EQ(errors.labelled, 3);
  EXPECT_EQ(errors.gaps, 1);
}

}  // namespace
}  // namespace ks::test
