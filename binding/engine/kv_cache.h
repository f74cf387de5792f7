#pragma once

#include "engine/decoder_memory.h"

namespace sumscope {

// The decoder's own keys and values during a search. A document's beams share one growing cache, in which
// each sees only its ancestors' slots: reordering the beams reorders that small mask, and moves no keys or
// values.
class KvCache {
 public:
  // Each document has room for its prompt, which may be empty, and for `steps` tokens of each beam.
  KvCache(const Model& model, const Ids& prompts, int64_t beams, int64_t steps);

  // The prompts' keys and values go here before the first step.
  DecoderMemory& memory() { return memory_; }

  // Begins a step, in which each beam adds one token. parents: [documents * beams], within each document.
  void advance(const at::Tensor& parents);
  Attention attention(int64_t layer);

  // Drops all other documents.
  void keep(const at::Tensor& documents);

 private:
  at::Tensor mask(const AttentionInput& input);

  const int64_t beams_, prompt_slots_;
  DecoderMemory memory_;
  at::Tensor visible_;    // [documents, 1, beams, slots in use]: 0 or -inf
  at::Tensor itself_;     // [beams, beams]: the same, for a step's new slots
  at::Tensor distances_;  // [documents, 1, 1, slots in use]: how far each lies after the newest token
  std::map<std::optional<int64_t>, at::Tensor> masks_;  // of this step, by window
};

}  // namespace sumscope
