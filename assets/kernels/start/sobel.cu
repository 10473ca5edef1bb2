// Sobel's edge strength, a thread per pixel. Save this file, and kernelscope runs it.
//
// The contract (docs/contract.md has all of it):
//   Sample       uint8_t, uint16_t or float: the file is compiled for each. FULL_SCALE is white.
//   Wide         int for integer samples, else float. SAMPLE_IS_FLOAT is 0 or 1.
//   in, out      the pixel (x, y) is at [y * pitch + x]. Write every pixel, and nothing else.
//   Params       bool l2, zero_border, invert; Wide threshold
//   the grid     covers the image with blocks, so some threads lie outside it.
#pragma kernelscope contract 1
#pragma kernelscope filter sobel
#pragma kernelscope block 32x8

__device__ Wide strength_of(Wide gx, Wide gy, bool l2) {
#if SAMPLE_IS_FLOAT
  return l2 ? hypotf(gx, gy) : fabsf(gx) + fabsf(gy);
#else
  // Doubles hold the squares of 16-bit gradients exactly.
  const int norm = l2 ? int(sqrt(double(gx) * gx + double(gy) * gy)) : abs(gx) + abs(gy);
  return min(norm, int(FULL_SCALE));
#endif
}

__global__ void kernel(const Sample* in, Sample* out, int width, int height, int pitch, Params p) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  // Edge pixels repeat outwards.
  const auto at = [&](int dx, int dy) -> Wide {
    return in[min(max(y + dy, 0), height - 1) * pitch + min(max(x + dx, 0), width - 1)];
  };
  const Wide gx = (at(1, -1) - at(-1, -1)) + 2 * (at(1, 0) - at(-1, 0)) + (at(1, 1) - at(-1, 1));
  const Wide gy = (at(-1, 1) - at(-1, -1)) + 2 * (at(0, 1) - at(0, -1)) + (at(1, 1) - at(1, -1));

  Wide strength = strength_of(gx, gy, p.l2);
  const bool on_border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
  if ((p.zero_border && on_border) || strength < p.threshold) strength = 0;
  out[y * pitch + x] = p.invert ? FULL_SCALE - strength : strength;
}
