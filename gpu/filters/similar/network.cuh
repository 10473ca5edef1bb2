#pragma once

// Sorting networks for the tuned kernels. A network is a fixed list of comparators, each of which
// puts two keys in order by a minimum and a maximum. It has no branch, so a warp never diverges,
// and no index that depends on the data, so the keys stay in registers.
//
// Inserting 8 candidates one by one into a list of 8 takes 120 minima and maxima. Sorting them and
// merging the two lists takes 70.
//
// A `Comparator` has lesser(a, b), and sort(a, b, number), where `number` tells the comparators of
// a network apart.
namespace ks::similar {

constexpr int batch_size = 8;

// Batcher's odd-even merge sort.
template <class Comparator, class Key>
__device__ void sort_batch(Comparator comparator, Key (&batch)[batch_size]) {
  constexpr int count = 19;
  constexpr int pairs[count][2] = {{0, 1}, {2, 3}, {4, 5}, {6, 7},                  // sorted pairs
                                   {0, 2}, {1, 3}, {4, 6}, {5, 7}, {1, 2}, {5, 6},  // sorted fours
                                   {0, 4}, {1, 5}, {2, 6}, {3, 7}, {2, 4}, {3, 5},
                                   {1, 2}, {3, 4}, {5, 6}};
#pragma unroll
  for (int i = 0; i < count; ++i) comparator.sort(batch[pairs[i][0]], batch[pairs[i][1]], i);
}

// Bitonic merge: sorts keys that first rise and then fall.
template <class Comparator, class Key, int K>
__device__ void sort_bitonic(Comparator comparator, Key (&keys)[K]) {
#pragma unroll
  for (int stride = K / 2; stride > 0; stride /= 2) {
#pragma unroll
    for (int i = 0; i < K; ++i) {
      if ((i & stride) == 0) comparator.sort(keys[i], keys[i + stride], i + stride);
    }
  }
}

// Leaves the K least keys of `best` and `batch` in `best`, which is sorted before and after. The
// list's worst key meets the batch's best, its second worst the second best, and so on. The lesser
// keys of those pairs are the ones to keep, and they rise and then fall.
template <class Comparator, class Key, int K>
__device__ void merge_batch(Comparator comparator, Key (&best)[K], Key (&batch)[batch_size]) {
  sort_batch(comparator, batch);
#pragma unroll
  for (int i = 0; i < batch_size; ++i)
    best[K - 1 - i] = comparator.lesser(best[K - 1 - i], batch[i]);
  sort_bitonic(comparator, best);
}

template <class Comparator, class Key, int K>
__device__ void sort_keys(Comparator comparator, Key (&keys)[K]) {
  static_assert(K == batch_size || K == 2 * batch_size);
  Key batch[batch_size];
#pragma unroll
  for (int half = 0; half < K / batch_size; ++half) {
#pragma unroll
    for (int i = 0; i < batch_size; ++i) batch[i] = keys[half * batch_size + i];
    sort_batch(comparator, batch);
#pragma unroll
    for (int i = 0; i < batch_size; ++i) keys[half == 0 ? i : K - 1 - i] = batch[i];
  }
  if constexpr (K > batch_size) sort_bitonic(comparator, keys);
}

}  // namespace ks::similar
