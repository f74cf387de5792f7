#include "engine/project.h"

#include <ATen/Parallel.h>
#include <torch/library.h>

namespace sumscope {
namespace {

#if defined(__x86_64__) && defined(_OPENMP)

using Lanes = float __attribute__((vector_size(32), aligned(4)));
constexpr int64_t kLanes = 8, kTileRows = 4, kTileOutputs = 3;  // 12 sums and 4 operands fill the registers
constexpr int64_t kFewRows = 40;                                // measured: from here up, the BLAS is quicker

// A step of beam search multiplies a few rows by every weight, so memory sets its pace. A BLAS first
// copies the weights into its own order. This reads them once, where they lie.
__attribute__((target("avx2,fma"))) void stream_outputs(const float* x, const float* weight,
                                                        const float* bias, float* y, int64_t rows, int64_t in,
                                                        int64_t out, int64_t first) {
  const float* w[kTileOutputs];  // a tile that overhangs an edge repeats its last line
  for (int o = 0; o < kTileOutputs; o++) w[o] = weight + std::min(first + o, out - 1) * in;

  for (int64_t row = 0; row < rows; row += kTileRows) {
    const float* v[kTileRows];
    for (int r = 0; r < kTileRows; r++) v[r] = x + std::min(row + r, rows - 1) * in;

    Lanes sums[kTileOutputs][kTileRows] = {};
    for (int64_t i = 0; i < in; i += kLanes) {
      for (int o = 0; o < kTileOutputs; o++) {
        __builtin_prefetch(w[o] + kTileOutputs * in + i);
        for (int r = 0; r < kTileRows; r++) {
          sums[o][r] += *reinterpret_cast<const Lanes*>(w[o] + i) * *reinterpret_cast<const Lanes*>(v[r] + i);
        }
      }
    }
    for (int o = 0; o < kTileOutputs; o++) {
      for (int r = 0; r < kTileRows; r++) {
        const Lanes s = sums[o][r];
        if (first + o >= out || row + r >= rows) continue;
        y[(row + r) * out + first + o] =
            ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7])) + bias[first + o];
      }
    }
  }
}

at::Tensor project_few(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  const int64_t rows = x.size(0), in = x.size(1), out = weight.size(0);
  at::Tensor y = at::empty({rows, out}, x.options());
  const float *xs = x.data_ptr<float>(), *ws = weight.data_ptr<float>(), *bs = bias.data_ptr<float>();
  float* ys = y.data_ptr<float>();
  at::parallel_for(0, (out + kTileOutputs - 1) / kTileOutputs, 32, [&](int64_t begin, int64_t end) {
    for (int64_t tile = begin; tile < end; tile++) {
      stream_outputs(xs, ws, bs, ys, rows, in, out, tile * kTileOutputs);
    }
  });
  return y;
}

at::Tensor project_cpu(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  if (x.scalar_type() != at::kFloat && !__builtin_cpu_supports("avx512f")) {
    // Older processors have no half-precision products, and libtorch's stand-in is very slow.
    return project_cpu(x.to(at::kFloat), weight.to(at::kFloat), bias.to(at::kFloat)).to(x.scalar_type());
  }
  const bool few = x.size(0) <= kFewRows && x.size(1) % kLanes == 0 && x.scalar_type() == at::kFloat;
  if (few && !x.requires_grad() && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return project_few(x.contiguous(), weight.contiguous(), bias.contiguous());
  }
  return at::linear(x, weight, bias);
}

#else

at::Tensor project_cpu(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  return at::linear(x, weight, bias);
}

#endif

}  // namespace

at::Tensor project(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  TORCH_CHECK(x.dim() == 2 && weight.dim() == 2 && bias.dim() == 1 && x.size(1) == weight.size(1) &&
                  bias.size(0) == weight.size(0),
              "cannot project ", x.sizes(), " by ", weight.sizes(), " and ", bias.sizes());
  return x.is_cpu() ? project_cpu(x, weight, bias) : at::linear(x, weight, bias);
}

TORCH_LIBRARY(sumscope, library) { library.def("project", project); }

}  // namespace sumscope
