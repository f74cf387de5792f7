// Integrated gradients, and input times gradient: a backward pass for each query.
#pragma once

#include "engine/path.h"

namespace sumscope {

struct Integration {
  Path path;
  Quadrature rule;
  bool embeddings;  // the path runs through the token embeddings, not the encoder's output
  // Above 1, so many queries each get their own copy of the forward pass, and share one backward pass. That
  // is more arithmetic in far fewer kernel calls.
  int64_t queries_per_pass;
  int64_t chunk;  // the most states whose logits are made at once
};

// [queries, source length + 1]: each source token's score, then the objective at the source less that at
// the baseline. Each token moves along the path by a fraction of its own. The objective's derivative by that
// fraction is (input - baseline) . gradient, the token's score, so no gradient is kept for each feature.
at::Tensor integrate(const Model& model, const Integration& integration, Control& control);

}  // namespace sumscope
