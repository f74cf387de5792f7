#include "engine/gradients.h"

#include <torch/csrc/autograd/autograd.h>

#include "engine/interpolation.h"

namespace sumscope {
namespace {

// Queries [first, end) of the row, which share one forward pass.
struct Group {
  int64_t first, end;

  int64_t size() const { return end - first; }
};

// A backward pass costs as much as its forward pass was long, although a query depends only on the positions
// before it. So a group grows until the positions that it wastes would pay for another forward pass. Every
// pass also reads `lead` tokens before the prefix.
std::vector<Group> group_queries(const Ids& positions, int64_t lead) {
  std::vector<Group> groups;
  int64_t end = positions.size();
  while (end > 0) {
    const int64_t last = positions[end - 1];
    int64_t first = end - 1, wasted = 0;
    while (first > 0) {
      wasted += last - positions[first - 1];
      if (wasted > lead + last) break;
      first--;
    }
    groups.push_back({first, end});
    end = first;
  }
  return groups;
}

class Integrator {
 public:
  Integrator(const Model& model, const Integration& integration, Control& control)
      : model_(model),
        integration_(integration),
        path_(integration.path),
        control_(control),
        interpolate_(interpolation_of(model, path_, integration.embeddings, control)),
        lead_(model.shape.encoder ? 0 : path_.row.source.size()),
        queries_(path_.row.positions.size()) {
    const auto uploaded = model.device.upload_together(path_.row.positions, path_.row.tokens, path_.foils);
    positions_ = uploaded[0] + lead_, tokens_ = uploaded[1], foils_ = uploaded[2];
  }

  // [queries, 1]
  at::Tensor difference() const {
    const Group all{0, queries_};
    const auto value_at = [&](float node) {
      const at::Tensor point = at::full(1, node, model_.device.floats());
      return objective(model_, states(interpolate_(fractions_at(point)), all), tokens_, foils_);
    };
    return (value_at(1) - value_at(0)).t();
  }

  // The objective's derivatives at these nodes, weighted and summed: [queries, source length]
  at::Tensor slopes(const at::Tensor& nodes, const at::Tensor& weights) const {
    return integration_.queries_per_pass > 1 ? slopes_together(nodes, weights)
                                             : slopes_in_turn(nodes, weights);
  }

 private:
  at::Tensor slopes_in_turn(const at::Tensor& nodes, const at::Tensor& weights) const {
    const at::Tensor fractions = fractions_at(nodes).requires_grad_();
    const Decoder decoder = interpolate_(fractions);
    std::vector<at::Tensor> rows(queries_);
    for (const Group& group : group_queries(path_.row.positions, lead_)) {
      const at::Tensor found = states(decoder, group);
      const auto [upstream, scales] = upstream_of(found, group);
      for (int64_t own = 0; own < group.size(); own++) {
        const at::Tensor gradient = torch::autograd::grad(
            {found.select(1, own)}, {fractions}, {upstream.select(1, own)}, /*retain_graph=*/true)[0];
        rows[group.first + own] = ((weights / scales.select(1, own)).unsqueeze(1) * gradient).sum(0);
      }
    }
    return at::stack(rows);
  }

  at::Tensor slopes_together(const at::Tensor& nodes, const at::Tensor& weights) const {
    std::vector<at::Tensor> parts;
    for (int64_t first = 0; first < queries_; first += integration_.queries_per_pass) {
      const Group group{first, std::min(first + integration_.queries_per_pass, queries_)};
      const at::Tensor fractions = fractions_at(nodes.repeat(group.size())).requires_grad_();
      // [copies, points, queries, width], of which copy i answers for query i.
      const at::Tensor all = states(interpolate_(fractions), group).unflatten(0, {group.size(), -1});
      const at::Tensor own = all.diagonal(0, 0, 2).transpose(1, 2);
      const auto [upstream, scales] = upstream_of(own, group);
      const at::Tensor gradient = torch::autograd::grad({own}, {fractions}, {upstream})[0];
      parts.push_back(
          ((weights / scales.t()).unsqueeze(2) * gradient.unflatten(0, {group.size(), -1})).sum(1));
    }
    return at::cat(parts);
  }

  at::Tensor fractions_at(const at::Tensor& nodes) const {
    return nodes.to(at::kFloat).unsqueeze(1).repeat({1, std::ssize(path_.row.source)});
  }

  int64_t prefix_length(Group group) const { return path_.row.positions[group.end - 1] + 1; }

  // [points, queries, width]
  at::Tensor states(const Decoder& decoder, Group group) const {
    const Ids prefix(path_.row.prefix.begin(), path_.row.prefix.begin() + prefix_length(group));
    return decoder(prefix).index_select(1, positions_.slice(0, group.first, group.end));
  }

  Upstream upstream_of(const at::Tensor& states, Group group) const {
    const auto own = [&](const at::Tensor& all) { return all.slice(0, group.first, group.end); };
    return objective_gradient(model_, states, own(tokens_), own(foils_), integration_.chunk, control_);
  }

  const Model& model_;
  const Integration& integration_;
  const Path& path_;
  Control& control_;
  const Interpolation interpolate_;
  const int64_t lead_;  // the tokens that the decoder reads before the prefix
  const int64_t queries_;
  at::Tensor positions_, tokens_, foils_;
};

}  // namespace

at::Tensor integrate(const Model& model, const Integration& integration, Control& control) {
  const Path& path = integration.path;
  check_path(model, path);
  const Integrator integrator(model, integration, control);
  at::Tensor scores;
  for_each_pass(model.device, integration.rule, [&](const at::Tensor& nodes, const at::Tensor& weights) {
    const at::Tensor slopes = integrator.slopes(nodes, weights);
    scores = scores.defined() ? scores + slopes : slopes;
  });
  const at::Tensor difference =
      path.baseline.empty() ? scores.new_zeros({scores.size(0), 1}) : integrator.difference();
  return at::cat({scores, difference}, 1);
}

}  // namespace sumscope
