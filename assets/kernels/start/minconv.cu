// The min-plus convolution of two series, a thread per output. Save this file, and kernelscope runs
// it.
//
// The contract (docs/contract.md has all of it):
//   Sample       float, double or int32_t: the file is compiled for each.
//   a, b         n and m values. They may be +inf, but never NaN or -inf, and no sum overflows.
//   c            n + m - 1 values: c[i] is the least a[j] + b[i - j].
//   the grid     covers c with blocks, so some threads lie beyond it.
#pragma kernelscope contract 1
#pragma kernelscope filter minconv
#pragma kernelscope block 256

__global__ void kernel(const Sample* a, const Sample* b, Sample* c, int n, int m) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n + m - 1) return;

  const int first = max(i - m + 1, 0);
  const int last = min(i, n - 1);
  Sample least = a[first] + b[i - first];
  for (int j = first + 1; j <= last; ++j) least = min(least, a[j] + b[i - j]);
  c[i] = least;
}
