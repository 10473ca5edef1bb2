#include "gpu/device/launch.cuh"
#include "gpu/filters/sobel/sobel.hpp"

namespace ks::sobel {
namespace {

// `global` spends instructions on addresses and on the border; the texture unit does both.
// Coordinate is float, or volatile float. Early compilers recomputed the coordinates for every
// fetch and kept them all in registers, and `volatile` stopped that. Compare the two to see what it
// does today.
template <class T, class Coordinate>
__global__ void sobel_texture(Edges<T> edges, cudaTextureObject_t image) {
  const int x = grid_x();
  const int y = grid_y();
  if (!edges.in.contains(x, y)) return;
  Coordinate u = x + 0.5F;
  Coordinate v = y + 0.5F;
  edges.out(x, y) =
      edges.pixel(x, y, [&](int dx, int dy) { return tex2D<T>(image, u + dx, v + dy); });
}

template <class Coordinate>
Launch prepare_with(const Job& job) {
  const SharedTexture image = job.device->texture_of(job.input);
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    const Grid grid = grid_over(job.input.width, job.input.height, job.block);
    return owning(
        bind_kernel(*job.device, sobel_texture<T, Coordinate>, grid, Edges<T>(job), *image), image);
  });
}

}  // namespace

Launch prepare_texture(const Job& job) {
  return prepare_with<float>(job);
}

Launch prepare_texture_volatile(const Job& job) {
  return prepare_with<volatile float>(job);
}

}  // namespace ks::sobel
