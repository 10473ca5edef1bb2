// In histogram_plain.cu every pixel is an atomic in global memory. Here each block counts into a
// private histogram in shared memory, and adds that to the output once. A few blocks for each
// multiprocessor stride over the image, four pixels to a load, so there are few such additions.
#pragma kernelscope contract 2
#pragma kernelscope new_filter histogram
#pragma kernelscope reference histogram_plain.cu
#pragma kernelscope block 256
#pragma kernelscope tune BLOCKS_PER_SM 2 1 4 8
#pragma kernelscope input src u8[height][width]
#pragma kernelscope output bins u32[256] = 0
#pragma kernelscope launch count_privately<<<min(BLOCKS_PER_SM * SM_COUNT, ceil_div(width * height, 16 * BLOCK_X)), block>>>(src, bins, width * height)

__global__ void count_privately(const unsigned char* src, unsigned* bins, int pixels) {
  __shared__ unsigned counts[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();  // every counter is zero before any thread adds to it

  const int first = blockIdx.x * blockDim.x + threadIdx.x;
  const int threads = gridDim.x * blockDim.x;
  for (int i = first; i < pixels / 4; i += threads) {
    const uchar4 four = reinterpret_cast<const uchar4*>(src)[i];
    atomicAdd(&counts[four.x], 1);
    atomicAdd(&counts[four.y], 1);
    atomicAdd(&counts[four.z], 1);
    atomicAdd(&counts[four.w], 1);
  }
  for (int i = pixels / 4 * 4 + first; i < pixels; i += threads) atomicAdd(&counts[src[i]], 1);
  __syncthreads();  // the block's counts are complete before they are passed on

  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) {
    if (counts[bin] != 0) atomicAdd(&bins[bin], counts[bin]);
  }
}
