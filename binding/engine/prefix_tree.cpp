#include "engine/prefix_tree.h"

#include <algorithm>
#include <numeric>

namespace sumscope {

PrefixTree::PrefixTree(const std::vector<Ids>& sequences) : paths(sequences.size()) {
  // In sorted order, no earlier sequence shares more with one than its predecessor does.
  Ids order(sequences.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](int64_t a, int64_t b) { return sequences[a] < sequences[b]; });

  Ids before, path;
  for (const int64_t row : order) {
    const Ids& sequence = sequences[row];
    const int64_t shared = std::ranges::mismatch(sequence, before).in1 - sequence.begin();
    const int64_t length = sequence.size();
    path.resize(shared);
    for (int64_t position = shared; position < length; position++) {
      path.push_back(ids_.size());
      ids_.push_back(sequence[position]);
      positions_.push_back(position);
    }
    if (shared < length) {
      added_.push_back(length - shared);
      lengths_.push_back(length);
      visible_.insert(visible_.end(), path.begin(), path.end());
    }
    paths[row] = path;
    before = sequence;
  }
}

Pass PrefixTree::pass(const Model& model) const {
  const auto uploaded = model.device.upload_together(ids_, positions_, visible_);
  const Attention attend = packed_attention(model.device, added_, lengths_, /*causal=*/true);
  const Attention attention = [attend, visible = uploaded[2]](const at::Tensor& q, const at::Tensor& k,
                                                              const at::Tensor& v, double scale,
                                                              const Bias& bias) {
    return attend(q, k.index_select(0, visible), v.index_select(0, visible), scale, bias);
  };
  const Stack& decoder = model.shape.decoder;
  return {decoder, model.embed(decoder, uploaded[0]), uploaded[1],
          [attention](int64_t) { return attention; }};
}

}  // namespace sumscope
