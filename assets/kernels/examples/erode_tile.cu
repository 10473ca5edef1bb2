// Erode's variant `tile`, ported: dynamic shared memory, whose size follows the block and the
// rectangle.
#pragma kernelscope contract 1
#pragma kernelscope filter erode
#pragma kernelscope block 32x8
#pragma kernelscope shared sizeof(Sample) * (BLOCK_X + 2 * p.radius_x) * (BLOCK_Y + 2 * p.radius_y)

__global__ void kernel(const Sample* in, Sample* out, int width, int height, int pitch, Params p) {
  extern __shared__ Sample tile[];
  const int tile_width = blockDim.x + 2 * p.radius_x;
  const int tile_height = blockDim.y + 2 * p.radius_y;
  const int left = blockIdx.x * blockDim.x;
  const int top = blockIdx.y * blockDim.y;

  // Repeating the edge pixels outwards changes neither a minimum nor a maximum.
  for (int ty = threadIdx.y; ty < tile_height; ty += blockDim.y) {
    const Sample* row = in + min(max(top + ty - p.radius_y, 0), height - 1) * pitch;
    for (int tx = threadIdx.x; tx < tile_width; tx += blockDim.x)
      tile[ty * tile_width + tx] = row[min(max(left + tx - p.radius_x, 0), width - 1)];
  }
  __syncthreads();  // threads read what their neighbours loaded

  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  if (x >= width || y >= height) return;
  Wide best = SAMPLE_IS_FLOAT ? NAN : DILATE ? 0 : FULL_SCALE;  // loses to every sample
  for (int dy = 0; dy <= 2 * p.radius_y; ++dy) {
    const Sample* row = tile + (threadIdx.y + dy) * tile_width + threadIdx.x;
    for (int dx = 0; dx <= 2 * p.radius_x; ++dx)
      best = DILATE ? max(best, Wide(row[dx])) : min(best, Wide(row[dx]));
  }
  out[y * pitch + x] = best;
}
