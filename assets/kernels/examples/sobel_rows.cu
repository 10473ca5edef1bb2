// Where the tutorial ends: a thread takes four columns and ROWS rows, and keeps the rows that it
// has read in registers. It shows outputs per thread and a tuning constant.
#pragma kernelscope contract 1
#pragma kernelscope filter sobel
#pragma kernelscope block 32x4
#pragma kernelscope tune ROWS 4 1 2 8
#pragma kernelscope outputs_per_thread 4, ROWS
#pragma kernelscope writes_padding

#include "sobel_result.cuh"

// Rows start on multiples of 128 bytes and are padded up to the next, so four samples are one word.
struct alignas(4 * sizeof(Sample)) Four {
  Sample at[4];
};

__global__ void kernel(const Sample* in, Sample* out, int width, int height, int pitch, Params p) {
  const int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  const int top = ROWS * (blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= width || top >= height) return;

  Wide window[ROWS + 2][6];
#pragma unroll
  for (int r = 0; r < ROWS + 2; ++r) {
    const Sample* row = in + min(max(top + r - 1, 0), height - 1) * pitch;
    const Four four = *reinterpret_cast<const Four*>(row + x);
    window[r][0] = row[max(x - 1, 0)];
    window[r][5] = row[min(x + 4, width - 1)];
#pragma unroll
    for (int i = 0; i < 4; ++i) window[r][i + 1] = x + i < width ? four.at[i] : window[r][5];
  }
#pragma unroll
  for (int r = 0; r < ROWS; ++r) {
    if (top + r >= height) return;
    Four results;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      results.at[i] = sobel_at(x + i, top + r, width, height, p,
                               [&](int dx, int dy) { return window[r + 1 + dy][i + 1 + dx]; });
    }
    *reinterpret_cast<Four*>(out + (top + r) * pitch + x) = results;
  }
}
