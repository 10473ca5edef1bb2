// median_plain.cu sorts in local memory, with branches. A sorting network is a fixed sequence of
// min and max, so every value stays in a register and all lanes take the same steps.
//
// Sort each column of three. The median of the nine is then the median of three values: the largest
// of the lows, the median of the middles and the smallest of the highs.
#pragma kernelscope contract 2
#pragma kernelscope new_filter median
#pragma kernelscope reference median_plain.cu
#pragma kernelscope input src u8[height][width]
#pragma kernelscope output dst u8[height][width]
#pragma kernelscope launch median_by_network<<<cover(width, height), block>>>(src, dst, width, height)

struct Sorted {
  int low, middle, high;
};

__device__ Sorted sorted(int a, int b, int c) {
  return {min(min(a, b), c), max(min(a, b), min(max(a, b), c)), max(max(a, b), c)};
}

__global__ void median_by_network(const unsigned char* src, unsigned char* dst, int width,
                                  int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  const unsigned char* above = src + max(y - 1, 0) * width;
  const unsigned char* level = src + y * width;
  const unsigned char* below = src + min(y + 1, height - 1) * width;
  const auto column = [&](int at) { return sorted(above[at], level[at], below[at]); };
  const Sorted a = column(max(x - 1, 0));
  const Sorted b = column(x);
  const Sorted c = column(min(x + 1, width - 1));

  const int low = sorted(a.low, b.low, c.low).high;
  const int middle = sorted(a.middle, b.middle, c.middle).middle;
  const int high = sorted(a.high, b.high, c.high).low;
  dst[y * width + x] = sorted(low, middle, high).middle;
}
