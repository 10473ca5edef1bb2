// blur_plain.cu loads (2r + 1)² pixels for each output. A Gaussian is separable: a blur along the
// rows and then one down the columns give the same sum from 2 (2r + 1) loads. A first, tiny launch
// works the weights out once. The window shows `weights` and `rows` as views of their own.
//
// The sums are rounded in another order, so a pixel may differ by 1 from the reference's.
#pragma kernelscope contract 2
#pragma kernelscope new_filter blur
#pragma kernelscope reference blur_plain.cu
#pragma kernelscope tolerance 1
#pragma kernelscope param int radius 4 1 16 "How many pixels the blur reaches: two standard deviations."
#pragma kernelscope input src u8[height][width]
#pragma kernelscope buffer weights f32[2 * radius + 1]
#pragma kernelscope buffer rows f32[height][width]
#pragma kernelscope output dst u8[height][width]
#pragma kernelscope launch make_weights<<<1, 2 * radius + 1>>>(weights, radius)
#pragma kernelscope launch blur_rows<<<cover(width, height), block>>>(src, rows, weights, width, height, radius)
#pragma kernelscope launch blur_columns<<<cover(width, height), block>>>(rows, dst, weights, width, height, radius)

__global__ void make_weights(float* weights, int radius) {
  const float falloff = -2.0F / (radius * radius);
  float total = 0;
  for (int d = -radius; d <= radius; ++d) total += __expf(falloff * (d * d));
  const int d = int(threadIdx.x) - radius;
  weights[threadIdx.x] = __expf(falloff * (d * d)) / total;
}

__global__ void blur_rows(const unsigned char* src, float* rows, const float* weights, int width,
                          int height, int radius) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  float sum = 0;
  for (int d = -radius; d <= radius; ++d)
    sum += weights[d + radius] * src[y * width + min(max(x + d, 0), width - 1)];
  rows[y * width + x] = sum;
}

// Threads still lie along a row, so each step down the columns is a coalesced load.
__global__ void blur_columns(const float* rows, unsigned char* dst, const float* weights, int width,
                             int height, int radius) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  float sum = 0;
  for (int d = -radius; d <= radius; ++d)
    sum += weights[d + radius] * rows[min(max(y + d, 0), height - 1) * width + x];
  dst[y * width + x] = sum + 0.5F;
}
