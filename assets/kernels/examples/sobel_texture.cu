// Sobel's variant `texture`, ported: a texture as input, and a local include.
#pragma kernelscope contract 1
#pragma kernelscope filter sobel
#pragma kernelscope block 32x8
#pragma kernelscope texture

#include "sobel_result.cuh"

__global__ void kernel(const Sample*, Sample* out, int width, int height, int pitch, Params p,
                       cudaTextureObject_t texture) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const float u = x + 0.5F;
  const float v = y + 0.5F;
  out[y * pitch + x] = sobel_at(x, y, width, height, p, [&](int dx, int dy) -> Wide {
    return tex2D<Sample>(texture, u + dx, v + dy);
  });
}
