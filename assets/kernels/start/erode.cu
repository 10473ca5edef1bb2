// The minimum or maximum over a rectangle, a thread per pixel. Save this file, and kernelscope runs
// it.
//
// The contract (docs/contract.md has all of it):
//   Sample       uint8_t, uint16_t or float: the file is compiled for each.
//   DILATE       0 for the minimum, 1 for the maximum: the file is compiled for both.
//   in, out      the pixel (x, y) is at [y * pitch + x]. Write every pixel, and nothing else.
//   Params       int radius_x, radius_y: how far the rectangle reaches to each side
//   the grid     covers the image with blocks, so some threads lie outside it.
// Only pixels inside the image count, and NaN is passed over. The kernel is one pass: kernelscope
// adds the threshold, the zero border, and the second pass of open and close.
#pragma kernelscope contract 1
#pragma kernelscope filter erode
#pragma kernelscope block 32x8

__device__ Wide pick(Wide a, Wide b) {
  return DILATE ? max(a, b) : min(a, b);
}

__global__ void kernel(const Sample* in, Sample* out, int width, int height, int pitch, Params p) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  Wide best = in[y * pitch + x];
  for (int row = max(y - p.radius_y, 0); row <= min(y + p.radius_y, height - 1); ++row) {
    for (int column = max(x - p.radius_x, 0); column <= min(x + p.radius_x, width - 1); ++column)
      best = pick(best, in[row * pitch + column]);
  }
  out[y * pitch + x] = best;
}
