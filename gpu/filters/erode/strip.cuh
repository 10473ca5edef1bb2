#pragma once

// The two halves of a rectangle's minimum, on the pixels that a warp of tuned.cu holds in its
// registers: a chunk of 16 bytes for each lane, in each of a few rows.
#include "gpu/device/chunk.cuh"
#include "gpu/device/warp.cuh"
#include "gpu/filters/erode/word.cuh"

namespace ks::erode {

using Chunk = Pack<u32, widest_chunk>;

template <class T>
constexpr int chunk_samples = widest_chunk * word_samples<T>;

constexpr int most_strip_rows = 8;

// How many whole groups of `rows` rows all the windows of a strip have in common.
KS_HOST_DEVICE constexpr int common_groups(int reach, int rows) {
  return (reach + 2) / rows - 1;
}

// A word of samples that are all `value`.
template <class T>
__device__ u32 word_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return __float_as_uint(value);
  } else {
    return in_every_sample<T>(value);
  }
}

template <class T, class Pick, int Rows>
struct Strip {
  using Samples = Word<T, Pick>;
  Samples at[Rows][widest_chunk];

  // Makes row i the minimum of rows i … i + reach of a column of chunks, by the van Herk/Gil-Werman
  // algorithm. The reach is even and at least Rows - 2, so each window has three parts:
  //
  //   i … Rows - 2               a suffix of the head: one running minimum upwards gives them all
  //   Rows - 1 … reach           common to all windows
  //   reach + 1 … reach + i      a prefix of the tail: one running minimum downwards
  //
  // Rows go in pairs, to suit the minimum of three. column[i] loads row i's chunk, and
  // column.samples(word) unpacks one of its words. With `group_minima`, which is shared memory, the
  // whole block must make the call.
  template <class Column>
  __device__ void slide_down(Column column, int reach, Chunk* group_minima = nullptr) {
    Chunk head[Rows - 1];
    Chunk tail[Rows - 1];
#pragma unroll
    for (int i = 0; i < Rows - 1; ++i) {
      head[i] = column[i];
      tail[i] = column[reach + 1 + i];
    }
    Row common = neutral_row();
    int next_row = Rows - 1;
    if (Rows == most_strip_rows && group_minima != nullptr) {
      const int groups = common_groups(reach, Rows);
      pick_groups(column, groups, group_minima, common);
      next_row += groups * Rows;
    }
#pragma unroll 1
    for (; next_row < reach; next_row += Rows) pick_rows(column, next_row, reach, common);

#pragma unroll
    for (int w = 0; w < widest_chunk; ++w) {
      const auto of_head = [&](int i) { return column.samples(head[i].at[w]); };
      const auto of_tail = [&](int i) { return column.samples(tail[i].at[w]); };
      Samples suffixes[Rows / 2];
      suffixes[Rows / 2 - 1] = common.at[w];
#pragma unroll
      for (int i = Rows - 4; i >= 0; i -= 2)
        suffixes[i / 2] = pick(suffixes[i / 2 + 1], of_head(i + 1), of_head(i + 2));
      Samples prefix = common.at[w];
#pragma unroll
      for (int i = 0; i < Rows; i += 2) {
        if (i > 0) prefix = pick(prefix, of_tail(i - 2), of_tail(i - 1));
        at[i][w] = pick(suffixes[i / 2], prefix, of_head(i));
        at[i + 1][w] = pick(suffixes[i / 2], prefix, of_tail(i));
      }
    }
  }

  // Makes each sample the minimum of those within `radius` along its row, by doubling. A window
  // that is joined with its copies a step to the left and to the right grows by that step, and has
  // no hole as long as the step is no longer than the window. So 1, 2, 4, 8 and 16 give a radius of
  // 31. The `radius` samples at each end of the warp are spoiled.
  __device__ void slide_across(int radius) {
    int reached = 0;
    widen_within_chunks<1>(radius, reached);
#pragma unroll 1
    while (reached < radius) {
      const int lanes = min(radius - reached, 2 * reached + 1) / chunk_samples<T>;
      widen<chunk_samples<T>>(lanes);
      reached += lanes * chunk_samples<T>;
    }
  }

  // Replaces each word by `change(word, row, index in the chunk)`.
  template <class Change>
  __device__ void change_each(Change change) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
#pragma unroll
      for (int w = 0; w < widest_chunk; ++w) at[r][w] = change(at[r][w], r, w);
    }
  }

  __device__ static Chunk packed(const Samples (&row)[widest_chunk]) {
    return {row[0].bits(), row[1].bits(), row[2].bits(), row[3].bits()};
  }

 private:
  struct Row {
    Samples at[widest_chunk];
  };

  __device__ static Row neutral_row() {
    const Samples neutral = Samples::from(word_of(Pick::template neutral<T>));
    return {neutral, neutral, neutral, neutral};
  }

  // Lowers `least` by `Rows` rows from `first` on, whose loads all start before any is used. The
  // row `last` stands in for those after it.
  template <class Column>
  __device__ static void pick_rows(Column column, int first, int last, Row& least) {
    Chunk loaded[Rows];
#pragma unroll
    for (int i = 0; i < Rows; ++i) loaded[i] = column[min(first + i, last)];
#pragma unroll
    for (int i = 0; i < Rows; i += 2) {
#pragma unroll
      for (int w = 0; w < widest_chunk; ++w) {
        least.at[w] =
            pick(least.at[w], column.samples(loaded[i].at[w]), column.samples(loaded[i + 1].at[w]));
      }
    }
  }

  // Lowers `least` by the whole groups among the common rows. The next warp's groups are the same
  // but for one, so the block's warps share them out, and meet in shared memory.
  template <class Column>
  __device__ static void pick_groups(Column column, int groups, Chunk* of_block, Row& least) {
    const int warps = threads_in_block() / warp_size;
    const int block_groups_left = groups + warps - 1 - thread_in_block() / warp_size;
    Chunk* minima = of_block + thread_in_block();  // [g * warp_size] is this warp's group g
#pragma unroll 1
    for (int group = 0; group < block_groups_left; group += warps) {
      const int first = (group + 1) * Rows - 1;
      Row of_group = neutral_row();
      pick_rows(column, first, first + Rows - 1, of_group);
      minima[group * warp_size] = packed(of_group.at);
    }
    __syncthreads();  // every group's minimum is written before the warps above it read it
#pragma unroll 1
    for (int group = 0; group < groups; group += 2) {
      const Chunk a = minima[group * warp_size];
      const Chunk b = minima[min(group + 1, groups - 1) * warp_size];
#pragma unroll
      for (int w = 0; w < widest_chunk; ++w)
        least.at[w] = pick(least.at[w], Samples::from(a.at[w]), Samples::from(b.at[w]));
    }
  }

  // Steps shorter than a chunk are constants, since registers cannot be indexed at run time. Each
  // is taken until the next, twice as long, leaves no hole and divides what is missing.
  template <int Step>
  __device__ void widen_within_chunks(int radius, int& reached) {
    if constexpr (Step < chunk_samples<T>) {
      if (reached == radius) return;
#pragma unroll 1
      while (reached < radius && (reached < Step || ((radius - reached) & Step) != 0)) {
        widen<Step>(1);
        reached += Step;
      }
      widen_within_chunks<2 * Step>(radius, reached);
    }
  }

  // One step. The words on either side of a chunk come from `lanes` away, by warp shuffles.
  template <int Step>
  __device__ void widen(int lanes) {
    constexpr int per_word = word_samples<T>;
    constexpr int side = ceil_div(Step, per_word);
#pragma unroll
    for (auto& own : at) {
      Samples row[side + widest_chunk + side + 1]{};
#pragma unroll
      for (int w = 0; w < side; ++w) {
        row[w] =
            Samples::from(__shfl_up_sync(all_lanes, own[widest_chunk - side + w].bits(), lanes));
        row[side + widest_chunk + w] =
            Samples::from(__shfl_down_sync(all_lanes, own[w].bits(), lanes));
      }
#pragma unroll
      for (int w = 0; w < widest_chunk; ++w) row[side + w] = own[w];
#pragma unroll
      for (int w = 0; w < widest_chunk; ++w) {
        const int right = side + w + Step / per_word;
        own[w] = pick(Samples::template across<side * per_word - Step>(row[w], row[w + 1]), own[w],
                      Samples::template across<Step % per_word>(row[right], row[right + 1]));
      }
    }
  }
};

}  // namespace ks::erode
