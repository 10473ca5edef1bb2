#include "gpu/filters/filters.hpp"
#include "gpu/filters/similar/similar.hpp"
#include "gpu/filters/similar/views.hpp"

namespace ks {
namespace similar {

Prepare prepare_break, prepare_barrier, prepare_overwrite, prepare_overwrite_no_break,
    prepare_passes, prepare_branchless, prepare_tile, prepare_tuned;

namespace {

std::vector<Param> params() {
  return {
      {.key = "radius",
       .initial = "10",
       .min = 1,
       .max = 32,
       .help = "How many pixels the search window reaches to each side."},
      {.key = "k",
       .initial = "8",
       .min = 1,
       .max = most_matches,
       .help = "How many matches are kept."},
      {.key = "metric",
       .kind = ParamKind::choice,
       .initial = "grey",
       .words = {"grey", "colour"},
       .help = "grey compares the grey plane; colour sums the differences of red, green and blue."},
  };
}

std::string tile_must_fit(const Task& task, Block block) {
  const int halo = 2 * Params(task.settings).radius;
  const Layout tile{task.operand->type(), block.width + halo, block.height + halo,
                    task.operand->channels()};
  return shared_memory_objection(tile.row_bytes() * static_cast<std::size_t>(tile.height));
}

std::vector<Variant> variants() {
  constexpr BlockRule per_pixel = cuda_blocks({32, 8}, 512);
  constexpr BlockRule voting{BlockRule::Kind::threads, {32, 8}, {warp_size, 1}, {64, 16}, 512};
  return {
      reference_variant(prepare_reference),
      {"cpu-tuned", Backend::cpu, prepare_cpu, cpu_tiles({256, 32}),
       "A vector lane per pixel and candidates nearest first, so that most are dropped after one "
       "comparison."},
      {"break", Backend::cuda, prepare_break, per_pixel,
       "Insert into a sorted list and leave the loop at once: the threads of a warp drift apart."},
      {"barrier", Backend::cuda, prepare_barrier, per_pixel,
       "As break, with the block rejoining after each candidate and before the write."},
      {"passes", Backend::cuda, prepare_passes, per_pixel,
       "k passes over the window, each finding the next best: no arrays, and k times the reads."},
      {"branchless", Backend::cuda, prepare_branchless, per_pixel,
       "Difference and offset packed into one key, which min and max insert without a branch."},
      {"tile", Backend::cuda, prepare_tile, per_pixel,
       "As branchless, from a tile in shared memory.", tile_must_fit},
      {"tuned", Backend::cuda, prepare_tuned, voting,
       "Candidates in batches of eight: a warp vote drops those that help no lane, and a sorting "
       "network merges the rest, two 8-bit pixels at a time."},
      {"overwrite",
       Backend::cuda,
       prepare_overwrite,
       per_pixel,
       "The first worse slot is overwritten and nothing shifts down, so good matches are lost.",
       {},
       true},
      {"cpu-overwrite",
       Backend::cpu,
       prepare_cpu_overwrite,
       {},
       "The mistake of overwrite on the CPU: nothing shifts down, so good matches are lost.",
       {},
       true},
      {"overwrite-no-break",
       Backend::cuda,
       prepare_overwrite_no_break,
       per_pixel,
       "As overwrite, without leaving the loop. It is faster, and fills every slot with one match.",
       {},
       true},
  };
}

void plan(Task& task) {
  if (task.settings.is("metric", "colour")) task.operand = task.input->stored;
  task.kind = OutputKind::matches;
  task.output = {SampleType::i8, task.operand->width(), task.operand->height(),
                 2 * Params(task.settings).k};
}

}  // namespace
}  // namespace similar

Filter similar_filter() {
  return {.name = "similar",
          .summary = "The k most similar pixels around every pixel.",
          .example = {"sample:oct"},
          .params = similar::params(),
          .variants = similar::variants(),
          .plan = similar::plan,
          .extra_views = {
              {"denoised", similar::denoised, "the mean of each pixel and its matches", true},
              {"k-th", similar::kth_difference, "the difference to each pixel's k-th match"}}};
}

}  // namespace ks
