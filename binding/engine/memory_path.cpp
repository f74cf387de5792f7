#include "engine/memory_path.h"

namespace sumscope {
namespace {

at::Tensor exact_by_head(const at::Tensor& x) { return x.transpose(1, 2).to(at::kFloat).contiguous(); }

// Heads that share their keys, and all the points, count as further queries of one head.
at::Tensor times_memory(const at::Tensor& x, const at::Tensor& memory) {
  const at::Tensor product = x.reshape({x.size(0), memory.size(1), -1, x.size(4)}).matmul(memory);
  return product.view({x.size(0), x.size(1), x.size(2), x.size(3), -1});
}

}  // namespace

MemoryPath::MemoryPath(const Memory& start, const Memory& end)
    : keys_(exact_by_head(std::get<0>(start))),
      values_(exact_by_head(std::get<1>(start))),
      key_change_(exact_by_head(std::get<0>(end)) - keys_),
      value_change_(exact_by_head(std::get<1>(end)) - values_) {}

at::Tensor MemoryPath::scores(const at::Tensor& queries, const at::Tensor& fractions) const {
  return at::addcmul(times_memory(queries, keys_.mT()), fractions, times_memory(queries, key_change_.mT()));
}

at::Tensor MemoryPath::read(const at::Tensor& weights, const at::Tensor& fractions) const {
  return times_memory(weights, values_) + times_memory(weights * fractions, value_change_);
}

at::Tensor to_rectangle(const at::Tensor& x, int64_t documents, int64_t points) {
  return x.unflatten(0, {documents, points, -1}).permute({0, 3, 1, 2, 4}).to(at::kFloat).contiguous();
}

at::Tensor from_rectangle(const at::Tensor& x) { return x.permute({0, 2, 3, 1, 4}).flatten(0, 2); }

}  // namespace sumscope
