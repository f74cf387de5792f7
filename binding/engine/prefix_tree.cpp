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
    path.resize(std::ranges::mismatch(sequences[row], before).in1 - sequences[row].begin());
    paths[row] = path = extend(path, sequences[row]);
    before = sequences[row];
  }
}

PrefixTree::PrefixTree(const Ids& sequence, int64_t copies, int64_t shared) {
  paths.push_back(extend({}, sequence));
  const Ids trunk(paths[0].begin(), paths[0].begin() + shared);
  while (std::ssize(paths) < copies) paths.push_back(extend(trunk, sequence));
}

Ids PrefixTree::extend(Ids path, const Ids& sequence) {
  if (path.size() == sequence.size()) return path;
  added_.push_back(sequence.size() - path.size());
  lengths_.push_back(sequence.size());
  for (size_t position = path.size(); position < sequence.size(); position++) {
    path.push_back(ids_.size());
    ids_.push_back(sequence[position]);
    positions_.push_back(position);
  }
  visible_.insert(visible_.end(), path.begin(), path.end());
  return path;
}

Pass PrefixTree::pass(const Model& model) const {
  const auto uploaded = model.device.upload_together(ids_, positions_, visible_);
  const Attention attend = packed_attention(model.device, added_, lengths_, /*causal=*/true);
  const Attention attention = [attend, visible = uploaded[2]](AttentionInput input) {
    input.k = input.k.index_select(0, visible), input.v = input.v.index_select(0, visible);
    return attend(input);
  };
  const Stack& decoder = model.shape.decoder;
  Pass pass{decoder, model.embed(decoder, uploaded[0]), uploaded[1],
            [attention](int64_t) { return attention; }};
  for (size_t i = 0; i < added_.size(); i++)
    pass.attended_pairs += added_[i] * (lengths_[i] - added_[i] / 2.0);
  return pass;
}

}  // namespace sumscope
