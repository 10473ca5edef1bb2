#include "gpu/filters/filters.hpp"
#include "gpu/filters/sobel/sobel.hpp"
#include "gpu/filters/sobel/tolerance.hpp"

namespace ks {
namespace sobel {

Prepare prepare_global, prepare_texture, prepare_texture_volatile, prepare_four_wide, prepare_tile,
    prepare_tuned, prepare_npp;

namespace {

std::vector<Param> params() {
  return {
      {.key = "norm",
       .kind = ParamKind::choice,
       .initial = "l1",
       .words = {"l1", "l2"},
       .help = "l1 is |gx| + |gy|; l2 is the root of gx² + gy²."},
      {.key = "border",
       .kind = ParamKind::choice,
       .initial = "replicate",
       .words = {"replicate", "zero"},
       .help = "replicate repeats the edge pixels outwards; zero sets the outermost ring to 0."},
      {.key = "threshold",
       .kind = ParamKind::level,
       .initial = "0",
       .help = "Edges weaker than this become 0."},
      {.key = "invert",
       .kind = ParamKind::flag,
       .initial = "false",
       .words = {"false", "true"},
       .help = "Dark edges on white."},
  };
}

std::vector<Variant> variants() {
  return {
      reference_variant(prepare_reference),
      {"cpu-tuned", Backend::cpu, prepare_cpu, cpu_tiles({4096, 64}),
       "Tiles on all cores, and the widest vectors that the processor has."},
      {"global", Backend::cuda, prepare_global, cuda_blocks({32, 8}),
       "A thread per pixel, with eight loads from global memory."},
      {"texture", Backend::cuda, prepare_texture, cuda_blocks({32, 8}),
       "As global, but through a texture object, which also does the border."},
      {"texture-volatile", Backend::cuda, prepare_texture_volatile, cuda_blocks({32, 8}),
       "As texture, with the coordinates kept in volatile floats: an old trick to save registers. "
       "Does it still do anything?"},
      {"four-wide", Backend::cuda, prepare_four_wide, cuda_blocks({32, 8}),
       "Four neighbouring pixels per thread, which share their loads and are stored as one word."},
      {"tile", Backend::cuda, prepare_tile, cuda_blocks({32, 8}),
       "A block loads its pixels and a halo into shared memory, once each."},
      {"tuned", Backend::cuda, prepare_tuned, cuda_warp_rows({32, 4}, 256),
       "A thread loads 16 bytes from several rows before it computes, and works on two 8-bit "
       "pixels "
       "per instruction."},
      {"npp",
       Backend::cuda,
       prepare_npp,
       {},
       "NVIDIA's library: nppiGradientVectorSobelBorder, then a conversion to the input's type."},
  };
}

Settings before_threshold(Settings settings) {
  settings.set("threshold", {0});
  settings.set("invert", {.word = "false"});
  return settings;
}

}  // namespace
}  // namespace sobel

Filter sobel_filter() {
  return {.name = "sobel",
          .summary = "Edge strength from the 3×3 Sobel masks.",
          .example = {"sample:chart"},
          .params = sobel::params(),
          .variants = sobel::variants(),
          .tolerates = sobel::tolerates,
          .before_threshold = sobel::before_threshold};
}

}  // namespace ks
