#include "gpu/filters/blur/blur.hpp"
#include "gpu/filters/filters.hpp"

namespace ks {
namespace blur {

Prepare prepare_direct, prepare_tile, prepare_tuned;

namespace {

std::string tile_must_fit(const Task& task, Block block) {
  const int radius = gaussian_of(task.settings, task.output.type).radius;
  return tile_objection(task, block, radius, radius);
}

std::vector<Variant> variants() {
  constexpr BlockRule tuned_blocks{BlockRule::Kind::threads, {16, 8}, {8, 4}, {32, 16}, 256};
  return {
      reference_variant(prepare_reference),
      {"cpu-tuned", Backend::cpu, prepare_cpu, cpu_tiles({512, 256}),
       "Each core keeps a ring of blurred rows in its cache, and sums them in vectors."},
      {"direct", Backend::cuda, prepare_direct, cuda_blocks({32, 8}),
       "A thread per pixel sums its whole square from global memory."},
      {"tile", Backend::cuda, prepare_tile, cuda_blocks({32, 8}),
       "A block loads its pixels and a halo into shared memory, once each.", tile_must_fit},
      {"separable", Backend::cuda, prepare_separable, cuda_blocks({32, 8}),
       "One launch blurs the rows and another the columns, so the work grows with the radius and "
       "not with its square."},
      {"tuned", Backend::cuda, prepare_tuned, tuned_blocks,
       "Both passes in one launch, through shared memory. A thread keeps a sliding window in "
       "registers, and tensor cores sum the rows of 8-bit samples."},
      {.name = "npp",
       .prepare = prepare_npp,
       .idea = "NVIDIA's library at its fastest: nppiFilterGaussAdvancedBorder, or a pass over the "
               "rows and one over the columns. Each pass rounds down.",
       .leniency = {2}},
  };
}

// For kernels that add or round in another way, as NPP's and users' do.
bool tolerates(const Task& task, int /*x*/, int /*y*/, double sample, double expected) {
  if (!std::isfinite(expected)) return !std::isfinite(sample);
  const bool is_real = is_float(task.output.type);
  return std::abs(sample - expected) <=
         (is_real ? 1e-5 * task.input->extent.largest_magnitude() : 1);
}

}  // namespace
}  // namespace blur

Filter blur_filter() {
  return {.name = "blur",
          .summary = "A Gaussian blur.",
          .example = {"sample:chart"},
          .params = {{.key = "sigma",
                      .kind = ParamKind::real,
                      .initial = "1",
                      .min = 0.3,
                      .max = 16,
                      .help = "The standard deviation in pixels. The blur reaches three times as "
                              "far."}},
          .variants = blur::variants(),
          .tolerates = blur::tolerates};
}

}  // namespace ks
