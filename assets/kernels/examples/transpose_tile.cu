// transpose_plain.cu scatters its stores. Here a block of 32×8 threads reads a tile of 32×32 along
// its rows into shared memory, and writes the tile's columns out as rows, so both are coalesced.
//
// Reading a column of the tile would put all 32 lanes in one bank. PADDING adds a word to each row,
// which moves each row on by one bank; set it to 0 to see the bank conflicts.
#pragma kernelscope contract 2
#pragma kernelscope new_filter transpose
#pragma kernelscope reference transpose_plain.cu
#pragma kernelscope tune PADDING 1 0
#pragma kernelscope input src f32[height][width]
#pragma kernelscope output dst f32[width][height]
#pragma kernelscope launch transpose_by_tiles<<<dim3(ceil_div(width, 32), ceil_div(height, 32)), dim3(32, 8)>>>(src, dst, width, height)

__global__ void transpose_by_tiles(const float* src, float* dst, int width, int height) {
  __shared__ float tile[32][32 + PADDING];
  const int left = blockIdx.x * 32;
  const int top = blockIdx.y * 32;
  const int lane = threadIdx.x;

#pragma unroll
  for (int step = 0; step < 32; step += 8) {
    const int row = threadIdx.y + step;
    if (left + lane < width && top + row < height)
      tile[row][lane] = src[(top + row) * width + left + lane];
  }
  __syncthreads();  // the whole tile is written before its columns are read

#pragma unroll
  for (int step = 0; step < 32; step += 8) {
    const int column = threadIdx.y + step;
    if (top + lane < height && left + column < width)
      dst[(left + column) * height + top + lane] = tile[lane][column];
  }
}
