// A copy is made from the very source that the window shows: the kernel keeps its comment and its
// body, and gets contract 1's signature and names. So the two cannot drift apart.
#include "app/kernels/own_copy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "ui/model/kernel_text.hpp"

namespace ks {
namespace {

// Each is applied in turn, to whole words only.
using Renamings = std::vector<std::pair<std::string_view, std::string_view>>;
// In place of a new text: the whole line goes.
constexpr std::string_view drop_line = "\n";

// What a filter's plain kernels have in common.
struct CopiedFilter {
  std::string_view name;
  std::string_view arguments;
  Renamings renamings;
  std::string_view helpers;
  std::string_view first_line;  // of the kernel's body
};

struct CopiedVariant {
  std::string_view filter;
  std::string_view name;
  std::string_view file;
  std::vector<std::string_view> declarations;
  std::string_view constants;  // in place of the template's parameters
  std::string_view kernel;     // its name, if it is not the file's first
  // For a kernel of two launches: the other's name. `declarations` are then a description.
  std::string_view second_kernel;
};

constexpr std::string_view image_arguments =
    "const Sample* in, Sample* out, int width, int height, int pitch, Params p";

constexpr std::string_view sobel_helpers =
    R"(// The root of gx² + gy², which for whole numbers is rounded down.
__device__ Wide length_of(Wide gx, Wide gy) {
  if (SAMPLE_IS_FLOAT) return hypotf(gx, gy);
  if (SAMPLE_BYTES == 1) return sqrtf(gx * gx + gy * gy);
  return sqrt(double(gx) * gx + double(gy) * gy);  // too large for a float
}

)";

constexpr std::string_view blur_helpers = R"(// The nearest integer, or the float itself.
__device__ Sample rounded(float sum) {
  return SAMPLE_IS_FLOAT ? sum : rintf(sum);
}

)";

constexpr std::string_view median_helpers =
    R"(// An integer that sorts as the sample does. -0 comes before 0, and NaN after infinity.
__device__ int key_of(Sample sample) {
  if (!SAMPLE_IS_FLOAT) return sample;
  const int bits = sample != sample ? 0x7fc00000 : __float_as_int(sample);
  return bits < 0 ? bits ^ 0x7fffffff : bits;
}

__device__ Sample sample_of(int key) {
  if (!SAMPLE_IS_FLOAT) return key;
  return __int_as_float(key < 0 ? key ^ 0x7fffffff : key);
}

)";

constexpr std::string_view erode_helpers = R"(constexpr bool Erodes = !DILATE;
// Loses to every sample: min and max pass over NaN.
constexpr Wide neutral = SAMPLE_IS_FLOAT ? NAN : Erodes ? FULL_SCALE : 0;

)";

constexpr std::string_view minconv_helpers = R"(// Loses to every sum, or ties.
constexpr Sample unbeaten = SAMPLE_IS_FLOAT ? INFINITY : double(INT_MAX);

)";

constexpr std::string_view similar_helpers =
    R"(// The offsets of the largest window, nearest first. An offset's place here is its rank.
struct Offsets {
  Match at[65 * 65 - 1];
  int within[2 * 32 * 32 + 2];  // how many have a dx² + dy² of at most the index
};

// A counting sort, which the compiler carries out.
__device__ constexpr Offsets nearest_first() {
  Offsets all{};
  for (int dy = -32; dy <= 32; ++dy)
    for (int dx = -32; dx <= 32; ++dx) all.within[dx * dx + dy * dy + 1] += dx != 0 || dy != 0;
  for (int i = 1; i <= 2 * 32 * 32; ++i) all.within[i] += all.within[i - 1];
  for (int8_t dy = -32; dy <= 32; ++dy)
    for (int8_t dx = -32; dx <= 32; ++dx)
      if (dx != 0 || dy != 0) all.at[all.within[dx * dx + dy * dy]++] = {dx, dy};
  return all;
}
__device__ const Offsets offsets = nearest_first();

// Differences are compared by their bits, which sort as floats do, with NaN at or after no_match.
// A key is a difference above a rank, so comparing keys settles ties too.
constexpr unsigned no_match = 0x7f800001;
constexpr int rank_bits = 13, no_rank = (1 << rank_bits) - 1;
#if SAMPLE_IS_FLOAT
using Key = uint64_t;
#else
using Key = uint32_t;
#endif

)";

// The body of a kernel of similar that has a list becomes `search`.
constexpr std::string_view search_with_slots =
    R"(template <int K>
__device__ void search({0}) {{
{1}
// A list has K >= k slots, a constant, so that it stays in registers.
__global__ void kernel({0}) {{
  if (p.k <= 8) search<8>(in, out, width, height, pitch, p);
  else search<16>(in, out, width, height, pitch, p);
}}
)";

// And that of a median whose size is a constant becomes `median`.
constexpr std::string_view median_of_each_size =
    R"(template <int Size>
__device__ void median({0}) {{
{1}
__global__ void kernel({0}) {{
  if (p.size == 3) median<3>(in, out, width, height, pitch, p);
  else if (p.size == 5) median<5>(in, out, width, height, pitch, p);
  else median<7>(in, out, width, height, pitch, p);
}}
)";

const Renamings& common_renamings() {
  static const Renamings all{
      {"uint4 shared_memory[];\n  T* tile = reinterpret_cast<T*>(shared_memory)", "T tile[]"},
      {"uint4 shared_memory[];\n  T* ring = reinterpret_cast<T*>(shared_memory)", "T ring[]"},
      {"(first_block_row + blockIdx.y)", "blockIdx.y"},
      {"constexpr (std::is_integral_v<T>)", "(!SAMPLE_IS_FLOAT)"},
      {"full_scale<T>", "FULL_SCALE"},
      {"Wide<T>", "Wide"},
      {"T", "Sample"}};
  return all;
}

const std::vector<CopiedFilter>& copied_filters() {
  static const std::vector<CopiedFilter> all{
      {"sobel", image_arguments, Renamings{{"length_of<T>", "length_of"}}, sobel_helpers},
      {"blur", image_arguments, Renamings{{"rounded<T>", "rounded"}}, blur_helpers},
      {"median", image_arguments, Renamings{{"sample_of<T>", "sample_of"}, {"size", "p.size"}},
       median_helpers},
      {"threshold", image_arguments},
      {"erode", image_arguments, Renamings{{"radius_x", "p.radius_x"}, {"radius_y", "p.radius_y"}},
       erode_helpers},
      {"surface", "const Sample* in, int* rows, int width, int height, int pitch, Params p",
       Renamings{{"p.first_row", "first_row"}, {"p.end_row", "end_row"}}, "",
       "  // A surface can start in the rows first_row … end_row - 1.\n"
       "  const int first_row = min(p.skip, height), end_row = height - p.depth + 1;\n"},
      {"similar", "const Sample* in, Match* out, int width, int height, int pitch, Params p",
       Renamings{{"using Key", drop_line},
                 {"s.offsets[rank];\n      ",
                  "offsets.at[rank];\n      if (max(abs(offset.dx), abs(offset.dy)) > p.radius) "
                  "continue;\n      "},
                 {"s.offsets[rank];\n    ",
                  "offsets.at[rank];\n    if (max(abs(offset.dx), abs(offset.dy)) > p.radius) "
                  "continue;\n    "},
                 {"  Pack<Offset, K> found;",
                  "  struct alignas(2 * K) Matches {\n    Match at[K];\n  } found;"},
                 {"Pack<Offset, K>", "Matches"},
                 {"std::bit_cast<unsigned>(", "__builtin_bit_cast(unsigned, "},
                 {"s.offsets", "offsets.at"},
                 {"s.count", "count"},
                 {"s.width", "width"},
                 {"s.height", "height"},
                 {"s.pitch", "pitch"},
                 {"s.", "p."},
                 {"Offset", "Match"},
                 {"Channels", "CHANNELS"}},
       similar_helpers,
       "  const int count = offsets.within[2 * p.radius * p.radius];  // up to the corners\n"},
      {"minconv", "const Sample* a, const Sample* b, Sample* c, int n, int m",
       Renamings{{"const int x = output", drop_line},
                 {"const T* a = in", drop_line},
                 {"const int a_step", drop_line},
                 {"const int i = (lines", drop_line},
                 {"in + (lines.are_columns ? x : y * lines.in_pitch)", "a"},
                 {"out[y * lines.out_pitch + x]", "c[i]"},
                 {"int output = first + ", "int i = "},
                 {"output < end; output", "i < n + m - 1; i"},
                 {"output >= end", "i >= n + m - 1"},
                 {" * a_step", ""},
                 {"lines.", ""},
                 {"unbeaten<T>", "unbeaten"}},
       minconv_helpers}};
  return all;
}

const std::vector<CopiedVariant>& copied_variants() {
  using Lines = std::vector<std::string_view>;
  constexpr std::string_view blur_rows =
      "launch blur_rows<<<cover(width, height), block>>>(in, sums, width, height, pitch, radius)";
  constexpr std::string_view blur_columns =
      "launch blur_columns<<<cover(width, height), block>>>(sums, out, width, height, pitch, "
      "radius)";
  constexpr std::string_view strips = "outputs_per_thread 1, 48";
  constexpr std::string_view only_3x3 = "require p.radius_x == 1 && p.radius_y == 1";
  constexpr std::string_view columns = "grid ceil_div(width, BLOCK_X)";
  constexpr std::string_view fitting = "grid min(n + m - 1, SM_COUNT * min(2048 / BLOCK_X, 32))";
  const Lines ring3{strips, "shared sizeof(Sample) * 3 * (BLOCK_X + 2)", only_3x3};
  static const std::vector<CopiedVariant> all{
      {"sobel", "global", "global"},
      {"sobel", "texture", "texture", Lines{"texture"}, "using Coordinate = float;"},
      {"sobel", "texture-volatile", "texture", Lines{"texture"},
       "using Coordinate = volatile float;"},
      {"sobel", "four-wide", "four_wide", Lines{"outputs_per_thread 4", "writes_padding"}},
      {"sobel", "tile", "tile", Lines{"shared sizeof(Sample) * (BLOCK_X + 2) * (BLOCK_Y + 2)"}},
      {"blur", "direct", "direct"},
      {"blur", "tile", "tile",
       Lines{"shared sizeof(Sample) * (BLOCK_X + 2 * p.radius) * (BLOCK_Y + 2 * p.radius)"}},
      {"blur", "separable", "separable",
       Lines{"input in Sample[height][pitch]", "buffer sums f32[height][width]",
             "output out Sample[height][pitch]", "constant weights = {weights}", blur_rows,
             blur_columns},
       "__constant__ float weights[97];", "blur_rows", "blur_columns"},
      {"median", "sort", "sort"},
      {"median", "network", "network"},
      {"threshold", "global", "global"},
      {"erode", "global", "global"},
      {"erode", "ring3", "ring", ring3,
       "constexpr int Slots = 3;\nconstexpr bool Barriers = true;"},
      {"erode", "ring4", "ring",
       Lines{strips, "shared sizeof(Sample) * 4 * (BLOCK_X + 2)", only_3x3},
       "constexpr int Slots = 4;\nconstexpr bool Barriers = true;"},
      {"erode", "ring3-unrolled", "ring", ring3, "", "erode_ring_unrolled"},
      {"erode", "ring-no-barrier", "ring", ring3,
       "constexpr int Slots = 3;\nconstexpr bool Barriers = false;"},
      {"erode", "tile", "tile",
       Lines{"shared sizeof(Sample) * (BLOCK_X + 2 * p.radius_x) * (BLOCK_Y + 2 * p.radius_y)"}},
      {"surface", "column", "column", Lines{columns}},
      {"surface", "pixel-atomic", "pixel_atomic", Lines{"fill -1"}},
      {"surface", "pixel-early", "pixel_early", Lines{"fill -1"}},
      {"surface", "tile", "tile",
       Lines{"fill -1", "shared (BLOCK_X + 2) * (BLOCK_Y + p.depth - 1)"}},
      {"surface", "reduce", "reduce", Lines{columns, "shared sizeof(int) * BLOCK_X * BLOCK_Y"}},
      {"similar", "break", "insertion", Lines{},
       "constexpr Insertion How = Insertion::shift_and_break;"},
      {"similar", "barrier", "insertion", Lines{},
       "constexpr Insertion How = Insertion::shift_and_barrier;"},
      {"similar", "overwrite", "insertion", Lines{},
       "constexpr Insertion How = Insertion::overwrite;"},
      {"similar", "overwrite-no-break", "insertion", Lines{},
       "constexpr Insertion How = Insertion::overwrite_no_break;"},
      {"similar", "passes", "passes"},
      {"similar", "branchless", "branchless"},
      {"similar", "tile", "tile",
       Lines{"shared sizeof(Sample) * CHANNELS * (BLOCK_X + 2 * p.radius) * (BLOCK_Y + 2 * "
             "p.radius)"}},
      {"minconv", "thread", "thread"},
      {"minconv", "block", "block", Lines{fitting}, "constexpr bool BadStride = false;"},
      {"minconv", "block-bad-stride", "block", Lines{fitting}, "constexpr bool BadStride = true;"},
      {"minconv", "warp", "warp",
       Lines{"grid ceil_div(n + m - 1, BLOCK_X / 32)", "require BLOCK_X % 32 == 0"}}};
  return all;
}

std::string renamed(std::string code, const Renamings& renamings) {
  const auto is_in_word = [&](std::size_t at) {
    return at < code.size() && (std::isalnum(static_cast<u8>(code[at])) != 0 || code[at] == '_');
  };
  const auto splits_word = [&](std::size_t at) { return is_in_word(at - 1) && is_in_word(at); };
  for (const auto& [old, fresh] : renamings) {
    for (std::size_t at = 0; (at = code.find(old, at)) != std::string::npos;) {
      if (splits_word(at) || splits_word(at + old.size())) {
        ++at;
      } else if (fresh == drop_line) {
        at = code.rfind('\n', at) + 1;
        code.erase(at, code.find('\n', at) + 1 - at);
      } else {
        code.replace(at, old.size(), fresh);
        at += fresh.size();
      }
    }
  }
  return code;
}

// The parts of one of our files that make a kernel.
struct KernelParts {
  std::string_view definitions;  // before the file's first kernel
  std::string_view comment;
  std::string_view head;  // from __global__ to the opening brace
  std::string_view body;  // with its closing brace
};

KernelParts parts_of(std::string_view text, std::string_view kernel) {
  const auto between = [&](std::size_t first, std::size_t end) {
    return text.substr(first, end - first);
  };
  const auto paragraph_at = [&](std::size_t at) { return text.rfind("\n\n", at) + 2; };
  const std::size_t first_kernel = text.find("__global__");
  const std::size_t head = kernel.empty() ? first_kernel : text.find(kernel);
  const std::size_t body = text.find("{\n", head) + 2;
  constexpr std::string_view opening = "namespace {\n\n";
  return {between(text.find(opening) + opening.size(), paragraph_at(first_kernel)),
          between(paragraph_at(head), text.rfind("template <", head)),
          between(text.rfind("__global__", body), body),
          between(body, text.find("\n}\n", body) + 3)};
}

}  // namespace

std::string own_copy(const Filter& filter, const Variant& variant, Block block) {
  const auto row = std::ranges::find_if(copied_variants(), [&](const CopiedVariant& it) {
    return it.filter == filter.name && it.name == variant.name;
  });
  if (row == copied_variants().end()) {
    throw UsageError(
        fmt::format("only a plain CUDA variant can be copied, and {} is not one. Choose another",
                    variant.name));
  }
  const CopiedFilter& common =
      *std::ranges::find(copied_filters(), row->filter, &CopiedFilter::name);
  const std::string_view source =
      text_of_file(variant, fmt::format("gpu/filters/{}/{}.cu", row->filter, row->file));
  const KernelParts parts = parts_of(source, row->kernel);
  const bool has_two_kernels = !row->second_kernel.empty();

  std::string text = fmt::format(
      "// A copy of {0}'s variant `{1}`. Each time you save it, kernelscope runs it.\n"
      "// Sample is the input's type, and Wide holds a sum of samples. docs/contract.md has the "
      "rest.\n"
      "#pragma kernelscope contract {3}\n#pragma kernelscope filter {0}\n"
      "#pragma kernelscope block {2}\n",
      filter.name, variant.name,
      variant.blocks.kind == BlockRule::Kind::line ? std::to_string(block.width * block.height)
                                                   : size_text(block),
      has_two_kernels ? 2 : 1);
  for (const std::string_view line : row->declarations)
    text += fmt::format("#pragma kernelscope {}\n", line);
  text += fmt::format("\n{}{}{}{}{}", common.helpers, parts.definitions, row->constants,
                      row->constants.empty() ? "" : "\n\n", parts.comment);

  const auto in_users_terms = [&](std::string_view code) {
    return renamed(renamed(std::string(code), common.renamings), common_renamings());
  };
  if (has_two_kernels) {
    const KernelParts second = parts_of(source, row->second_kernel);
    return text + renamed(in_users_terms(fmt::format("{}{}\n{}{}", parts.head, parts.body,
                                                     second.head, second.body)),
                          {{"const Gaussian p", "int radius"}, {"p.", ""}});
  }
  const std::string body = std::string(common.first_line) + in_users_terms(parts.body);
  if (body.find("Size * Size") != std::string::npos)
    return text + fmt::format(median_of_each_size, common.arguments, body);
  if (body.find("[K]") != std::string::npos)
    return text + fmt::format(search_with_slots, common.arguments, body);
  const bool has_texture = std::ranges::count(row->declarations, "texture") > 0;
  return text + fmt::format(
                    "__global__ void kernel({}{}) {{\n{}", common.arguments,
                    has_texture ? ",\n                       cudaTextureObject_t image" : "", body);
}

}  // namespace ks
