#include "engine/project.h"

#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>

#include "engine/kernels.h"

namespace sumscope {
namespace {

#ifdef SUMSCOPE_AVX2_KERNELS

// The product in fp32, as one step of autograd. It keeps the weights as they are, and not a widened copy.
struct FloatProduct : torch::autograd::Function<FloatProduct> {
  using Context = torch::autograd::AutogradContext;

  static at::Tensor forward(Context* context, const at::Tensor& x, const at::Tensor& weight,
                            const at::Tensor& bias) {
    context->save_for_backward({weight});
    const auto widen = [](const at::Tensor& tensor) { return tensor.to(at::kFloat).contiguous(); };
    return route(x.size(0), x.size(1))(widen(x), widen(weight), widen(bias)).type_as(x);
  }

  static std::vector<at::Tensor> backward(Context* context, const std::vector<at::Tensor>& upstream) {
    const at::Tensor weight = context->get_saved_variables()[0];
    return {upstream[0].to(at::kFloat).mm(weight.to(at::kFloat)).type_as(weight), {}, {}};
  }

  // With more rows the BLAS is as quick as our kernels, and sooner where it has twice their lanes.
  static decltype(&project) route(int64_t rows, int64_t in) {
    const bool few = rows <= (__builtin_cpu_supports("avx512f") ? 48 : 288);
    if (few && in % 8 == 0 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      return rows <= 10 ? stream_product : panel_product;
    }
    return [](const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
      return at::linear(x, weight, bias);
    };
  }
};

at::Tensor project_cpu(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  // Where the processor has no half-precision products, libtorch's stand-in is far slower than widening.
  const bool native_half = x.scalar_type() == at::kBFloat16 && __builtin_cpu_supports("avx512bf16");
  return native_half ? at::linear(x, weight, bias) : FloatProduct::apply(x, weight, bias);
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
