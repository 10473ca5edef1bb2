// A Gaussian blur, as it is defined: each thread sums the whole square around its pixel. That is
// (2r + 1)² loads and as many exponentials a pixel, which blur_separable.cu cuts down.
#pragma kernelscope contract 2
#pragma kernelscope new_filter blur
#pragma kernelscope param int radius 4 1 16 "How many pixels the blur reaches: two standard deviations."
#pragma kernelscope input src u8[height][width]
#pragma kernelscope output dst u8[height][width]
#pragma kernelscope launch blur_square<<<cover(width, height), block>>>(src, dst, width, height, radius)

__global__ void blur_square(const unsigned char* src, unsigned char* dst, int width, int height,
                            int radius) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  const float falloff = -2.0F / (radius * radius);
  float sum = 0;
  float weights = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    const unsigned char* row = src + min(max(y + dy, 0), height - 1) * width;
    for (int dx = -radius; dx <= radius; ++dx) {
      const float weight = __expf(falloff * (dx * dx + dy * dy));
      sum += weight * row[min(max(x + dx, 0), width - 1)];
      weights += weight;
    }
  }
  dst[y * width + x] = sum / weights + 0.5F;
}
