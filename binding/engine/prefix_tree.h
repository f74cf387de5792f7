#pragma once

#include "engine/pass.h"

namespace sumscope {

// In a causal model without an encoder, a token's state depends only on the tokens before it. So sequences
// that begin alike share those states: each computes only what follows its first difference, and reads the
// rest.
class PrefixTree {
 public:
  explicit PrefixTree(const std::vector<Ids>& sequences);
  // Copies of one sequence that part after `shared` tokens, because their embeddings will.
  PrefixTree(const Ids& sequence, int64_t copies, int64_t shared);

  // A pass over the tree's tokens, each once.
  Pass pass(const Model& model) const;

  // For each sequence, where each of its tokens lies in that pass.
  std::vector<Ids> paths;

 private:
  // Gives the path of a sequence whose first tokens are those of `path`.
  Ids extend(Ids path, const Ids& sequence);

  Ids ids_, positions_;
  // Of each sequence that adds tokens: how many it adds, its length, and its path.
  Ids added_, lengths_, visible_;
};

}  // namespace sumscope
