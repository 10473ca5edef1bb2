#pragma once

#include "gpu/core/job.hpp"
#include "gpu/device/device.hpp"

// What every kernel's file needs: its thread's place, and ways to turn it into a Launch.
namespace ks {

__device__ inline int grid_x() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}
__device__ inline int grid_y() {
  return blockIdx.y * blockDim.y + threadIdx.y;
}
__device__ inline int thread_in_block() {
  return threadIdx.y * blockDim.x + threadIdx.x;
}
__device__ inline int threads_in_block() {
  return blockDim.x * blockDim.y;
}

template <class T>
__device__ T* dynamic_shared() {
  extern __shared__ uint4 shared_memory[];
  return reinterpret_cast<T*>(shared_memory);
}

// The whole block fills a shared tile with `read(x, y)`, and may use it on return.
template <class T, class Read>
__device__ void fill_tile(Plane<T> tile, Read read) {
  for (int y = threadIdx.y; y < tile.height; y += blockDim.y) {
    for (int x = threadIdx.x; x < tile.width; x += blockDim.x) tile(x, y) = read(x, y);
  }
  __syncthreads();  // the whole tile is written before any thread reads what others loaded
}

template <class T>
__device__ Plane<T> shared_tile(int width, int height) {
  return {dynamic_shared<T>(), width, height, width};
}

// N samples that are loaded or stored together, by vector instructions of up to 16 bytes. Their
// address must be a multiple of their size.
template <class T, int N>
struct alignas(N * sizeof(T)) Pack {
  T at[N];
};

template <int N, class T>
__device__ Pack<T, N> load_pack(const T* first) {
  return *reinterpret_cast<const Pack<T, N>*>(first);
}

template <int N, class T>
__device__ void store_pack(T* first, const Pack<T, N>& pack) {
  *reinterpret_cast<Pack<T, N>*>(first) = pack;
}

// Enough blocks for width × height threads.
inline Grid grid_over(int width, int height, Block block, std::size_t shared_bytes = 0) {
  return {dim3(ceil_div(width, block.width), ceil_div(height, block.height)),
          dim3(block.width, block.height), shared_bytes};
}

inline Block as_line(Block block) {
  return {block.width * block.height, 1};
}

template <class... Parameters>
KernelHandle handle_of(void (*kernel)(Parameters...)) {
  return reinterpret_cast<KernelHandle>(kernel);
}

template <class... Parameters>
void launch(const Device& device, void (*kernel)(Parameters...), const Grid& grid,
            std::type_identity_t<Parameters>... arguments) {
  void* addresses[] = {&arguments..., nullptr};
  device.launch(handle_of(kernel), grid, addresses);
}

template <class Kernel, class... Arguments>
Launch bind_kernel(const Device& device, Kernel kernel, Grid grid, Arguments... arguments) {
  return [=, &device](Progress&) { launch(device, kernel, grid, arguments...); };
}

// For kernels that can be slow. The kernel's first parameter is the number to add to blockIdx.y.
template <class Kernel, class... Arguments>
Launch bind_kernel_in_bands(const Device& device, double instructions_per_thread, Kernel kernel,
                            Grid grid, Arguments... arguments) {
  const double threads_per_row =
      1.0 * grid.blocks.x * round_up(grid.threads.x * grid.threads.y, 32U);
  return device.in_bands(
      {static_cast<int>(grid.blocks.y), threads_per_row * instructions_per_thread},
      [=, &device](int first, int count) {
        Grid band = grid;
        band.blocks.y = count;
        launch(device, kernel, band, first, arguments...);
      });
}

}  // namespace ks
