// What `apply` makes of a stack, run as a script would.
#include <sys/resource.h>

#include "app/export/export_job.hpp"
#include "app/export/result_names.hpp"
#include "app/options/command_words.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/process.hpp"

namespace ks::test {
namespace {

using testing::HasSubstr;

class Export : public testing::Test {
 protected:
  // Two slices of 3×4, whose surfaces are 1, gap, gap and 3, 3, 2.
  Export() {
    std::filesystem::create_directory(folder / "scan");
    folder.write("scan/1.pgm", "P2 3 4 9  0 0 0  9 9 0  9 9 0  9 9 0");
    folder.write("scan/2.pgm", "P2 3 4 9  0 0 0  0 0 0  0 9 9  9 9 9");
  }

  static Arguments command(const Arguments& more) {
    Arguments words{"apply",   "surface", "--set",       "skip=0",   "--set",
                    "depth=1", "--set",   "threshold=5", "--device", "cpu"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }
  Finished apply(const Arguments& more) { return kernelscope(command(more), folder); }

  void expect_refusal(const Arguments& more, int status, const std::string& message) {
    const Arguments before = folder.names();
    const Finished finished = apply(more);
    EXPECT_EQ(finished.status, status) << message;
    EXPECT_THAT(finished.err, HasSubstr(message));
    EXPECT_EQ(folder.names(), before);
  }

  Scratch folder;
};

TEST_F(Export, DepthsAndErrorsInMicrometres) {
  folder.write("truth.csv", "slice,column,row\n0,0,1.5\n0,1,1\n1,0,-1\n1,2,2\n");
  const Finished finished =
      apply({"scan", "-o", "a.csv", "--spacing", "10,3.87", "--truth", "truth.csv"});
  EXPECT_EQ(folder.read("a.csv"),
            "slice,column,row,depth_um\n0,0,1,3.87\n0,1,-1,\n0,2,-1,\n"
            "1,0,3,11.61\n1,1,3,11.61\n1,2,2,7.74\n");
  EXPECT_THAT(finished.out, testing::StartsWith("mean error: 0.833 rows, 3.225 µm\n"));
  EXPECT_THAT(finished.out, HasSubstr("largest error: 2.000 rows, 7.740 µm\n"));
  EXPECT_THAT(apply({"scan", "-o", "b.csv", "--truth", "a.csv"}).out,
              HasSubstr("largest error: 0.000 rows\n"));
}

TEST_F(Export, TheHeightMapAsDataAndAsAPicture) {
  for (const char* name : {"a.npy", "a.tif"}) {
    EXPECT_THAT(apply({"scan", "-o", name, "--picture", "a.png"}).err,
                HasSubstr("violet is row 1, yellow row 3"));
    EXPECT_EQ(values_of(*sample(folder / name)->stored), (Values{1, -1, -1, 3, 3, 2}));
  }
  EXPECT_EQ(values_of(*sample(folder / "a.png")->stored),
            (Values{0x44, 0x01, 0x54, 255, 255, 255, 255, 255, 255, 0xfd, 0xe7, 0x25, 0xfd, 0xe7,
                    0x25, 0x21, 0x91, 0x8c}));
  apply({"scan", "-o", "a.npy", "--picture", "a.png", "--spacing", "10,4,35"});
  EXPECT_EQ(shape_text(*sample(folder / "a.png")), "3×7 RGB u8");
}

TEST_F(Export, TheHeightMapInMicrometresOfTissue) {
  for (const char* name : {"map.npy", "map.tif"}) {
    apply({"scan", "-o", "a.csv", "--spacing", "10,3", "--height-map", name, "--refractive-index",
           "1.5"});
    const SharedImage map = sample(folder / name)->stored;
    EXPECT_EQ(map->layout(), (Layout{SampleType::f32, 3, 2}));
    EXPECT_THAT(values_of(*map),
                testing::ElementsAre(2, testing::IsNan(), testing::IsNan(), 6, 6, 4));
  }
  EXPECT_THAT(folder.read("a.csv"), HasSubstr("1,0,3,6\n"));
  expect_refusal({"scan", "-o", "b.csv", "--height-map", "b.npy"}, 1, "gives no spacing");
  expect_refusal({"scan", "-o", "b.csv", "--height-map", "b.png"}, 2, ".npy, .tif or .csv");
  expect_refusal({"scan", "-o", "b.npy", "--height-map", "./b.npy"}, 2, "the same file");
  expect_refusal({"scan", "-o", "b.csv", "--refractive-index", "1.4"}, 2, "need --spacing");
  expect_refusal({"scan", "-o", "b.csv", "--refractive-index", "1,4"}, 2, "from 1 to 5");
}

TEST_F(Export, JoinedFoldersAreNotedAndACsvCanNameItsFiles) {
  folder.write("=b, c/1.pgm", folder.read("scan/1.pgm"));
  EXPECT_THAT(apply({"scan", "=b, c", "-o", "a.csv", "--file-names"}).err,
              HasSubstr("2 folders are joined into one stack of 3 slices"));
  EXPECT_THAT(folder.read("a.csv"),
              testing::EndsWith("1,2,2,scan/2.pgm\n2,0,1,\"'=b, c/1.pgm\"\n2,1,-1,\"'=b, "
                                "c/1.pgm\"\n2,2,-1,\"'=b, c/1.pgm\"\n"));
  EXPECT_EQ(apply({"scan", "-o", "a.csv", "--file-names"}).err, "");
  EXPECT_THAT(folder.read("a.csv"), testing::StartsWith("slice,column,row,file\n0,0,1,1.pgm\n"));
  expect_refusal({"scan", "-o", "a.npy", "--file-names"}, 2, "CSV");
}

TEST_F(Export, EachInputIsAVolumeOfItsOwnAndADamagedOneStopsNoOther) {
  folder.write("bad/1.png", "\x89PNG");
  folder.write("-x, y.pgm", folder.read("scan/2.pgm"));
  std::filesystem::create_directory(folder / "out");
  const Finished finished = apply({"bad/", "out/", "scan/", "./-x, y.pgm", "--each", "-o", "out",
                                   "--spacing", "1,2", "--height-map", "um.npy"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("2 of 3 inputs done"));
  EXPECT_EQ(folder.read("out/summary.csv"),
            "name,depth,roughness,gaps,doubt,unit,slices,error,corrected\n"
            "bad,,,,,,,cannot open bad/1.png: the file is cut short,\n"
            "scan,4.5,0.4082483,0.3333333,,um,2,,\n"
            "\"'-x, y\",5.333333,0.4714045,0,,um,1,,\n");
  apply({"scan", "-o", "alone.csv", "--spacing", "1,2"});
  EXPECT_EQ(folder.read("out/scan.csv"), folder.read("alone.csv"));
  EXPECT_EQ(shape_text(*sample(folder / "out/scan-um.npy")), "3×2 f32");
  EXPECT_EQ(apply({"scan", "--each", "-o", "new/out", "--format", "tif"}).status, 0);
  EXPECT_EQ(shape_text(*sample(folder / "new/out/scan.tif")), "3×2 f32");
  expect_refusal({"scan", "--each", "-o", "other", "--truth", "alone.csv"}, 2, "--truth");
}

TEST(ResultNames, NoTwoAreAlike) {
  EXPECT_EQ(result_names({"/p1/od/a.nii.gz", "/p2/od/a.nii.gz", "/b.dcm", "/b.vol", "/summary.png",
                          "/c.png", "/c.png", "sample:oct"}),
            (Arguments{"p1-od-a", "p2-od-a", "b.dcm", "b.vol", "summary-2", "c.png", "c.png-2",
                       "sample-oct"}));
}

TEST_F(Export, RefusalsLeaveNothingBehind) {
  folder.write("truth.csv", "slice,column,row\n0,2,1\n");
  expect_refusal({"scan", "-o", "a.png"}, 2,
                 "without loss: the name must end in .npy, .tif or .csv");
  expect_refusal({"scan", "-o", "truth.csv", "--truth", "./truth.csv"}, 2, "never overwritten");
  expect_refusal({"scan/", "-o", "scan/a.tif"}, 2, "would become a slice");
  expect_refusal({"scan", "-o", "a.csv", "--picture", "scan/a.png"}, 2, "would become a slice");
  expect_refusal({"scan", "-o", "a.csv", "--picture", "a.jpg"}, 2, "must end in .png");
  expect_refusal({"scan", "-o", "a.csv", "--picture", "no/a.png"}, 1, "cannot write no/a.png");
  expect_refusal({"scan", "-o", "a.csv", "--spacing", "3,0"}, 2, "X,Y or X,Y,Z");
  expect_refusal({"scan", "-o", "a.csv", "--raw-order", "big"}, 2, "need --raw");
  EXPECT_EQ(apply({"scan", "-o", "scan/a.csv"}).status, 0);
  folder.write("scan/3.pgm", "P2 3 4 9 0");
  expect_refusal({"scan", "-o", "a.csv", "--picture", "a.png"}, 1, "3.pgm: the file is cut short");
}

TEST_F(Export, AFullDiskLeavesTheOldFile) {
  for (const char* name : {"a.csv", "a.npy", "a.tif", "a.png"}) {
    folder.write(name, "old");
    const Arguments before = folder.names();
    const std::string line = shell_line(
        {kernelscope_path(), "apply", "sobel", "sample:oct", "--device", "cpu", "-o", name});
    const Finished finished =
        Process({"sh", "-c", "ulimit -f 8; exec " + line}, folder.path()).wait();
    EXPECT_THAT(finished.err, HasSubstr(std::string("cannot write ") + name + ": File too large"));
    EXPECT_EQ(folder.read(name), "old");
    EXPECT_EQ(folder.names(), before);
  }
}

TEST_F(Export, LostPrecisionIsNotedOnce) {
  folder.write("a.raw", "odd!odd!odd!");
  EXPECT_EQ(apply({"a.raw", "--raw", "1x1x3:u32", "-o", "a.csv"}).err,
            "a.raw, page 1: its u32 samples were rounded to f32, which loses precision\n");
}

TEST_F(Export, ACopiedCommandWritesTheSameBytesAsTheJob) {
  const std::string name = "-it's $HOME `x` \"a\"\n*.raw";
  RawLayout raw = parse_raw_layout("3x2x2:u16");
  raw.offset = 1;
  raw.order = ByteOrder::big;
  std::string samples(raw.file_bytes(), '\0');
  samples[1] = samples[7] = samples[15] = samples[21] = 1;
  const SourceOptions options{.columns = {"-a b"},
                              .raw = raw,
                              .transpose = true,
                              .flip_x = true,
                              .flip_y = true,
                              .spacing = Spacing{0.1, 1.0 / 3, 2}};

  const Filter& filter = filter_named("surface");
  Settings settings(filter.params);
  for (const auto& [key, value] : {std::pair{"skip", 0.0}, {"depth", 1.0}, {"threshold", 5.0}})
    settings.set(key, {value});
  const Variant& variant = filter.fastest(Backend::cpu);
  Progress progress;
  ExportJob job{std::make_shared<Source>(Arguments{folder.write(name, samples)}, options),
                &filter,
                settings,
                &variant,
                {7, 3},
                folder / "job.csv"};
  run_export(job, Machine{}, progress);
  EXPECT_EQ(progress.fraction(), 1);

  job.output = folder / "shell.csv";
  Arguments words = apply_words(job);
  EXPECT_THAT(shell_line(words), HasSubstr("--set depth=1 --variant cpu-tuned --block 7x3"));
  words[0] = kernelscope_path();
  EXPECT_EQ(Process({"sh", "-c", shell_line(words)}, "/").wait().err, "");
  EXPECT_EQ(folder.read("shell.csv"), folder.read("job.csv"));
  EXPECT_THAT(folder.read("job.csv"), HasSubstr("0,1,2,0.666666666667\n"));
}

TEST_F(Export, AStackLargerThanAGigabyteStreams) {
  std::filesystem::resize_file(folder.write("a.raw", ""), u64{4096} * 4096 * 72);
  ASSERT_EQ(apply({"a.raw", "--raw", "4096x4096x72:u8", "-o", "a.npy"}).status, 0);
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  EXPECT_LT(children.ru_maxrss, 1'000'000'000 / 1024);
}

}  // namespace
}  // namespace ks::test
