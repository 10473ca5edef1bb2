// Surface's variant `pixel-atomic`, ported: the output starts as gaps, which is part of its time.
#pragma kernelscope contract 1
#pragma kernelscope filter surface
#pragma kernelscope block 32x8
#pragma kernelscope fill -1

__global__ void kernel(const Sample* in, int* rows, int width, int height, int pitch, Params p) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = p.skip + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y > height - p.depth) return;

  for (int below = 0; below < p.depth; ++below) {
    const Sample* row = in + (y + below) * pitch;
    if (!(row[x] >= p.threshold && row[max(x - 1, 0)] >= p.threshold &&
          row[min(x + 1, width - 1)] >= p.threshold)) {
      return;
    }
  }
  // Read as unsigned, a gap is the largest row, so any hit replaces it.
  atomicMin(reinterpret_cast<unsigned*>(rows + x), y);
}
