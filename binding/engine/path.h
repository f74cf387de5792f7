// What the gradient methods share: a path that ends at the source, the rule by which to integrate along it,
// and the quantity whose gradient that is.
#pragma once

#include "engine/control.h"
#include "engine/rows.h"

namespace sumscope {

struct Path {
  Row row;       // its positions ascend
  Ids foils;     // for each query, the token to contrast it with, or -1
  Ids baseline;  // a source of the same length; if empty, the path starts at zero
};

// Points of a path, from 0 at the baseline to 1 at the source, and the weight of each.
struct Quadrature {
  std::vector<float> nodes, weights;
  int64_t nodes_per_pass;
};

void check_queries(const Model& model, const Row& row, const Ids& foils);
void check_path(const Model& model, const Path& path);

// Calls `work` with the nodes and the weights of each pass, while autograd records.
void for_each_pass(const Device& device, const Quadrature& rule,
                   const std::function<void(const at::Tensor& nodes, const at::Tensor& weights)>& work);

// log p(token), less log p(foil) where there is one. states: [points, queries, width] -> [points, queries]
at::Tensor objective(const Model& model, const at::Tensor& states, const at::Tensor& tokens,
                     const at::Tensor& foils);

// Where a backward pass starts. The gradient of a token that the model is sure of would vanish in fp16, so
// each state's is scaled up, and what comes of it must be divided by its scale.
struct Upstream {
  at::Tensor gradient;  // [points, queries, width]
  at::Tensor scales;    // [points, queries]
};

// The objective's gradient by those states. Each value depends on its own state alone, so one backward pass
// through the output layer serves them all. It makes the logits of `chunk` states at a time.
Upstream objective_gradient(const Model& model, const at::Tensor& states, const at::Tensor& tokens,
                            const at::Tensor& foils, int64_t chunk, Control& control);

}  // namespace sumscope
