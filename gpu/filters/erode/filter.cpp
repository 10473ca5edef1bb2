#include "gpu/filters/erode/changes.hpp"
#include "gpu/filters/erode/erode.hpp"
#include "gpu/filters/filters.hpp"

namespace ks {
namespace erode {

Prepare prepare_tuned;

namespace {

std::vector<Param> params() {
  return {
      {.key = "op",
       .kind = ParamKind::choice,
       .initial = "erode",
       .words = {"erode", "dilate", "open", "close"},
       .help =
           "erode takes the minimum and dilate the maximum; open erodes and then dilates, close "
           "the other way round."},
      {.key = "width",
       .kind = ParamKind::odd,
       .initial = "3",
       .min = 1,
       .max = 255,
       .help = "The rectangle's width in pixels."},
      {.key = "height",
       .kind = ParamKind::odd,
       .initial = "3",
       .min = 1,
       .max = 255,
       .help = "The rectangle's height in pixels."},
      {.key = "threshold",
       .kind = ParamKind::level,
       .initial = "off",
       .words = {"off", "auto"},
       .help = "First makes samples at or above this white and the others black. auto is Otsu's "
               "threshold."},
      {.key = "border",
       .kind = ParamKind::choice,
       .initial = "ignore",
       .words = {"ignore", "zero"},
       .help = "ignore counts only pixels inside the image; zero counts those outside as 0."},
  };
}

std::function<Prepare> around(PreparePass* pass) {
  return [pass](const Job& job) { return compose_on_device(job, pass); };
}

std::string only_3x3(const Task& task, Block /*block*/) {
  return Params(task.settings).is_3x3() ? "" : "does only 3×3 rectangles";
}

std::string tile_must_fit(const Task& task, Block block) {
  const Params params(task.settings);
  const Layout tile{task.output.type, block.width + 2 * params.radius_x,
                    block.height + 2 * params.radius_y};
  return shared_memory_objection(tile.row_bytes() * static_cast<std::size_t>(tile.height));
}

std::string npp_needs_finite(const Task& task, Block /*block*/) {
  const bool meets_nan = task.input->extent.has_nan && !Params(task.settings).threshold;
  return meets_nan ? "does not pass over NaN, which this image holds" : "";
}

std::vector<Variant> variants() {
  return {
      reference_variant(prepare_reference),
      {"cpu-tuned", Backend::cpu, prepare_cpu, cpu_tiles({4096, 128}),
       "Running minima down the columns, then doubling along the row, in vectors on all cores."},
      {"global", Backend::cuda, around(global_pass), cuda_blocks({32, 8}),
       "A thread per pixel reads its whole rectangle from global memory."},
      {"ring3", Backend::cuda, around(ring3_pass), cuda_line(128),
       "A thread walks down a column; the block keeps three rows in a shared ring indexed % 3, "
       "with "
       "two barriers per row.",
       only_3x3},
      {"ring4", Backend::cuda, around(ring4_pass), cuda_line(128),
       "As ring3 with a ring of four rows, so that the modulo is one AND.", only_3x3},
      {"ring3-unrolled", Backend::cuda, around(ring3_unrolled_pass), cuda_line(128),
       "As ring3, unrolled by three, so that the ring index is a constant.", only_3x3},
      {"tile", Backend::cuda, around(tile_pass), cuda_blocks({32, 8}),
       "A block loads its pixels and a halo into shared memory, once each.", tile_must_fit},
      {"tuned", Backend::cuda, prepare_tuned, cuda_warp_rows({32, 4}, 256),
       "Wide loads, running minima down the columns and doubling along the rows, all in registers. "
       "The largest rectangles take two launches."},
      {"npp",
       Backend::cuda,
       around(npp_pass),
       {},
       "NVIDIA's library at its fastest: nppiErode3x3Border, or else nppiFilterMinBorder over rows "
       "and then columns.",
       npp_needs_finite},
      {"ring-no-barrier", Backend::cuda, around(ring_no_barrier_pass), cuda_line(128),
       "ring3 without its barriers: warps read rows that their neighbours have not written yet. "
       "Try "
       "it on sample:frame.",
       only_3x3, true},
  };
}

void plan(Task& task) {
  if (task.settings.is("threshold", "auto")) task.settings.set("threshold", {task.input->otsu});
}

}  // namespace
}  // namespace erode

Filter erode_filter() {
  return {.name = "erode",
          .summary = "The minimum or maximum over a rectangle.",
          .example = {"sample:chart"},
          .params = erode::params(),
          .variants = erode::variants(),
          .plan = erode::plan,
          .extra_views = {{"changes", erode::tinted_changes, "orange: removed · blue: added"}}};
}

}  // namespace ks
