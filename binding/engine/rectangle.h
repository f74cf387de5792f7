// Attention along a path works on rectangles in fp32: [documents, heads, points, length, head width].
#pragma once

#include <ATen/ATen.h>

namespace sumscope {

// From [documents * points * length, heads, head width] to a rectangle, and back.
inline at::Tensor to_rectangle(const at::Tensor& x, int64_t documents, int64_t points) {
  return x.unflatten(0, {documents, points, -1}).permute({0, 3, 1, 2, 4}).to(at::kFloat).contiguous();
}

inline at::Tensor from_rectangle(const at::Tensor& x) { return x.permute({0, 2, 3, 1, 4}).flatten(0, 2); }

// A rectangle times keys or values, which are [documents, key heads, in, out]. Heads that share their keys,
// and all the points, count as further queries of one head, so the keys are not copied.
inline at::Tensor times_memory(const at::Tensor& x, const at::Tensor& memory) {
  const at::Tensor product = x.reshape({x.size(0), memory.size(1), -1, x.size(4)}).matmul(memory);
  return product.view({x.size(0), x.size(1), x.size(2), x.size(3), -1});
}

}  // namespace sumscope
