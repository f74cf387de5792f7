#include "engine/half_copies.h"

#include "engine/allocator.h"
#include "engine/kernels.h"

#ifdef SUMSCOPE_AVX2_KERNELS

namespace sumscope {
namespace {

std::optional<at::Tensor> exact_copy(const at::Tensor& weight, at::ScalarType type) {
  // Apart from the allocator of tensors, which would count it as one pass's memory.
  const size_t bytes = weight.nbytes() / 2;
  void* block = map_block(bytes);
  if (!block) return {};
  const at::Tensor copy = at::from_blob(
      block, weight.sizes(), [bytes](void* data) { unmap_block(data, bytes); }, weight.options().dtype(type));
  return copy_exactly(weight, copy) ? std::optional(copy) : std::nullopt;
}

}  // namespace

at::Tensor HalfCopies::of(const at::Tensor& weight) {
  if (!in_use_) return weight;
  const auto [entry, is_new] = in_use_->copies_.try_emplace({weight.data_ptr(), weight.numel()}, weight);
  if (!is_new || weight.nbytes() / 2 > in_use_->room_) return entry->second;
  for (const at::ScalarType type : {at::kHalf, at::kBFloat16}) {
    if (const auto copy = exact_copy(weight, type)) {
      in_use_->room_ -= copy->nbytes();
      return entry->second = *copy;
    }
  }
  return weight;
}

}  // namespace sumscope

#endif
