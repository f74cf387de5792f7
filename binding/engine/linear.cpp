#include "engine/linear.h"

#include <torch/csrc/autograd/custom_function.h>

#include "engine/device.h"
#include "engine/half_copies.h"
#include "engine/kernels.h"
#include "engine/weights.h"

namespace sumscope {
namespace {

using OptionalTensor = std::optional<at::Tensor>;

#ifdef SUMSCOPE_AVX2_KERNELS

// The product in fp32, as one step of autograd. It keeps the weights as they are, and not a widened copy.
struct FloatProduct : torch::autograd::Function<FloatProduct> {
  using Context = torch::autograd::AutogradContext;

  static at::Tensor forward(Context* context, const at::Tensor& x, const at::Tensor& weight,
                            const OptionalTensor& bias) {
    context->save_for_backward({weight});
    return multiply(x, weight, bias);
  }

  static at::Tensor multiply(const at::Tensor& x, const at::Tensor& weight, const OptionalTensor& bias) {
    const auto widen = [](const at::Tensor& tensor) { return tensor.to(at::kFloat).contiguous(); };
    const OptionalTensor wide_bias = bias ? OptionalTensor(widen(*bias)) : std::nullopt;
    const auto product = route(x.size(0), x.size(1));
    if (product != stream_product || !weight.is_contiguous())
      return product(widen(x), widen(weight), wide_bias).type_as(x);
    const bool is_half = weight.element_size() == 2;
    return product(widen(x), is_half ? weight : HalfCopies::of(weight), wide_bias).type_as(x);
  }

  static std::vector<at::Tensor> backward(Context* context, const std::vector<at::Tensor>& upstream) {
    const at::Tensor weight = context->get_saved_variables()[0].to(at::kFloat);
    const at::Tensor gradient = upstream[0].to(at::kFloat).contiguous();
    const bool ours =
        outruns_blas() && weight.is_contiguous() && weight.size(0) % 8 == 0 && weight.size(1) % 32 == 0;
    const at::Tensor product = ours ? backward_product(gradient, weight) : gradient.mm(weight);
    return {product.type_as(upstream[0]), {}, {}};
  }

  // With many rows the BLAS is as quick as our kernels. But it uses AVX-512 on Intel's processors alone.
  static bool outruns_blas() { return has_avx512() && !__builtin_cpu_is("intel"); }

  static decltype(&linear) route(int64_t rows, int64_t in) {
    const bool ours = rows <= (has_avx512() ? 128 : 288) || outruns_blas();
    if (ours && in % 8 == 0 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      return rows <= 10 ? stream_product : panel_product;
    }
    return [](const at::Tensor& x, const at::Tensor& weight, const OptionalTensor& bias) {
      return at::linear(x, weight, bias);
    };
  }
};

at::Tensor linear_on_cpu(const at::Tensor& x, const at::Tensor& weight, const OptionalTensor& bias) {
  // Where the processor has no half-precision products, libtorch's stand-in is far slower than widening.
  const bool native_half = x.scalar_type() == at::kBFloat16 && __builtin_cpu_supports("avx512bf16");
  if (native_half) return at::linear(x, weight, bias);
  return x.requires_grad() ? FloatProduct::apply(x, weight, bias) : FloatProduct::multiply(x, weight, bias);
}

#else

at::Tensor linear_on_cpu(const at::Tensor& x, const at::Tensor& weight, const OptionalTensor& bias) {
  return at::linear(x, weight, bias);
}

#endif

// A GPU's product is quick only for an aligned number of outputs, which a vocabulary need not be. Weights lie
// with room after them (weights.h), so it takes in that room, and drops what comes of it.
at::Tensor linear_on_gpu(const at::Tensor& x, const at::Tensor& weight, const OptionalTensor& bias) {
  const int64_t outputs = weight.size(0), padded = aligned(outputs);
  if (padded == outputs) return at::linear(x, weight, bias);
  const OptionalTensor long_bias = bias ? OptionalTensor(bias->as_strided({padded}, {1})) : std::nullopt;
  return at::linear(x, weight.as_strided({padded, weight.size(1)}, weight.strides()), long_bias)
      .narrow(1, 0, outputs);
}

// The tensors as one, if each begins where the one before it ends.
OptionalTensor joined(at::TensorList parts) {
  Ids sizes = parts[0].sizes().vec();
  for (size_t i = 1; i < parts.size(); i++) {
    const at::Tensor& before = parts[i - 1];
    if (!parts[i].is_alias_of(before) ||
        parts[i].storage_offset() != before.storage_offset() + before.numel())
      return {};
    sizes[0] += parts[i].size(0);
  }
  return parts[0].as_strided(sizes, parts[0].strides());
}

}  // namespace

at::Tensor linear(const at::Tensor& x, const at::Tensor& weight, const OptionalTensor& bias) {
  TORCH_CHECK(x.dim() == 2 && weight.dim() == 2 && x.size(1) == weight.size(1) &&
                  (!bias || bias->sizes() == at::IntArrayRef(weight.size(0))),
              "cannot multiply ", x.sizes(), " by ", weight.sizes());
  return x.is_cpu() ? linear_on_cpu(x, weight, bias) : linear_on_gpu(x, weight, bias);
}

std::vector<at::Tensor> linears(const at::Tensor& x, at::TensorList weights,
                                const c10::List<OptionalTensor>& biases) {
  std::vector<at::Tensor> given;
  Ids widths;
  for (size_t i = 0; i < weights.size(); i++) {
    widths.push_back(weights[i].size(0));
    if (const OptionalTensor bias = biases[i]) given.push_back(*bias);
  }
  const OptionalTensor weight = joined(weights);
  const OptionalTensor bias = given.size() == weights.size() ? joined(given) : std::nullopt;
  if (weight && (bias || given.empty()))
    return sumscope::linear(x, *weight, bias).split_with_sizes(widths, 1);

  std::vector<at::Tensor> products;
  for (size_t i = 0; i < weights.size(); i++) products.push_back(sumscope::linear(x, weights[i], biases[i]));
  return products;
}

}  // namespace sumscope
