#include "gpu/device/device.hpp"
#include "gpu/filters/filters.hpp"
#include "gpu/filters/minconv/minconv.hpp"
#include "gpu/filters/minconv/plan.hpp"

namespace ks {
namespace minconv {

Prepare prepare_thread, prepare_block, prepare_block_bad_stride, prepare_warp, prepare_tuned_image,
    prepare_tuned_narrow, prepare_tuned_short;

namespace {

std::vector<Param> params() {
  return {
      {.key = "axis",
       .kind = ParamKind::choice,
       .initial = "rows",
       .words = {"rows", "columns", "both"},
       .help = "Which lines of an image are convolved; both is rows and then columns."},
      {.key = "shape",
       .kind = ParamKind::choice,
       .initial = "parabola",
       .words = {"parabola", "cone"},
       .help = "For an image, b[d] is weight·d² (parabola) or weight·|d| (cone)."},
      {.key = "weight",
       .kind = ParamKind::real,
       .initial = "0.05",
       .min = 0,
       .help = "For an image, the factor of b, in sample units."},
      {.key = "radius",
       .initial = "64",
       .min = 0,
       .max = 4096,
       .help = "For an image, the largest distance |d| in pixels."},
  };
}

// How many sums for each multiprocessor take as long as the launches that would prune them.
// Integers have no infinity to fill up a tile with, so their pruning is slow at the ends of the
// series.
double sums_worth_pruning(const Job& job) {
  if (job.output.type == SampleType::f64) return 6e6 / job.device->f64_cost();
  return job.output.type == SampleType::i32 ? 16e6 : 6e6;
}

Launch prepare_tuned(const Job& job) {
  const int multiprocessors = job.device->properties().multiProcessorCount;
  if (job.kind == OutputKind::image) {
    // With a handful of sums for each of a few pixels there is nothing to share, and time is
    // latency.
    const bool is_slight =
        job.second.width <= 5 && i64{job.input.width} * job.input.height <= 1024 * multiprocessors;
    return is_slight ? prepare_thread(job) : prepare_tuned_image(job);
  }
  const auto [shorter, longer] = std::minmax(job.input.width, job.second.width);
  if (shorter <= 1024 && longer >= 3 * multiprocessors * shorter) return prepare_tuned_narrow(job);
  const bool is_short = 1.0 * shorter * longer <= sums_worth_pruning(job) * multiprocessors;
  return is_short ? prepare_tuned_short(job) : prepare_tuned_long(job);
}

std::vector<Variant> variants() {
  return {
      reference_variant(prepare_reference),
      {"cpu-tuned", Backend::cpu, prepare_cpu, cpu_tiles({512, 32}),
       "Eight vectors of outputs stay in registers, and values that cannot win are passed over."},
      {"thread", Backend::cuda, prepare_thread, cuda_line(256), "A thread per output."},
      {"block", Backend::cuda, prepare_block, cuda_line(256),
       "A block per output with a reduction in shared memory; only as many blocks as fit the GPU, "
       "each taking several outputs."},
      {"warp", Backend::cuda, prepare_warp, cuda_line(256, warp_size),
       "A warp per output, reduced by shuffles."},
      {"tuned", Backend::cuda, prepare_tuned, cuda_line(128, warp_size, 128),
       "Register tiles as in a matrix product, after exact pruning of the sums that cannot win."},
      {"block-bad-stride",
       Backend::cuda,
       prepare_block_bad_stride,
       cuda_line(256),
       "block stepping by the number of threads in the grid rather than of blocks, so that outputs "
       "are skipped.",
       {},
       true},
  };
}

}  // namespace
}  // namespace minconv

Filter minconv_filter() {
  return {.name = "minconv",
          .summary = "Min-plus convolution of two series, or of an image's lines with a penalty.",
          .example = {"sample:series:10000:1", "sample:series:10000:2"},
          .params = minconv::params(),
          .variants = minconv::variants(),
          .plan = minconv::plan,
          .takes_series = true,
          .convolution_at = minconv::convolution_at};
}

}  // namespace ks
