#pragma once

// Sorting networks for the tuned kernels. Inserting 8 candidates one by one into a list of 8 takes
// 120 minima and maxima; sorting them and merging the two lists takes 70.
namespace ks::similar {

constexpr int batch_size = 8;

// `Order` has lesser(a, b), and sort(a, b, step), which puts two keys in order.
template <class Order, class Key, int K>
__device__ void merge_batch(Order order, Key (&best)[K], Key (&batch)[batch_size]) {
  // Batcher's odd-even merge sort: pairs, then fours, then all eight.
  constexpr int pairs[19][2] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3}, {4, 6},
                                {5, 7}, {1, 2}, {5, 6}, {0, 4}, {1, 5}, {2, 6}, {3, 7},
                                {2, 4}, {3, 5}, {1, 2}, {3, 4}, {5, 6}};
#pragma unroll
  for (int i = 0; i < 19; ++i) order.sort(batch[pairs[i][0]], batch[pairs[i][1]], i);

  // Against the reversed batch, the lesser of each pair are the best K. They rise and then fall,
  // and halving strides sort such a sequence.
#pragma unroll
  for (int i = 0; i < batch_size; ++i) best[K - 1 - i] = order.lesser(best[K - 1 - i], batch[i]);
#pragma unroll
  for (int stride = K / 2; stride > 0; stride /= 2) {
#pragma unroll
    for (int i = 0; i < K; ++i) {
      if ((i & stride) == 0) order.sort(best[i], best[i + stride], i + stride);
    }
  }
}

}  // namespace ks::similar
