#pragma once

#include <ATen/ATen.h>

namespace sumscope {

// x @ weight.T + bias, by the quickest route for its size. Nearly all of the engine's time is spent here.
// x: [rows, in], weight: [out, in], bias: [out]. Scripts reach it as `sumscope.project`.
at::Tensor project(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias);

}  // namespace sumscope
