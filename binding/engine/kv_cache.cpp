#include "engine/kv_cache.h"

#include <algorithm>

namespace sumscope {

KvCache::KvCache(const Model& model, const Ids& prompts, int64_t beams, int64_t steps)
    : beams_(beams),
      prompt_slots_(std::ranges::max(prompts)),
      slots_(prompt_slots_ + beams * steps),
      layers_(model.shape.decoder.layers),
      itself_(at::eye(beams, model.device.floats()).log()) {
  // A short prompt repeats its own last token, so that not even an overflow reaches another document.
  Ids cells, distances;
  int64_t start = 0;
  for (const int64_t length : prompts) {
    for (int64_t slot = 0; slot < prompt_slots_; slot++) {
      cells.push_back(start + std::min(slot, length - 1));
      distances.push_back(slot - (length - 1));
    }
    start += length;
  }
  const auto uploaded = model.device.upload_together(cells, distances);
  prompt_cells_ = uploaded[0];
  distances_ = uploaded[1].view({std::ssize(prompts), 1, 1, prompt_slots_});
  visible_ = (distances_ <= 0).to(model.device.floats()).log().expand({-1, -1, beams, -1});
}

std::array<at::Tensor, 2>& KvCache::layer_like(int64_t layer, const at::Tensor& k) {
  for (at::Tensor& part : layers_[layer]) {
    if (!part.defined()) part = at::empty({visible_.size(0), k.size(1), slots_, k.size(2)}, k.options());
  }
  return layers_[layer];
}

void KvCache::fill(int64_t layer, const Memory& memory) {
  const auto& [k, v] = memory;
  for (int part = 0; part < 2; part++) {
    const at::Tensor cells =
        (part == 0 ? k : v).index_select(0, prompt_cells_).unflatten(0, {-1, prompt_slots_});
    layer_like(layer, k)[part].narrow(2, 0, prompt_slots_).copy_(cells.transpose(1, 2));
  }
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
    const auto& [keys, values] = layer_like(layer, k);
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
  for (auto& layer : layers_) {
    for (at::Tensor& part : layer) {
      const at::Tensor kept = part.narrow(2, 0, used).index_select(0, documents);
      part = part.narrow(0, 0, documents.size(0));
      part.narrow(2, 0, used).copy_(kept);
    }
  }
}

}  // namespace sumscope
