#pragma once

// What follows the gradient, for the examples of Sobel.

__device__ Wide strength_of(Wide gx, Wide gy, bool l2) {
#if SAMPLE_IS_FLOAT
  return l2 ? hypotf(gx, gy) : fabsf(gx) + fabsf(gy);
#else
  if (!l2) return min(abs(gx) + abs(gy), int(FULL_SCALE));
  // Floats hold the squares of 8-bit gradients exactly, and doubles those of 16-bit ones.
  const int root = SAMPLE_BYTES == 1 ? int(sqrtf(float(gx) * gx + float(gy) * gy))
                                     : int(sqrt(double(gx) * gx + double(gy) * gy));
  return min(root, int(FULL_SCALE));
#endif
}

// The output at (x, y), where `at(dx, dy)` reads a neighbour as a Wide.
template <class At>
__device__ Sample sobel_at(int x, int y, int width, int height, const Params& p, At at) {
  const Wide gx = (at(1, -1) - at(-1, -1)) + 2 * (at(1, 0) - at(-1, 0)) + (at(1, 1) - at(-1, 1));
  const Wide gy = (at(-1, 1) - at(-1, -1)) + 2 * (at(0, 1) - at(0, -1)) + (at(1, 1) - at(1, -1));
  Wide strength = strength_of(gx, gy, p.l2);
  const bool on_border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
  if ((p.zero_border && on_border) || strength < p.threshold) strength = 0;
  return p.invert ? FULL_SCALE - strength : strength;
}
