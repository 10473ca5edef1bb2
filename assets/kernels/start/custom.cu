// A filter of your own, here an unsharp mask. Save this file, and kernelscope runs it.
//
// The lines below describe the launch, so the kernel can have any name and arguments, and the file
// may be a whole program (docs/contract.md has all of it):
//   param    a slider: its type, name, default, least and most.
//   input    the image, in the layout that the kernel wants. [height][width][3] would be RGB.
//   output   write every pixel of it. A buffer line, of the same form, adds scratch memory.
//   launch   repeat it for more passes. cover rounds up, so some threads lie outside the image.
// Sample is the image's own type, and FULL_SCALE its white; u8 or f32 would convert the image.
// Each save is compared with the version that you last accepted in the window, at first this one.
#pragma kernelscope contract 2
#pragma kernelscope new_filter sharpen
#pragma kernelscope param int radius 2 1 16 "How many pixels the blur reaches to each side."
#pragma kernelscope param float amount 1 -1 4 "How much detail is added; -1 leaves the blur."
#pragma kernelscope block 32x8
#pragma kernelscope input in Sample[height][width]
#pragma kernelscope output out Sample[height][width]
#pragma kernelscope launch sharpen<<<cover(width, height), block>>>(in, out, width, height, radius, amount)

__global__ void sharpen(const Sample* in, Sample* out, int width, int height, int radius,
                        float amount) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  Wide sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx)
      sum += in[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
  }
  const float centre = in[y * width + x];
  const float blurred = float(sum) / ((2 * radius + 1) * (2 * radius + 1));
  const float sharp = centre + amount * (centre - blurred);
  out[y * width + x] = SAMPLE_IS_FLOAT ? sharp : fminf(fmaxf(sharp + 0.5F, 0), FULL_SCALE);
}
