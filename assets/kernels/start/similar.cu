// The k most similar pixels around each pixel, a thread per pixel. Save this file, and kernelscope
// runs it.
//
// The contract (docs/contract.md has all of it):
//   Sample       uint8_t, uint16_t or float; CHANNELS is 1 or 3. The file is compiled for each.
//   in           channel c of the pixel (x, y) is at [y * pitch + x * CHANNELS + c].
//   out          its k matches, each a Match {int8_t dx, dy}, start at [y * p.out_pitch + x * p.k].
//   Params       int radius (up to 32), k (up to 16), out_pitch
//   the grid     covers the image with blocks, so some threads lie outside it.
// Candidates are the other pixels within the radius and the image, in the order (difference,
// dx * dx + dy * dy, dy, dx). A NaN difference is no candidate. Slots left over hold (0, 0).
#pragma kernelscope contract 1
#pragma kernelscope filter similar
#pragma kernelscope block 32x8

struct Candidate {
  float difference;
  int distance;
  Match match;
};

// Candidates come in the order of dy and dx, so on a tie the earlier one stays ahead.
__device__ bool is_better(const Candidate& a, const Candidate& b) {
  return a.difference < b.difference || (a.difference == b.difference && a.distance < b.distance);
}

__global__ void kernel(const Sample* in, Match* out, int width, int height, int pitch, Params p) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const Sample* centre = in + y * pitch + x * CHANNELS;

  Candidate best[17];  // sorted, with room for the one that drops out
  int count = 0;
  for (int dy = max(-p.radius, -y); dy <= min(p.radius, height - 1 - y); ++dy) {
    for (int dx = max(-p.radius, -x); dx <= min(p.radius, width - 1 - x); ++dx) {
      Candidate next{0, dx * dx + dy * dy, {int8_t(dx), int8_t(dy)}};
      for (int c = 0; c < CHANNELS; ++c)
        next.difference += fabsf(float(centre[c]) - float(centre[dy * pitch + dx * CHANNELS + c]));
      if (next.distance == 0 || isnan(next.difference)) continue;

      int slot = count;
      for (; slot > 0 && is_better(next, best[slot - 1]); --slot) best[slot] = best[slot - 1];
      best[slot] = next;
      count = min(count + 1, p.k);
    }
  }
  for (int slot = 0; slot < p.k; ++slot)
    out[y * p.out_pitch + x * p.k + slot] = slot < count ? best[slot].match : Match{0, 0};
}
