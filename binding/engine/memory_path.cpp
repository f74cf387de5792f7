#include "engine/memory_path.h"

namespace sumscope {
namespace {

at::Tensor exact_by_head(const at::Tensor& x) { return x.transpose(1, 2).to(at::kFloat).contiguous(); }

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

}  // namespace sumscope
