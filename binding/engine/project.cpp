#include "engine/project.h"

#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>

#include "engine/kernels.h"

namespace sumscope {
namespace {

#ifdef SUMSCOPE_AVX2_KERNELS
// Our kernels as a step of autograd. Weights never need gradients.
struct OwnProduct : torch::autograd::Function<OwnProduct> {
  using Context = torch::autograd::AutogradContext;
  static constexpr int64_t kMostStreamed = 10;

  static at::Tensor forward(Context* context, const at::Tensor& x, const at::Tensor& weight,
                            const at::Tensor& bias) {
    context->save_for_backward({weight});
    return (x.size(0) <= kMostStreamed ? stream_product : panel_product)(x, weight, bias);
  }

  static std::vector<at::Tensor> backward(Context* context, const std::vector<at::Tensor>& upstream) {
    return {upstream[0].mm(context->get_saved_variables()[0]), {}, {}};
  }
};
#endif

at::Tensor project_cpu(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
#ifdef SUMSCOPE_AVX2_KERNELS
  const bool avx512 = __builtin_cpu_supports("avx512f");
  if (x.scalar_type() != at::kFloat && !avx512) {
    // Older processors have no half-precision products, and libtorch's stand-in is very slow.
    return project_cpu(x.to(at::kFloat), weight.to(at::kFloat), bias.to(at::kFloat)).to(x.scalar_type());
  }
  // With more rows the BLAS is as quick, and sooner where it has twice our lanes.
  const bool few = x.size(0) <= (avx512 ? 48 : 288) && x.size(1) % 8 == 0 && x.scalar_type() == at::kFloat;
  if (few && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return OwnProduct::apply(x.contiguous(), weight.contiguous(), bias.contiguous());
  }
#endif
  return at::linear(x, weight, bias);
}

}  // namespace

at::Tensor project(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  TORCH_CHECK(x.dim() == 2 && weight.dim() == 2 && bias.dim() == 1 && x.size(1) == weight.size(1) &&
                  bias.size(0) == weight.size(0),
              "cannot project ", x.sizes(), " by ", weight.sizes(), " and ", bias.sizes());
  return x.is_cpu() ? project_cpu(x, weight, bias) : at::linear(x, weight, bias);
}

TORCH_LIBRARY(sumscope, library) { library.def("project", project); }

}  // namespace sumscope
