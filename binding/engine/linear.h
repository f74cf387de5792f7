#pragma once

#include <ATen/ATen.h>

namespace sumscope {

// x @ weight.T + bias, by the quickest route for its size. Nearly all of the engine's time is spent here.
// x: [rows, in], weight: [out, in], bias: [out]. Scripts reach it as `sumscope.linear`.
at::Tensor linear(const at::Tensor& x, const at::Tensor& weight, const std::optional<at::Tensor>& bias);

// The same for several weights: in one product, if they lie end to end in memory (see weights.h).
std::vector<at::Tensor> linears(const at::Tensor& x, at::TensorList weights,
                                const c10::List<std::optional<at::Tensor>>& biases);

}  // namespace sumscope
