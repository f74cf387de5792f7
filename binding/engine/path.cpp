#include "engine/path.h"

#include <torch/csrc/autograd/autograd.h>

namespace sumscope {
namespace {

// Of a logit, once scaled. The gradients before it then keep their digits in fp16, far below its largest
// number.
constexpr double kLargestSlope = 8;

}  // namespace

void check_queries(const Model& model, const Row& row, const Ids& foils) {
  check_row(model, row);
  for (const int64_t foil : foils) {
    if (foil != -1) model.check_ids({foil});
  }
  TORCH_CHECK(std::ranges::is_sorted(row.positions), "a path needs its positions in ascending order");
  TORCH_CHECK(foils.size() == row.tokens.size(), "each token needs one foil, or -1");
}

void check_path(const Model& model, const Path& path) {
  check_queries(model, path.row, path.foils);
  model.check_ids(path.baseline);
  TORCH_CHECK(path.baseline.empty() || path.baseline.size() == path.row.source.size(),
              "the baseline must be as long as the source");
}

void for_each_pass(const Device& device, const Quadrature& rule,
                   const std::function<void(const at::Tensor&, const at::Tensor&)>& work) {
  TORCH_CHECK(!rule.nodes.empty() && rule.nodes.size() == rule.weights.size() && rule.nodes_per_pass > 0,
              "a path needs nodes, a weight for each, and room for one in a pass");
  const auto nodes = device.upload(at::tensor(rule.nodes)).split(rule.nodes_per_pass);
  const auto weights = device.upload(at::tensor(rule.weights)).split(rule.nodes_per_pass);
  const at::AutoGradMode recording(true);
  for (size_t pass = 0; pass < nodes.size(); pass++) work(nodes[pass], weights[pass]);
}

at::Tensor objective(const Model& model, const at::Tensor& states, const at::Tensor& tokens,
                     const at::Tensor& foils) {
  const int64_t points = states.size(0);
  const at::Tensor both = at::stack({tokens, foils.clamp_min(0)}, 1).repeat({points, 1});
  const at::Tensor log_p =
      model.logits(states.flatten(0, 1)).log_softmax(1).gather(1, both).view({points, -1, 2});
  return log_p.select(2, 0) - log_p.select(2, 1).masked_fill(foils < 0, 0);
}

Upstream objective_gradient(const Model& model, const at::Tensor& states, const at::Tensor& tokens,
                            const at::Tensor& foils, int64_t chunk, Control& control) {
  TORCH_CHECK(chunk > 0, "a chunk needs room for one state");
  const int64_t count = (states.size(0) * states.size(1) + chunk - 1) / chunk;
  const auto parts = states.detach().chunk(count, 1), own_tokens = tokens.chunk(count),
             own_foils = foils.chunk(count);
  std::vector<at::Tensor> gradients, scales;
  for (size_t i = 0; i < parts.size(); i++) {
    const at::Tensor part = parts[i].contiguous().detach().requires_grad_();
    const at::Tensor value = objective(model, part, own_tokens[i], own_foils[i]);
    // The largest derivative by a logit is 1 - p, or 1 against a foil.
    const at::Tensor largest = value.detach().expm1().neg_().masked_fill_(own_foils[i] >= 0, 1);
    scales.push_back(kLargestSlope / largest.clamp_min(1e-6));
    gradients.push_back(torch::autograd::grad({value}, {part}, {scales.back()})[0]);
    control.advance(4.0 * part.numel() * model.shape.outputs);
  }
  return {at::cat(gradients, 1), at::cat(scales, 1)};
}

}  // namespace sumscope
