// A filter of your own, here an unsharp mask. Save this file, and kernelscope runs it.
//
// The contract (docs/contract.md has all of it):
//   Sample       uint8_t, uint16_t or float: the file is compiled for each. FULL_SCALE is white.
//   in, out      the grey pixel (x, y) is at [y * pitch + x]. Write every pixel, and nothing else.
//   Params       a field for each param line: its type, name, default, least and most.
//   the grid     covers the image with blocks, so some threads lie outside it.
// The first file that is named for a filter is the reference for the others.
#pragma kernelscope contract 1
#pragma kernelscope new_filter sharpen
#pragma kernelscope param int radius 2 1 16 "How many pixels the blur reaches to each side."
#pragma kernelscope param float amount 1 - 1 4 "How much detail is added; -1 leaves the blur."
#pragma kernelscope block 32x8

__global__ void kernel(const Sample* in, Sample* out, int width, int height, int pitch, Params p) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  Wide sum = 0;
  for (int dy = -p.radius; dy <= p.radius; ++dy) {
    for (int dx = -p.radius; dx <= p.radius; ++dx)
      sum += in[min(max(y + dy, 0), height - 1) * pitch + min(max(x + dx, 0), width - 1)];
  }
  const float centre = in[y * pitch + x];
  const float blurred = float(sum) / ((2 * p.radius + 1) * (2 * p.radius + 1));
  const float sharp = centre + p.amount * (centre - blurred);
  out[y * pitch + x] = SAMPLE_IS_FLOAT ? sharp : fminf(fmaxf(sharp + 0.5F, 0), FULL_SCALE);
}
