#include "engine/gradients.h"

#include <torch/csrc/autograd/autograd.h>

namespace sumscope {
namespace {

// How the decoder reads the source at some points of the path. fractions: [points, source length]
using Interpolation = std::function<Reader(const at::Tensor& fractions)>;

std::vector<Memory> all_layers(const Model& model, const Sources& sources) {
  std::vector<Memory> layers;
  for (int64_t layer = 0; layer < model.shape.decoder_layers; layer++) {
    layers.push_back(sources.memory(layer));
  }
  return layers;
}

// Keys and values are affine in the encoder's output, so the two ends are projected once.
Interpolation through_encoder_output(const Model& model, const Path& path, Control& control) {
  const int64_t length = path.row.source.size();
  const Sources origin =
      path.baseline.empty()
          ? sources_of(model, at::zeros({length, model.shape.width}, model.device.floats()), {1})
          : encode_sources(model, {path.baseline}, control);
  const Sources target = encode_sources(model, {path.row.source}, control);
  std::vector<Memory> starts, spans;
  const auto exact = [](const Memory& memory) {
    return Memory{std::get<0>(memory).to(at::kFloat), std::get<1>(memory).to(at::kFloat)};
  };
  for (int64_t layer = 0; layer < model.shape.decoder_layers; layer++) {
    const auto [keys, values] = starts.emplace_back(exact(origin.memory(layer)));
    const auto [end_keys, end_values] = exact(target.memory(layer));
    spans.emplace_back(end_keys - keys, end_values - values);
  }

  return [=, &model](const at::Tensor& fractions) -> Reader {
    return [=, &model](int64_t layer, const at::Tensor& x, const Layout&) {
      return model.read_source_between(layer, x, starts[layer], spans[layer], fractions);
    };
  };
}

Interpolation through_embeddings(const Model& model, const Path& path, Control& control) {
  const at::Tensor end = model.embed(model.pack({path.row.source}).ids);
  const at::Tensor start =
      path.baseline.empty() ? at::zeros_like(end) : model.embed(model.pack({path.baseline}).ids);

  return [&, start, span = end - start](const at::Tensor& fractions) {
    const Packed copies = model.pack(std::vector(fractions.size(0), path.row.source));
    const at::Tensor embedded = (start + fractions.unsqueeze(2) * span).type_as(span).flatten(0, 1);
    const auto layers =
        all_layers(model, sources_of(model, encode(model, embedded, copies, control), copies.layout));
    return reader_of(model, {[layers](int64_t layer) { return layers[layer]; }, {}});
  };
}

// Queries [first, end) of the row, which share one forward pass.
struct Group {
  int64_t first, end;
};

// A backward pass costs as much as its forward pass was long, although a decision depends only on the
// positions before it. So a group grows until the positions that it wastes would pay for another forward
// pass.
std::vector<Group> group_queries(const Ids& positions) {
  std::vector<Group> groups;
  for (int64_t end = positions.size(), first; end > 0; end = first) {
    const int64_t last = positions[end - 1];
    int64_t wasted = 0;
    for (first = end - 1; first > 0 && (wasted += last - positions[first - 1]) <= last;) first--;
    groups.push_back({first, end});
  }
  return groups;
}

class Objective {
 public:
  Objective(const Model& model, const Path& path, Control& control)
      : model_(model), path_(path), control_(control) {}

  // [points, queries, width]
  at::Tensor states(const Reader& reader, int64_t points, Group group) const {
    const Ids prefix(path_.row.prefix.begin(), path_.row.prefix.begin() + length(group));
    return decode(model_, model_.pack(std::vector(points, prefix)), reader, model_.shape.decoder_layers,
                  control_)
        .view({points, length(group), -1})
        .index_select(1, slice(path_.row.positions, group));
  }

  // [points, queries]
  at::Tensor value(const at::Tensor& states, Group group) const {
    const at::Tensor log_p = model_.logits(states.flatten(0, 1)).log_softmax(1);
    const auto of = [&](const Ids& tokens) {
      return log_p.gather(1, slice(tokens, group).repeat(states.size(0)).unsqueeze(1));
    };
    const at::Tensor own = of(path_.row.tokens);
    return (path_.foils.empty() ? own : own - of(path_.foils)).view({states.size(0), -1});
  }

  // Each value depends on its own state alone, so one backward pass through the output layer serves all.
  at::Tensor gradient(const at::Tensor& states, Group group) const {
    const at::Tensor cut = states.detach().requires_grad_();
    return torch::autograd::grad({value(cut, group).sum()}, {cut})[0];
  }

  int64_t length(Group group) const { return path_.row.positions[group.end - 1] + 1; }

 private:
  at::Tensor slice(const Ids& values, Group group) const {
    return model_.device.upload(Ids(values.begin() + group.first, values.begin() + group.end));
  }

  const Model& model_;
  const Path& path_;
  Control& control_;
};

void check_path(const Model& model, const Path& path) {
  const Row& row = path.row;
  check_positions(row);
  model.check_ids(row.tokens);
  model.check_ids(path.foils);
  TORCH_CHECK(!row.positions.empty() && std::is_sorted(row.positions.begin(), row.positions.end()),
              "a path needs positions, in ascending order");
  TORCH_CHECK(row.tokens.size() == row.positions.size(), "a row needs one token for each position");
  TORCH_CHECK(path.foils.empty() || path.foils.size() == row.tokens.size(), "each token needs one foil");
  TORCH_CHECK(path.baseline.empty() || path.baseline.size() == row.source.size(),
              "the baseline must be as long as the source");
  TORCH_CHECK(!path.nodes.empty() && path.nodes.size() == path.weights.size() && path.nodes_per_pass > 0,
              "a path needs nodes, a weight for each, and room for one in a pass");
}

}  // namespace

Integral integrate(const Model& model, const Path& path, Control& control) {
  check_path(model, path);
  const Shape& shape = model.shape;
  const int64_t length = path.row.source.size(), queries = path.row.positions.size();
  const Interpolation interpolate =
      (path.embeddings ? through_embeddings : through_encoder_output)(model, path, control);
  const auto fractions_at = [&](const at::Tensor& nodes) {
    return nodes.to(at::kFloat).unsqueeze(1).repeat({1, length});
  };
  const Objective objective(model, path, control);
  const std::vector<Group> groups = group_queries(path.row.positions);
  const auto nodes = model.device.upload(at::tensor(path.nodes)).split(path.nodes_per_pass);
  const auto weights = model.device.upload(at::tensor(path.weights)).split(path.nodes_per_pass);

  Integral integral{at::zeros({queries, length}, nodes[0].options()), at::zeros(queries, nodes[0].options())};
  if (!path.baseline.empty()) {
    const Group all{0, queries};
    const auto ends = interpolate(fractions_at(model.device.upload(Ids{0, 1})));
    integral.difference = objective.value(objective.states(ends, 2, all), all).diff(1, 0);
  }

  const at::AutoGradMode recording(true);
  const double encoder_flop = path.embeddings ? length * shape.encoder_layers * shape.encoder_flop() : 0;
  for (size_t pass = 0; pass < nodes.size(); pass++) {
    const at::Tensor fractions = fractions_at(nodes[pass]).requires_grad_();
    const Reader reader = interpolate(fractions);
    for (const Group& group : groups) {
      const at::Tensor states = objective.states(reader, fractions.size(0), group);
      const at::Tensor upstream = objective.gradient(states, group);
      for (int64_t query = group.first; query < group.end; query++) {
        const int64_t own = query - group.first;
        const at::Tensor slopes = torch::autograd::grad({states.select(1, own)}, {fractions},
                                                        {upstream.select(1, own)}, /*retain_graph=*/true)[0];
        integral.scores[query].add_((weights[pass].unsqueeze(1) * slopes).sum(0));
        control.advance(
            states.size(0) *
            (objective.length(group) * shape.decoder_layers * shape.decoder_flop() + encoder_flop));
      }
    }
  }
  return integral;
}

}  // namespace sumscope
