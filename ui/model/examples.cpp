#include "ui/model/examples.hpp"

namespace ks {

const std::vector<Example>& all_examples() {
  static const std::vector<Example> examples{
      {"Why is a thread per column slow?",
       "column gives each of the 512 columns one thread, which walks down until it meets the band "
       "and waits for every load on the way. The others spend a thread on each pixel or each word, "
       "and so do far more work. Compare their times, then see in the kernels tab how much of the "
       "card each one fills (waves).",
       {.setup = {.filter = "surface", .variant = "column"},
        .look = {.tab = "results", .baseline = "column"},
        .input = {{"sample:band:512"}},
        .cache = Cache::warm},
       {"column", "pixel-atomic", "pixel-early", "tile", "reduce", "tuned"}},
      {"What does a continuous path buy?",
       "surface (blue) decides each column alone; trace (orange) finds the cheapest path across "
       "them all. Zoom in to see where they part, and drag smoothness to see the path ride over "
       "the pit or go down it. The race shows what the path costs.",
       {.setup = {.filter = "trace"},
        .look = {.shows_companion = true},
        .input = {{"sample:oct"}},
        .cache = Cache::warm},
       {"cpu-tuned", "tuned"}},
      {"Do volatile and four pixels a thread help?",
       "texture-volatile keeps its coordinates in volatile floats, an old trick to save registers: "
       "set it beside texture, here and in the kernels tab (regs). four-wide shares its loads "
       "among "
       "four pixels and stores them as one word: set it beside global. The column × limit says how "
       "far each is from a plain copy.",
       {.setup = {.filter = "sobel", .variant = "four-wide"},
        .look = {.tab = "results", .baseline = "global"},
        .input = {{"sample:chart:3264x2448"}}},
       {"global", "texture", "texture-volatile", "four-wide", "tuned"}},
      {"What do a barrier and % 3 cost?",
       "ring3 keeps three rows in shared memory, indexed % 3, with two barriers a row. "
       "ring-no-barrier leaves them out, so a thread may read a row before it is written: see its "
       "verdict. ring4 turns the modulo into an AND, and ring3-unrolled into a constant: their "
       "times against ring3's are the price of % 3.",
       {.setup = {.filter = "erode", .variant = "ring-no-barrier"},
        .look = {.view = "difference", .tab = "results", .baseline = "ring3"},
        .input = {{"sample:chart:3264x2448"}}},
       {"ring3", "ring4", "ring3-unrolled", "ring-no-barrier", "tuned"}},
      {"What does break cost, and why not remove it?",
       "break leaves its insertion loop early, so the threads of a warp drift apart. "
       "overwrite-no-break just drops the break, and then one match fills every slot: read its "
       "verdict before its time. branchless is the right way to keep a warp together.",
       {.setup = {.filter = "similar", .variant = "break"},
        .look = {.tab = "results", .baseline = "break"},
        .input = {{"sample:oct"}}},
       {"break", "barrier", "branchless", "overwrite", "overwrite-no-break", "tuned"}},
      {"A thread or a block for each output?",
       "thread walks through all the sums of one output alone. block and warp share them out, and "
       "pay for a reduction. Which wins depends on how many outputs there are to keep the card "
       "busy: after the race, measure against length in the sweep tab.",
       {.setup = {.filter = "minconv", .variant = "thread"},
        .look = {.tab = "results", .baseline = "thread"},
        .input = {{"sample:series:30000:1", "sample:series:30000:2"}},
        .cache = Cache::warm},
       {"thread", "block", "warp", "tuned"}},
  };
  return examples;
}

}  // namespace ks
