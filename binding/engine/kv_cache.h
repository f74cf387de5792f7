#pragma once

#include "engine/model.h"

namespace sumscope {

// The decoder's own keys and values during a search. A document's beams share one growing cache, in which
// each sees only its ancestors' slots: reordering the beams reorders that small mask, and moves no keys or
// values.
class KvCache {
 public:
  // Each document has room for its prompt, which may be empty, and for `steps` tokens of each beam.
  KvCache(const Model& model, const Ids& prompts, int64_t beams, int64_t steps);

  // Takes one layer's keys and values of the prompts, packed.
  void fill(int64_t layer, const Memory& memory);

  // Begins a step, in which each beam adds one token. parents: [documents * beams], within each document.
  void advance(const at::Tensor& parents);
  Attention attention(int64_t layer);

  // Drops all other documents.
  void keep(const at::Tensor& documents);

 private:
  // Keys and values, each [documents, key heads, slots, head width]. They take their shape from the first
  // keys.
  std::array<at::Tensor, 2>& layer_like(int64_t layer, const at::Tensor& k);
  at::Tensor mask(const AttentionInput& input);

  const int64_t beams_, prompt_slots_, slots_;
  std::vector<std::array<at::Tensor, 2>> layers_;
  at::Tensor prompt_cells_;  // [documents * prompt slots]: the packed token that fills each
  at::Tensor visible_;       // [documents, 1, beams, slots in use]: 0 or -inf
  at::Tensor itself_;        // [beams, beams]: the same, for a step's new slots
  at::Tensor distances_;     // [documents, 1, 1, slots in use]: how far each lies after the newest token
  std::map<std::optional<int64_t>, at::Tensor> masks_;  // of this step, by window
};

}  // namespace sumscope
