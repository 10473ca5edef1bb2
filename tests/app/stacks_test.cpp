// Folders, lists of files and raw data.
#include <future>

#include "app/export/export.hpp"
#include "app/sources/source.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scan_files.hpp"

namespace ks::test {
namespace {

using namespace std::string_literals;
namespace fs = std::filesystem;

class Stacks : public testing::Test {
 protected:
  std::string slice(const std::string& name) { return folder.write(name, "P2 1 1 9 7"); }

  static Arguments names(const Source& source) {
    Arguments all;
    for (int i = 0; i < source.slice_count(); ++i) all.push_back(source.slice_name(i));
    return all;
  }

  static auto loading(const Source& source, int slice) {
    return [&source, slice] { static_cast<void>(source.load(slice)); };
  }

  Scratch folder;
};

TEST_F(Stacks, AFolderIsItsImagesInNaturalOrder) {
  for (const char* name : {"s10.pgm", "S2.PGM", "s1", ".hidden.pgm"}) slice(name);
  folder.write("notes.txt", "left eye");
  folder.write("Thumbs.db", "\0\1\2"s);
  folder.write("done", "");
  fs::create_directory(folder / "more.png");
  EXPECT_EQ(names(Source({folder.path()})), (Arguments{"s1", "S2.PGM", "s10.pgm"}));
}

TEST_F(Stacks, NumberedFilesAreSortedAndOthersKeepTheirOrder) {
  EXPECT_EQ(names(Source({slice("s1.pgm"), slice("s10.pgm"), slice("s2.pgm")})),
            (Arguments{"s1.pgm", "s2.pgm", "s10.pgm"}));
  EXPECT_EQ(names(Source({slice("b.pgm"), slice("a.pgm")})), (Arguments{"b.pgm", "a.pgm"}));
  EXPECT_EQ(Source({folder.write("2.txt", "1"), folder.write("1.txt", "2")}).load()->name,
            "2.txt and 1.txt");
}

TEST_F(Stacks, ADamagedSliceKeepsItsPlaceAndIsNamed) {
  slice("s1.pgm");
  folder.write("s2.png", "");
  fs::create_symlink("gone", folder / "s3.png");
  slice("s4.pgm");
  const Source stack({folder.path()});
  EXPECT_THAT(loading(stack, 1), throws("s2.png: the file is empty"));
  EXPECT_THAT(loading(stack, 2), throws("s3.png: No such file"));
  EXPECT_EQ(stack.load(3)->name, "s4.pgm");
}

TEST_F(Stacks, AFundusPictureIsPassedOverAndAnOddSliceIsNot) {
  const auto stack = [&](const std::string& name, const std::string& odd,
                         const std::string& header) {
    for (const char* scan : {"/s1.pgm", "/s2.pgm", "/s4.pgm"})
      folder.write(name + scan, "P5 2 1 255\nab");
    folder.write(name + '/' + odd, header + " 255\nabcd");
    return Source({folder / name});
  };
  EXPECT_EQ(stack("a", "fundus.pgm", "P5 4 1").notes(),
            Arguments{"a: fundus.pgm is 4×1, unlike the 2×1 of the scans, and is passed over"});
  EXPECT_EQ(Source({folder / "a"}, {.selection = {.is_as_stored = true}}).slice_count(), 4);
  EXPECT_EQ(stack("b", "s0.pgm", "P5 2 2").slice_count(), 3);
  EXPECT_EQ(stack("c", "s3.pgm", "P5 2 2").slice_count(), 4);
  EXPECT_EQ(stack("d", "s5.pgm", "P5 4 1").slice_count(), 4);
  EXPECT_EQ(stack("e", "extra.pgm", "P5 2 1").slice_count(), 4);
}

TEST_F(Stacks, PicturesNamedAsThumbnailsArePassedOverUnlessAllAre) {
  for (const char* name : {"a/s1", "a/s1_thumb", "a/s2", "a/s2_thumb", "b/slo1", "b/slo2"})
    folder.write(name + std::string(".pgm"), "P5 2 1 255\nab");
  EXPECT_EQ(names(Source({folder / "a"})), (Arguments{"s1.pgm", "s2.pgm"}));
  EXPECT_EQ(Source({folder / "b"}).slice_count(), 2);
  EXPECT_THAT([&] { Source({folder.path()}); }, throws("the folders within it have to be named"));
}

TEST_F(Stacks, AContainerBesidePicturesIsNoSlice) {
  slice("s1.pgm");
  folder.write("labels.nii", Nifti{{2, 2, 2}}.header() + "12345678");
  EXPECT_EQ(names(Source({folder.path()})), Arguments{"s1.pgm"});
  fs::remove(folder / "s1.pgm");
  EXPECT_EQ(Source({folder.path()}).slice_count(), 2);
}

TEST_F(Stacks, AFileThatShrinksOrGoesIsNamed) {
  const std::string path = folder.write("a.raw", "1234");
  const Source stack({path}, {.raw = parse_raw_layout("2x1x2:u8")});
  fs::resize_file(path, 3);
  EXPECT_THAT(loading(stack, 1), throws("a.raw: it had 4 bytes when it was opened, and now has 3"));
  fs::remove(path);
  EXPECT_THAT(loading(stack, 1), throws("a.raw: No such file"));
}

TEST_F(Stacks, ThreadsLoadPagesAtOnce) {
  constexpr int pages = 300;
  const auto page = [](int index) {
    return image_of(SampleType::u8, 1, {1.0 * (index % 256)})->copy();
  };
  export_outputs(folder / "a.tif", {OutputKind::image, page(0).layout(), pages, true, page});
  const Source stack({folder / "a.tif"});
  const auto count_right = [&] {
    int right = 0;
    for (int i = pages - 1; i >= 0; --i)
      right += stack.load(i)->grey->value(0, 0) == i % 256 ? 1 : 0;
    return right;
  };
  auto other = std::async(std::launch::async, count_right);
  EXPECT_EQ(count_right(), pages);
  EXPECT_EQ(other.get(), pages);
}

TEST_F(Stacks, RawWithAnOffsetAndAByteOrder) {
  const std::string path = folder.write("scan.dat", "hdr\1\2\3\4\5\6\xff\xfe");
  EXPECT_THAT([&] { Source({path}); }, throws<UnknownFormat>("need --raw"));
  RawLayout raw = parse_raw_layout("2X1x2:I16");
  EXPECT_EQ(raw_layout_text(raw), "2x1x2:i16");
  EXPECT_THAT([&] { Source({path}, {.raw = raw}); },
              throws("takes 8 bytes, and the file has 11; an offset of 3 would fit"));
  raw.offset = 3;
  EXPECT_EQ(values_of(*Source({path}, {.raw = raw}).load(1)->stored), (Values{0x605, -257}));
  raw.order = ByteOrder::big;
  EXPECT_EQ(values_of(*Source({path}, {.raw = raw}).load(1)->stored), (Values{0x506, -2}));
  raw.slices = 1;
  EXPECT_THAT([&] { Source({path}, {.raw = raw}); }, throws("a slice count of 2 would fit"));
  for (const char* wrong : {"2x1", "2x1:u12", "0x1:u8", "2x1x0:u8", "40000x1:u8", "2:u8", ""})
    EXPECT_THAT([&] { parse_raw_layout(wrong); }, throws<UsageError>("WxHxN:TYPE")) << wrong;
}

TEST_F(Stacks, AFolderOfRawSlices) {
  folder.write("1.raw", "ab");
  folder.write("2.raw", "a");
  folder.write("notes.txt", "left eye");
  EXPECT_THAT([&] { Source({folder.path()}); }, throws<UnknownFormat>("holds no images"));
  const Source stack({folder.path()}, {.raw = parse_raw_layout("2x1:u8")});
  EXPECT_EQ(names(stack), (Arguments{"1.raw", "2.raw"}));
  EXPECT_THAT(loading(stack, 1), throws("2.raw: 2x1:u8 takes 2 bytes, and the file has 1"));
}

}  // namespace
}  // namespace ks::test
