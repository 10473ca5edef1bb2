// Locks, flags, counters and hints: the standard idioms, and each with one part left out.
#include "tests/sim/tiny_kernel.hpp"

namespace ks::test {
namespace {

// The first thread of each block runs the code. It knows its block b, and how many there are.
Marked in_each_block(const std::string& name, const std::string& code) {
  return {name, R"(out[at] = v; if (t != 0) return;
          [[maybe_unused]] const int b = blockIdx.y * gridDim.x + blockIdx.x, blocks = gridDim.x * gridDim.y;
          )" + code,
          R"(__device__ int lock, total, parts[64], least = 999; __device__ unsigned done;
          __device__ volatile int ready[64];)"};
}

std::vector<Marked> locks() {
  const std::string take = "while (atomicCAS(&lock, 0, 1) != 0) {}\n";
  return {
      in_each_block("Fenced",
                    take + "__threadfence(); total += v; __threadfence(); atomicExch(&lock, 0);"),
      in_each_block(
          "OpenedByAVolatileStore",
          take + "__threadfence(); total += v; __threadfence(); *(volatile int*)&lock = 0;"),
      in_each_block(
          "AroundVolatileData",
          take +
              "volatile int& sum = total; sum = sum + v; __threadfence(); atomicExch(&lock, 0);"),
      in_each_block("WithoutAcquire",
                    take + "total += v;  // <- race\n__threadfence(); atomicExch(&lock, 0);"),
      in_each_block("WithoutRelease",
                    take + "__threadfence(); total += v;  // <- race\natomicExch(&lock, 0);"),
      in_each_block("WithFencesForTheBlock", take +
                                                 "__threadfence_block(); total += v;  // <- race\n"
                                                 "__threadfence_block(); atomicExch(&lock, 0);"),
      in_each_block("OneForEachBlock", R"(while (atomicCAS(&parts[b], 0, 1) != 0) {}
          __threadfence(); total += v;  // <- race
          __threadfence(); atomicExch(&parts[b], 0);)"),
      {"OfTheLibrary", R"(out[at] = v; cuda::atomic_ref<int, cuda::thread_scope_device> ref(lock);
          while (t == 0 && ref.exchange(1, cuda::memory_order_acquire) != 0) {}
          if (t == 0) { total += v; ref.store(0, cuda::memory_order_release); })",
       "#include <cuda/atomic>\n__device__ int lock, total;"},
      {"HeldForAWholeBlock", R"(out[at] = v;
          if (t == 0) { while (atomicCAS(&lock, 0, 1) != 0) {} __threadfence(); }
          __syncthreads(); sums[t] += v; __threadfence(); __syncthreads();
          if (t == 0) atomicExch(&lock, 0);)",
       "__device__ int lock, sums[64];"},
  };
}

std::vector<Marked> flags_and_counters() {
  const std::string count =
      "parts[b] = v; __threadfence(); const unsigned ticket = atomicAdd(&done, 1);";
  return {
      in_each_block(
          "VolatileFlag",
          R"(if (b > 0) { while (!ready[b - 1]) __nanosleep(9); __threadfence(); v += parts[b - 1]; }
          parts[b] = v; __threadfence(); ready[b] = 1;)"),
      in_each_block("ValueInTheFlag", R"(int before = b > 0 ? ready[b - 1] : 1;
          while (before == 0) before = ready[b - 1];
          ready[b] = before + v;)"),
      in_each_block("FlagBeforeItsData",
                    R"(if (b > 0) { while (!ready[b - 1]) {} __threadfence(); v += parts[b - 1]; }
          __threadfence(); parts[b] = v; ready[b] = 1;  // <- race)"),
      in_each_block("WaitsForAnotherFlag",
                    R"(if (b > 1) { while (!ready[0]) {} __threadfence(); v += parts[b - 1]; }
          parts[b] = v; __threadfence(); ready[b] = 1;  // <- race)"),
      in_each_block("LastBlockResetsTheCounter",
                    count + "if (ticket == blocks - 1) total = parts[0], done = 0;"),
      in_each_block("ResetWithoutAnyFence", "if (atomicAdd(&done, 1) == blocks - 1) done = 0;"),
      in_each_block("HighestBlockResetsTheCounter",
                    "atomicMax(&total, atomicAdd(&least, 1)); "
                    "if (b == blocks - 1) least = 0;  // <- race"),
      in_each_block("CountThatNobodyLooksAt", R"(parts[b] = v;  // <- race
          __threadfence(); atomicAdd(&done, 1); __threadfence(); if (b > 0) out[at] = parts[b - 1];)"),
      in_each_block(
          "CountForAnotherPurpose",
          count + "__threadfence(); if (b > 0) out[at] = ticket + parts[b - 1];  // <- race"),
      in_each_block("AtomicOfBlockScope", "atomicAdd_block(&total, v);  // <- race"),
      {"AtomicOfBlockScopeWithinABlock",
       "atomicAdd_block(&sums[blockIdx.y][blockIdx.x], v); out[at] = v;",
       "__device__ int sums[4][3];"},
      {"EveryThreadCounts", R"(const int i = y * width + x; parts[i] = v; __threadfence();
          if (atomicInc(&done, 9999) == width * height - 1) for (int k = 0; k < width * height; ++k) v += parts[k];
          out[at] = v;)",
       "__device__ int parts[768]; __device__ unsigned done;"},
      {"CountInAWarpIsNoBarrier", R"(__shared__ int s[64], n; if (t == 0) n = 0; __syncthreads();
          s[t] = v; __threadfence_block();  // <- race
          const int place = atomicAdd(&n, 1); out[at] = place + (t > 0 ? s[t - 1] : 0);  // <- race)"},
  };
}

std::vector<Marked> hints() {
  return {
      in_each_block("BeforeAMinimum", "if (v < least) atomicMin(&least, v);"),
      in_each_block("EndsASearch", R"(for (int i = 0; i < 50; ++i) {
          if (i >= least) break;
          if (in[at + i] > 200) { atomicMin(&least, i); break; } })"),
      in_each_block("ReachesTheOutput",
                    "const int known = least; if (v < known) atomicMin(&least, v); out[at] = "
                    "known;  // <- race"),
      in_each_block("DecidesAStore",
                    "if (v < least) { atomicMin(&least, v); out[at] = 0; }  // <- race"),
      in_each_block("BeforeACount", "if (total < 5) atomicAdd(&total, 1);  // <- race"),
      in_each_block("OfAnotherPlace", "if (v > parts[b ^ 1]) atomicMax(&parts[b], v);  // <- race"),
      in_each_block("SwapThatIsNeverRetried",
                    "const int old = total; atomicCAS(&total, old, old + v);  // <- race"),
      {"InSharedMemory", R"(__shared__ int most; if (t == 0) most = 0; __syncthreads();
          if (x < width && v > most) atomicMax(&most, v); __syncthreads(); out[at] = most;)"},
      {"FirstGuessOf16Bits", R"(out[at] = v; unsigned short seen = sum, expected;
          do { expected = seen; seen = atomicCAS(&sum, expected, (unsigned short)(expected + v)); }
          while (seen != expected);)",
       "__device__ unsigned short sum;"},
  };
}

INSTANTIATE_TEST_SUITE_P(Locks, TinyKernel, testing::ValuesIn(locks()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Flags, TinyKernel, testing::ValuesIn(flags_and_counters()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Hints, TinyKernel, testing::ValuesIn(hints()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace ks::test
