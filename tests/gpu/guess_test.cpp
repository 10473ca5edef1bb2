// Guessing a launch for a program without a description. The simulator is the judge, so no GPU is
// needed.

#include "gpu/guess/guess.hpp"

#include "gpu/guess/meaning.hpp"
#include "tests/support/kernels.hpp"

namespace ks::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// The guess, or why there is none.
std::string guess_for(const std::string& program, const std::string& name = "mine.cu") {
  try {
    return guess_description({{name, program}}, {});
  } catch (const CompileError& error) {
    return error.what();
  }
}

std::string kernel_taking(const std::string& parameters, const std::string& statement) {
  return "__global__ void k(" + parameters + ')' + each_pixel() + statement + "\n}\n";
}

TEST(Guesses, ReadNamesInAnyCaseAndWithAffixes) {
  using enum Meaning;
  for (const auto& [meaning, names] : std::map<Meaning, Arguments>{
           {width, {"w", "WIDTH", "imageW", "numCols", "img_width", "nx", "sizeX", "iw", "ncols"}},
           {height, {"h", "imageH", "numRows", "ny", "dim_y", "imgheight"}},
           {pitch, {"pitch", "nSrcStep", "colorWidthStep", "row_stride", "dstPitchBytes"}},
           {count, {"n", "N", "size", "numPixels", "total_size", "npixels"}},
           {channels, {"channels", "numChannels", "nch"}},
           {other,
            {"filterWidth", "kernel_size", "radius", "threshold", "nLevel", "blurSize",
             "weight"}}}) {
    for (const std::string& name : names) EXPECT_EQ(meaning_of(name), meaning) << name;
  }
}

TEST(Guesses, FollowTheProgramsOwnLaunchThroughNamesAndWrappers) {
  EXPECT_EQ(guess_for("#define SIDE 8\ntemplate <class T, int N>\n" +
                          kernel_taking("T* b, T* a, int h, int w, float gain, int size",
                                        "b[i] = a[i] * gain + size + N;") +
                          R"(enum { three = 3 };
void run(float* to, float* from, float gain) {
  dim3 block; block.x = 2 * SIDE; block.y = SIDE;
  int size = argc > 1 ? atoi(argv[1]) : 5;
  k<float, three + 1><<<grid_for(image), block>>>(to, from, image.rows, image.cols, gain, size);
}
int main() { run(x, y, (float)three / 2); })",
                      "some/sobel.cu"),
            described({"new_filter sobel_mine",
                       "param float gain 1.5 0 6 \"The kernel's argument gain.\"",
                       "param int size_ 5 1 20 \"The kernel's argument size_.\"", "block 16x8",
                       "input a f32[height][width]", "output b f32[height][width]",
                       std::string("launch k<float, 4><<<cover(width, height), block>>>") +
                           "(b, a, height, width, gain, size_)"}));
}

TEST(Guesses, LetTheSimulatorChooseAmongLayouts) {
  const auto guess = [](const std::string& parameters, const std::string& statement) {
    return guess_for(kernel_taking(parameters, statement));
  };
  const std::string bytes = "uchar* in, uchar* out, int w, int h";
  EXPECT_THAT(guess(bytes, "out[i] = in[3 * i + 2];"),
              AllOf(HasSubstr("in u8[height][width][3]\n"), HasSubstr("out u8[height][width]\n")));
  EXPECT_THAT(guess(bytes, "out[i] = in[2 * w * h + i];"), HasSubstr("in u8[3][height][width]\n"));
  EXPECT_THAT(guess(bytes, "out[i] += in[i];"), HasSubstr("out u8[height][width] = 0\n"));
  EXPECT_THAT(guess(bytes, "out[x * h + y] = in[y * w + x];"),
              HasSubstr("out u8[width][height]\n"));
  EXPECT_THAT(guess(bytes, "if (x > 1 && y > 1 && x < w - 2 && y < h - 2) out[i] = in[i - 2 * w];"),
              HasSubstr("ignore_border 2\n"));
  EXPECT_THAT(
      guess(bytes + ", int channels",
            "for (int c = 0; c < channels; ++c) out[i * channels + c] = in[i * channels + c];"),
      AllOf(HasSubstr("out u8[height][width][3]\n"), HasSubstr("height, 3)")));
  EXPECT_THAT(
      guess("uchar4* rgba, int w, int h", "rgba[i].x = 0;"),
      AllOf(HasSubstr("input image u8[height][width][4]\n"), HasSubstr("output rgba = image\n")));
  EXPECT_THAT(guess("uchar* a, uchar* b, int w, int h", "uchar* to = a + i; *to = b[i];"),
              HasSubstr("input b "));
  EXPECT_THAT(guess("const uchar* in, int* bins, int w, int h", "atomicAdd(&bins[in[i]], 1);"),
              HasSubstr("bins i32[256] = 0"));
  EXPECT_THAT(
      guess("cudaTextureObject_t t, float* out, int w, int h", "out[i] = tex2D<float>(t, x, y);"),
      AllOf(HasSubstr("input t f32"), HasSubstr("(texture(t), out")));
}

TEST(Guesses, TryAPitchInSamplesAndInBytes) {
  const std::string floats = "const float* in, float* out, int w, int h, size_t step";
  EXPECT_THAT(guess_for(kernel_taking(floats, "out[y * step + x] = in[y * step + x];")),
              HasSubstr("height, pitch)"));
  EXPECT_THAT(guess_for(kernel_taking(floats,
                                      "((float*)((char*)out + y * step))[x] = ((const "
                                      "float*)((const char*)in + y * step))[x];")),
              HasSubstr("height, pitch * 4)"));
  // Only the output is pitched, so padded rows would shear the input.
  EXPECT_THAT(guess_for(kernel_taking(floats, "out[y * step + x] = in[i];")),
              HasSubstr("height, width)"));
}

TEST(Guesses, TakeTheProgramsOwnGridSharedMemoryAndTables) {
  EXPECT_THAT(
      guess_for(R"(
const int TILE = 14;
__constant__ float scale[2];
__global__ void k(const float* in, float* out, const int* mask, int w, int h) {
  extern __shared__ float tile[];
  int x = blockIdx.x * TILE + threadIdx.x - 1, y = blockIdx.y * TILE + threadIdx.y - 1;
  float& mine = tile[threadIdx.y * blockDim.x + threadIdx.x] = in[min(max(y, 0), h - 1) * w + min(max(x, 0), w - 1)];
  if (threadIdx.x % 15 && threadIdx.y % 15 && x < w && y < h) out[y * w + x] = mine * scale[1] * mask[2];
}
int main() {
  float scales[] = {0.5f, 1 / 4.0f};
  int weights[2][2] = {{1, -2}, {3, 4}};
  cudaMemcpyToSymbol(scale, scales, sizeof(scales));
  cudaMemcpy(d_mask, weights, sizeof(weights), cudaMemcpyHostToDevice);
  dim3 block(TILE + 2, TILE + 2), grid(ceil((float)img.cols / TILE), divUp(img.rows, TILE));
  k<<<grid, block, block.x * block.y * sizeof(float)>>>(a, b, d_mask, img.cols, img.rows);
})"),
      AllOf(HasSubstr("block 16x16 fixed"), HasSubstr("constant scale = {0.5, 0.25}"),
            HasSubstr("buffer mask i32[4] = {1, -2, 3, 4}"),
            HasSubstr("<<<dim3(ceil((1.0 * width) / 14), ceil_div(height, 14)), block, 1024>>>")));
}

TEST(Guesses, PreferACoverThatIsLikeTheProgramsOwnGrid) {
  EXPECT_THAT(
      guess_for(
          R"(__global__ void k(const float* in, float* out, int cols, int rows, int halfWidth) {
  const int r = blockIdx.x * blockDim.x + threadIdx.x;
  for (int c = 0; c < cols && r < rows; ++c) out[r * cols + c] = in[r * cols + c] / halfWidth;
}
int main() { k<<<(H + 63) / 64, 64>>>(a, b, W, H, 7); })"),
      AllOf(HasSubstr("block 64\n"),
            HasSubstr("<<<cover(height), block>>>(in, out, width, height, halfWidth)")));
}

TEST(Guesses, SayWhatIsUnclear) {
  const std::string copy =
      kernel_taking("const uchar* in, uchar* out, int w, int h", "out[i] = in[i];");
  const std::string second = replaced(copy, "void k", "void other");
  for (const auto& [program, cause] : Assignments{
           {"", "there is no kernel in it"},
           {std::string(300, '{'), "may nest 256 deep"},
           {"int main() { blur<<<1, 1>>>(); }", "only launches one"},
           {copy + second, "it has 2 kernels (k, other)"},
           {kernel_taking("const uchar* a, const uchar* b, uchar* c, int w, int h",
                          "c[i] = a[i] + b[i];"),
            "unclear which of `a`, `b`, `c` is the input"},
           {kernel_taking("const uchar* in, const float* mask, uchar* out, int w, int h",
                          "out[i] = in[i] * *mask;"),
            "`mask` is unclear"},
           {"struct I { uchar* p; };" + kernel_taking("I image, int w, int h", "image.p[i] = 0;"),
            "`I image` is unclear"},
           {"__constant__ int t[9];" + replaced(copy, "= in[i]", "= t[in[i] % 9]"),
            "the values of `t` are unclear"},
           {"template <int R>" + copy, "template argument int R is unclear"},
           {replaced(copy, "= in[i]", "= in[i - 1]"), "line 5 is out-of-bounds"},
           {replaced(copy, "= in[i]", "= in[i + 1] / 3"), "line 5 is out-of-bounds"},
           {replaced(copy, "= in[i]", "= in[2 * y * 2 * w + 2 * x]"), "line 5 is out-of-bounds"},
           {replaced(copy, "out[i]", "if (x % 2) out[i]"), "is unwritten"},
           {replaced(replaced(copy, "int h", "int h, int q"), "out[i]", "out[y * q + x]"),
            "the meaning of `q` is unclear"}}) {
    EXPECT_THAT(guess_for(program), HasSubstr(cause));
  }
  EXPECT_THAT(guess_for(copy + second + "int main() { other<<<1, 32>>>(a, b, w, h); }"),
              HasSubstr("launch other<<<"));
}

}  // namespace
}  // namespace ks::test
