#include "engine/kv_cache.h"

#include <algorithm>

namespace sumscope {

KvCache::KvCache(const Model& model, const Ids& prompts, int64_t beams, int64_t steps)
    : beams_(beams),
      prompt_slots_(std::ranges::max(prompts)),
      memory_(model, prompts, beams * steps),
      itself_(at::eye(beams, model.device.floats()).log()) {
  Ids distances;
  for (const int64_t length : prompts) {
    for (int64_t slot = 0; slot < prompt_slots_; slot++) distances.push_back(slot - (length - 1));
  }
  distances_ = model.device.upload(distances).view({std::ssize(prompts), 1, 1, prompt_slots_});
  visible_ = (distances_ <= 0).to(model.device.floats()).log().expand({-1, -1, beams, -1});
}

void KvCache::advance(const at::Tensor& parents) {
  const int64_t documents = visible_.size(0);
  const at::Tensor inherited =
      visible_.gather(2, parents.view({documents, 1, beams_, 1}).expand_as(visible_));
  visible_ = at::cat({inherited, itself_.expand({documents, 1, -1, -1})}, 3);
  distances_ = at::constant_pad_nd(distances_ - 1, {0, beams_});
  masks_.clear();
}

at::Tensor KvCache::mask(const AttentionInput& input) {
  at::Tensor& mask = masks_[input.window];
  if (mask.defined()) return mask;
  mask = visible_;
  const int64_t groups = input.q.size(1) / input.k.size(1);
  if (input.bias) {
    TORCH_CHECK(prompt_slots_ == 0 && groups == 1, "a bias cannot go with a prompt or grouped keys");
    mask = mask + bias_at(*input.bias, distances_[0].view(-1)).unsqueeze(1);
  }
  if (input.window) mask = mask.masked_fill(is_hidden(distances_, input.window), -INFINITY);
  if (groups > 1) mask = mask.repeat({1, 1, groups, 1});
  return mask = aligned_mask(mask);
}

Attention KvCache::attention(int64_t layer) {
  return [this, layer](const AttentionInput& input) {
    const at::Tensor &q = input.q, &k = input.k, &v = input.v;
    const int64_t documents = visible_.size(0), used = visible_.size(3), groups = q.size(1) / k.size(1);
    const auto by_head = [&](const at::Tensor& x) {
      return x.unflatten(0, {documents, beams_}).transpose(1, 2);
    };
    const auto [keys, values] = memory_.layer(layer);
    keys.narrow(2, used - beams_, beams_).copy_(by_head(k));
    values.narrow(2, used - beams_, beams_).copy_(by_head(v));

    // Heads that share their keys count as further queries of one head.
    const at::Tensor queries = by_head(q).reshape({documents, k.size(1), groups * beams_, -1});
    const at::Tensor found = attend_dense(queries, keys.narrow(2, 0, used), values.narrow(2, 0, used),
                                          mask(input), false, input.scale);
    return found.reshape({documents, q.size(1), beams_, -1}).transpose(1, 2).flatten(0, 1);
  };
}

void KvCache::keep(const at::Tensor& documents) {
  const int64_t used = visible_.size(3);
  visible_ = visible_.index_select(0, documents), distances_ = distances_.index_select(0, documents);
  memory_.keep(documents, used);
}

}  // namespace sumscope
