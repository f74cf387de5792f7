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
};

struct Integral {
  at::Tensor scores;      // [positions, source length]
  at::Tensor difference;  // [positions]: the objective at the source, less that at the baseline
};

// Each source token moves along the path by a fraction of its own. The objective's derivative by that
// fraction is (input - baseline) . gradient, the token's score, so no gradient is kept for each feature.
Integral integrate(const Model& model, const Path& path, Control& control);

}  // namespace sumscope
