// The first bright surface in each column, a thread per column. Save this file, and kernelscope
// runs it.
//
// The contract (docs/contract.md has all of it):
//   Sample       uint8_t, uint16_t or float: the file is compiled for each.
//   in           the pixel (x, y) is at [y * pitch + x].
//   rows         for each column, the least y >= p.skip from which p.depth rows lie in the image
//                and are bright in columns x - 1, x and x + 1, where those exist; or -1.
//   Params       int skip, depth; threshold, which a bright sample is at or above
//   the grid     is as stated below. Without that line it covers the image, a thread per pixel.
#pragma kernelscope contract 1
#pragma kernelscope filter surface
#pragma kernelscope block 128
#pragma kernelscope grid ceil_div(width, BLOCK_X)

__global__ void kernel(const Sample* in, int* rows, int width, int height, int pitch, Params p) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= width) return;
  const int left = max(x - 1, 0);
  const int right = min(x + 1, width - 1);

  int run = 0;  // of bright rows, down to y
  int y = p.skip;
  for (; y < height && run < p.depth; ++y) {
    const Sample* row = in + y * pitch;
    const bool is_bright =
        row[left] >= p.threshold && row[x] >= p.threshold && row[right] >= p.threshold;
    run = is_bright ? run + 1 : 0;
  }
  rows[x] = run == p.depth ? y - p.depth : -1;
}
