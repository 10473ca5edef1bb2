// blur, tuned: both passes in one launch, with 16 or 32 sums to a thread.
//
// Problem: `separable` spends a load, a clamp and a conversion on each multiply-add, and sends four
// bytes for each pixel to global memory and back.
//
// Idea: a block keeps the sums across in shared memory. In each pass a thread slides a window of
// samples through its registers, so that one load serves 16 or 32 multiply-adds (taps.cuh).
// The sums across of 8-bit samples are left to the tensor cores (tensor_rows.cuh).
//
//   samples, with a halo      sums across            output
//   . . . . . . . . . .       [ 16 columns ]         [4]  a thread has 4 columns
//   . . # # # # # # . .   →   [            ]    →    [ ]  of 8 rows
//   . . # # # # # # . .       lanes go down          [ ]
//   . . . . . . . . . .
//
// The rows of the halo are summed across by two blocks. Where they would outnumber the block's own,
// or not fit, the passes are two launches.
//
// Limit: instruction issue.
#include "gpu/device/device_image.hpp"
#include "gpu/filters/blur/tensor_rows.cuh"

namespace ks::blur {
namespace {

constexpr int most_threads = 256;
constexpr std::size_t most_shared_bytes = 64 * 1024;  // what a block can have on Turing

// The block's threads share out the tile, in pieces of one row.
template <int Radius, class T>
  requires(sizeof(T) > 1)
__device__ void sum_tile_across(const Taps& taps, Plane<const T> tile, SmallDivisor bands,
                                SharedSums to) {
  const int pieces = bands.value * (blockDim.x * quad / piece_columns);
#pragma unroll 1
  for (int piece = thread_in_block(); piece < pieces; piece += threads_in_block()) {
    const int column = bands.into(piece);
    const int row = piece - column * bands.value;
    const int x = column * piece_columns;
    sum_across<Radius>(taps, tile.data + row * tile.stride + x, to.at(x, row));
  }
}

// How many pieces lie below each other in a tile.
template <class T>
SmallDivisor bands_of(const TileShape& shape) {
  return SmallDivisor(ceil_div(shape.rows, sizeof(T) == 1 ? matrix_side : 1));
}

template <class T>
TileShape tile_shape(Size pixels, int radius_x, int radius_y) {
  return {sample_type_of<T>, pixels, sizeof(T) == 1 ? matrix_reach(radius_x) : radius_x, radius_y};
}

template <int Radius, class T, class Row>
__device__ void finish_columns(const Taps& taps, Plane<T> out, Row row) {
  const int x = grid_x() * quad;
  const int top = grid_y() * own_rows;
  if (x >= out.width || top >= out.height) return;
  Quad sums[own_rows]{};
  sum_down<Radius, T>(taps, row, sums);
  // Rows below the image are stored on its last row, before the true last row overwrites them.
#pragma unroll
  for (int r = own_rows - 1; r >= 0; --r)
    store_pack(words_at(out, x, min(top + r, out.height - 1)), rounded_quad<T>(sums[r]));
}

// Leaves the sums across of the block's columns in shared memory, for the rows from `top` down.
template <int Radius, class T>
__device__ SharedSums sums_across(Plane<const T> in, int top, const TileShape& shape,
                                  SmallDivisor bands, const Taps& taps) {
  const SharedSums sums{dynamic_shared<float>() + shape.bytes() / sizeof(float), shape.rows};
  sum_tile_across<Radius>(taps, stage_tile(in, blockIdx.x * blockDim.x * quad, top, shape), bands,
                          sums);
  __syncthreads();  // all sums across are written before other threads read them
  return sums;
}

template <class T, int Radius>
__global__ void __launch_bounds__(most_threads)
    blur_tuned(Plane<const T> in, Plane<T> out, TileShape shape, SmallDivisor bands,
               const __grid_constant__ Taps taps) {
  const SharedSums sums =
      sums_across<Radius>(in, blockIdx.y * blockDim.y * own_rows - taps.radius, shape, bands, taps);
  const float* own = sums.at(threadIdx.x * quad, threadIdx.y * own_rows);
  finish_columns<Radius>(taps, out,
                         [&](int row) { return load_pack<quad>(own + row * SharedSums::stride); });
}

template <class T>
__global__ void __launch_bounds__(most_threads)
    blur_tuned_rows(Plane<const T> in, Plane<float> sums, TileShape shape, SmallDivisor bands,
                    const __grid_constant__ Taps taps) {
  const int top = blockIdx.y * shape.rows;
  const SharedSums own = sums_across<0>(in, top, shape, bands, taps);
  // Lanes now go across, so that the stores are coalesced.
  const int x = grid_x() * quad;
  for (int row = threadIdx.y; row < own.rows && sums.contains(x, top + row); row += blockDim.y)
    store_pack(&sums(x, top + row), load_pack<quad>(own.at(threadIdx.x * quad, row)));
}

template <class T>
__global__ void __launch_bounds__(most_threads)
    blur_tuned_columns(Plane<const float> sums, Plane<T> out, const __grid_constant__ Taps taps) {
  const int top = grid_y() * own_rows - taps.radius;
  finish_columns<0>(taps, out, [&](int row) {
    return std::bit_cast<Quad>(load_chunk<quad>(
        words_at(sums, grid_x() * quad, __vimin_s32_relu(top + row, sums.height - 1))));
  });
}

std::size_t shared_bytes_for(const TileShape& shape, Block block) {
  const int strips = block.width * quad / SharedSums::columns;
  return shape.bytes() + sizeof(float) * strips * shape.rows * SharedSums::stride;
}

template <class T>
Launch in_two_launches(const Job& job, const Taps& taps, const Grid& columns) {
  const Layout& image = job.input;
  const Block block = job.block;
  const Size pixels{block.width * quad, block.height * piece_columns / quad};  // a piece a thread
  const TileShape shape = tile_shape<T>(pixels, taps.radius, 0);
  const Grid rows{dim3(columns.blocks.x, ceil_div(image.height, pixels.height)), columns.threads,
                  shared_bytes_for(shape, block)};
  return with_scratch(
      job.device, {SampleType::f32, image.width, image.height}, [&](const View& sums) {
        return in_sequence(
            {bind_kernel(*job.device, blur_tuned_rows<T>, rows, job.input.as<const T>(),
                         sums.as<float>(), shape, bands_of<T>(shape), taps),
             bind_kernel(*job.device, blur_tuned_columns<T>, columns, sums.as<const float>(),
                         job.output.as<T>(), taps)});
      });
}

// The kernel, and the radius that it works with.
template <class T>
auto kernel_for(int radius) {
  if constexpr (sizeof(T) > 1) {
    if (radius <= 3) return std::pair(blur_tuned<T, 3>, 3);
  }
  if (radius <= 6) return std::pair(blur_tuned<T, 6>, 6);
  if (radius > 9 && radius <= 12) return std::pair(blur_tuned<T, 12>, 12);
  return std::pair(blur_tuned<T, 0>, radius);
}

}  // namespace

Launch prepare_tuned(const Job& job) {
  const Gaussian gaussian = gaussian_of(job.settings, job.input.type);
  if (job.input.type == SampleType::u8 && gaussian.radius <= narrow_radius)
    return prepare_narrow(job, gaussian);
  if (job.input.type == SampleType::f32 && gaussian.radius == 1) return prepare_3x3(job, gaussian);
  const Size pixels{job.block.width * quad, job.block.height * own_rows};
  Grid grid =
      grid_over(ceil_div(job.input.width, quad), ceil_div(job.input.height, own_rows), job.block);
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    const auto [kernel, radius] = kernel_for<T>(gaussian.radius);
    const TileShape shape = tile_shape<T>(pixels, radius, radius);
    const std::size_t bytes = shared_bytes_for(shape, job.block);
    const bool fuses = bytes <= most_shared_bytes && 2 * radius <= pixels.height;
    // So small an image needs a thread for each pixel, unless the tensor cores do half of the work.
    const i64 threads = i64{job.input.width} * job.input.height / (quad * own_rows);
    if (!fuses && sizeof(T) > 1 && !gives_warps(*job.device, threads, 1))
      return prepare_separable(job);
    Taps taps(gaussian, job.input.type, fuses ? radius : gaussian.radius);
    SharedDeviceImage matrices;
    if constexpr (sizeof(T) == 1) {
      matrices = weight_matrices(*job.device, gaussian, taps.radius);
      taps.matrices = matrices->view().as<const uint2>().data;
    }
    if (!fuses) return owning(in_two_launches<T>(job, taps, grid), matrices);
    grid.shared_bytes = bytes;
    return owning(bind_kernel(*job.device, kernel, grid, job.input.as<const T>(),
                              job.output.as<T>(), shape, bands_of<T>(shape), taps),
                  matrices);
  });
}

}  // namespace ks::blur
