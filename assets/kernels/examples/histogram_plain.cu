// A histogram with a thread for each pixel. All of them add to the same 256 counters in global
// memory, and atomics on one address take turns, so a flat part of the image is the slowest.
// histogram_shared.cu counts in each block first.
#pragma kernelscope contract 2
#pragma kernelscope new_filter histogram
#pragma kernelscope input src u8[height][width]
#pragma kernelscope output bins u32[256] = 0
#pragma kernelscope launch count_globally<<<cover(width * height), block>>>(src, bins, width * height)

__global__ void count_globally(const unsigned char* src, unsigned* bins, int pixels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < pixels) atomicAdd(&bins[src[i]], 1);
}
