// A transpose with a thread for each pixel. A warp reads 32 neighbours in a row, but writes them
// down a column, each to a sector of its own: the stores are not coalesced. transpose_tile.cu turns
// the pixels round in shared memory instead.
#pragma kernelscope contract 2
#pragma kernelscope new_filter transpose
#pragma kernelscope input src f32[height][width]
#pragma kernelscope output dst f32[width][height]
#pragma kernelscope launch transpose_directly<<<cover(width, height), block>>>(src, dst, width, height)

__global__ void transpose_directly(const float* src, float* dst, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) dst[x * height + y] = src[y * width + x];
}
