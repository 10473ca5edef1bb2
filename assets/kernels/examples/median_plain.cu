// The median of each 3×3 window, by an insertion sort. The sort indexes its array with a variable,
// so the array lives in local memory, and each lane's loop ends at another step. median_network.cu
// has neither.
#pragma kernelscope contract 2
#pragma kernelscope new_filter median
#pragma kernelscope input src u8[height][width]
#pragma kernelscope output dst u8[height][width]
#pragma kernelscope launch median_by_sorting<<<cover(width, height), block>>>(src, dst, width, height)

__global__ void median_by_sorting(const unsigned char* src, unsigned char* dst, int width,
                                  int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  int sorted[9];
#pragma unroll 1
  for (int count = 0; count < 9; ++count) {
    const int row = min(max(y + count / 3 - 1, 0), height - 1);
    const int value = src[row * width + min(max(x + count % 3 - 1, 0), width - 1)];
    int place = count;
    for (; place > 0 && sorted[place - 1] > value; --place) sorted[place] = sorted[place - 1];
    sorted[place] = value;
  }
  dst[y * width + x] = sorted[4];
}
