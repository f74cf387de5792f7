#pragma once

#include "engine/pass.h"

namespace sumscope {

// A straight path from a baseline to the source, and the rule by which to integrate along it.
struct Path {
  Row row;          // its positions ascend
  Ids foils;        // if not empty, the objective is log p(token) - log p(foil)
  Ids baseline;     // a source of the same length; if empty, the path starts at zero
  bool embeddings;  // the path runs through the token embeddings, not the encoder's output
  std::vector<float> nodes, weights;
  int64_t nodes_per_pass;
  // Above 1, so many queries each get their own copy of the forward pass, and share one backward pass. That
  // is more arithmetic in far fewer kernel calls.
  int64_t queries_per_pass;
};

// [positions, source length + 1]: each source token's score, then the objective at the source less that at
// the baseline. Each token moves along the path by a fraction of its own. The objective's derivative by that
// fraction is (input - baseline) . gradient, the token's score, so no gradient is kept for each feature.
at::Tensor integrate(const Model& model, const Path& path, Control& control);

}  // namespace sumscope
