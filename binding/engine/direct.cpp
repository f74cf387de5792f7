#include "engine/direct.h"

#include <torch/csrc/autograd/autograd.h>

#include "engine/memory_path.h"
#include "engine/pass.h"

namespace sumscope {
namespace {

// Attention works on a rectangle, in which a short row repeats its own last token. So not even an overflow
// reaches another document. This adds the packed token for each of a row's cells.
void add_padded(Ids& cells, int64_t first, int64_t length, int64_t width) {
  for (int64_t i = 0; i < width; i++) cells.push_back(first + std::min(i, length - 1));
}

// The keys and values of every layer, between each path's baseline and its source.
std::vector<MemoryPath> memory_paths(const Model& model, const std::vector<Path>& paths, int64_t longest,
                                     Control& control) {
  // Masked sources of one length are equal, and are read once.
  std::vector<Ids> distinct;
  std::map<Ids, int64_t> starts;
  int64_t tokens = 0;
  const auto add = [&](Ids& cells, const Ids& source) {
    if (starts.emplace(source, tokens).second) distinct.push_back(source), tokens += source.size();
    add_padded(cells, starts[source], source.size(), longest);
  };
  Ids masked, real;
  for (const Path& path : paths) add(masked, path.baseline), add(real, path.row.source);

  const auto cells = model.device.upload_together(masked, real);
  std::vector<MemoryPath> layers;
  read_sources(model, distinct, control, [&](int64_t, const Memory& memory) {
    const auto end_of_path = [&](const at::Tensor& cells) -> Memory {
      const auto padded = [&](const at::Tensor& x) {
        return x.index_select(0, cells).unflatten(0, {-1, longest});
      };
      return {padded(std::get<0>(memory)), padded(std::get<1>(memory))};
    };
    layers.emplace_back(end_of_path(cells[0]), end_of_path(cells[1]));
  });
  return layers;
}

// The summary's own keys and values, in the shape of queries. They are all read as they are, but a gradient
// reaches only those of the position that reads. `x - x.detach()` is zero, and carries that gradient.
struct OwnMemory {
  at::Tensor keys, values;

  at::Tensor scores(const at::Tensor& queries) const {
    return queries.matmul(keys.detach().mT()) + (queries * (keys - keys.detach())).sum(-1).diag_embed();
  }

  at::Tensor read(const at::Tensor& weights) const {
    return weights.matmul(values.detach()) +
           weights.diagonal(0, -2, -1).unsqueeze(-1) * (values - values.detach());
  }
};

// One forward and one backward pass: every document's summary, once for each of some nodes.
class DirectPass {
 public:
  DirectPass(const Model& model, const std::vector<Path>& paths, int64_t source, const at::Tensor& nodes)
      : model_(model), documents_(paths.size()), points_(nodes.size(0)), lead_(model.shape.encoder ? 0 : 1) {
    for (const Path& path : paths) length_ = std::max(length_, lead_ + std::ssize(path.row.prefix));
    length_ = model.device.padded(length_);

    Ids ids, positions, cells, tokens, source_lengths, queries;
    std::vector<Ids> states(points_);
    for (const Path& path : paths) {
      const Row& row = path.row;
      const Ids text = lead_ ? concatenated({{row.source.back()}, row.prefix}) : row.prefix;
      const int64_t first_position = lead_ ? row.source.size() - 1 : 0;
      for (int64_t point = 0; point < points_; point++) {
        for (const int64_t position : row.positions) states[point].push_back(ids.size() + lead_ + position);
        for (int64_t i = 0; i < std::ssize(text); i++)
          tokens.push_back(cells.size() + i), positions.push_back(first_position + i);
        add_padded(cells, ids.size(), text.size(), length_);
        ids.insert(ids.end(), text.begin(), text.end());
      }
      for (const int64_t position : row.positions)
        queries.push_back(source_lengths.size() * length_ + lead_ + position);
      source_lengths.push_back(row.source.size());
    }
    const auto uploaded = model.device.upload_together(ids, positions, cells, tokens, concatenated(states),
                                                       queries, source_lengths);
    ids_ = uploaded[0], positions_ = uploaded[1], cells_ = uploaded[2], tokens_ = uploaded[3];
    states_ = uploaded[4], queries_ = uploaded[5];

    const at::Tensor steps = at::arange(length_, ids_.options());
    own_distances_ = steps - steps.unsqueeze(1);
    past_source_ = at::arange(source, ids_.options()) - (uploaded[6].view({-1, 1, 1, 1, 1}) - 1);
    pads_sources_ = std::ranges::min(source_lengths) < source;
    fractions_ = nodes.view({-1, 1, 1}).repeat({documents_, 1, 1, length_, source}).requires_grad_();
  }

  // The decoder's last state at each query: [points, queries, width]
  at::Tensor forward(const std::vector<MemoryPath>& memory, Control& control) const {
    const Stack& decoder = model_.shape.decoder;
    Pass pass{decoder, model_.embed(decoder, ids_), positions_, {}};
    if (model_.shape.encoder) {
      pass.attention = [this](int64_t) { return std::bind_front(&DirectPass::attend_to_summary, this); };
      pass.cross_attention = [&](int64_t layer, const at::Tensor& x) {
        const Attention attention = std::bind_front(&DirectPass::attend_to_source, this, memory[layer]);
        return model_.cross_attention(layer, x, memory[layer].start(), attention);
      };
    } else {
      pass.attention = [&](int64_t layer) {
        return std::bind_front(&DirectPass::attend_to_both, this, memory[layer]);
      };
    }
    return run(model_, pass, control).index_select(0, states_).unflatten(0, {points_, -1});
  }

  // From the gradient by those states to that by each query's fractions, summed over the nodes: [queries,
  // source]
  at::Tensor backward(const at::Tensor& states, const Upstream& upstream, const at::Tensor& weights) const {
    const at::Tensor gradient = torch::autograd::grad({states}, {fractions_}, {upstream.gradient})[0];
    // [points, queries, source]
    const at::Tensor own = gradient.squeeze(1).transpose(0, 1).flatten(1, 2).index_select(1, queries_);
    return ((weights.unsqueeze(1) / upstream.scales).unsqueeze(2) * own).sum(0);
  }

 private:
  at::Tensor attend_to_source(const MemoryPath& source, const AttentionInput& input) const {
    const at::Tensor weights = source_scores(source, queries_of(input), input).softmax(-1);
    return packed(source.read(weights, fractions_), input);
  }

  at::Tensor attend_to_summary(const AttentionInput& input) const {
    const OwnMemory own = own_memory(input);
    return packed(own.read(own_scores(own, queries_of(input), input).softmax(-1)), input);
  }

  // A decoder-only model has one softmax over the two.
  at::Tensor attend_to_both(const MemoryPath& source, const AttentionInput& input) const {
    const OwnMemory own = own_memory(input);
    const at::Tensor queries = queries_of(input);
    const at::Tensor scores =
        at::cat({source_scores(source, queries, input), own_scores(own, queries, input)}, -1);
    const auto weights = scores.softmax(-1).split_with_sizes({fractions_.size(-1), length_}, -1);
    return packed(source.read(weights[0], fractions_) + own.read(weights[1]), input);
  }

  at::Tensor source_scores(const MemoryPath& source, const at::Tensor& queries,
                           const AttentionInput& input) const {
    at::Tensor hidden = past_source_ > 0;
    // Only a decoder-only model has a window, and its first query stands at the source's last token.
    if (input.window)
      hidden = hidden | is_hidden(past_source_ + own_distances_.narrow(1, 0, 1), input.window);
    const at::Tensor scores = source.scores(queries, fractions_);
    return pads_sources_ || input.window ? scores.add_(mask_of(hidden)) : scores;
  }

  at::Tensor own_scores(const OwnMemory& own, const at::Tensor& queries, const AttentionInput& input) const {
    at::Tensor mask = mask_of(is_hidden(own_distances_, input.window));
    mask.narrow(1, 0, lead_).fill_(-INFINITY);
    if (input.bias)
      mask = mask + bias_at(*input.bias, own_distances_.flatten()).view({-1, 1, length_, length_});
    return own.scores(queries) + mask;
  }

  static at::Tensor mask_of(const at::Tensor& hidden) { return hidden.logical_not().to(at::kFloat).log(); }

  at::Tensor rectangle(const at::Tensor& x) const {
    return to_rectangle(x.index_select(0, cells_), documents_, points_);
  }

  at::Tensor packed(const at::Tensor& found, const AttentionInput& input) const {
    return from_rectangle(found).index_select(0, tokens_).type_as(input.q);
  }

  at::Tensor queries_of(const AttentionInput& input) const { return rectangle(input.q) * input.scale; }

  OwnMemory own_memory(const AttentionInput& input) const {
    const int64_t heads = input.q.size(1);
    return {rectangle(repeat_heads(input.k, heads)), rectangle(repeat_heads(input.v, heads))};
  }

  const Model& model_;
  const int64_t documents_, points_;
  // A decoder-only model may be asked what follows its source's last token, so that token leads each summary.
  // It is there as a query alone: its keys and values are the source's.
  const int64_t lead_;
  int64_t length_ = 0;  // of the rectangle: room for each summary, with that token
  bool pads_sources_;
  at::Tensor ids_, positions_;  // of the packed tokens: by document, then by point
  at::Tensor cells_, tokens_;   // the token in each cell of the rectangle, and the cell of each token
  at::Tensor states_;           // the token of each query, at each point
  at::Tensor queries_;          // each query's place among [documents * length]
  at::Tensor own_distances_;    // [length, length]: how far a key lies after its query
  at::Tensor past_source_;      // [documents, 1, 1, 1, source]: how far a key lies after its source's last
  at::Tensor fractions_;        // [documents, 1, points, length, source]
};

}  // namespace

at::Tensor integrate_directly(const Model& model, const std::vector<Path>& paths, const Quadrature& rule,
                              int64_t chunk, Control& control) {
  TORCH_CHECK(!paths.empty(), "a batch needs a row");
  int64_t longest = 0;
  std::vector<Ids> tokens, foils;
  for (const Path& path : paths) {
    check_path(model, path);
    TORCH_CHECK(!path.baseline.empty(), "direct gradients need a baseline");
    longest = std::max(longest, std::ssize(path.row.source));
    tokens.push_back(path.row.tokens), foils.push_back(path.foils);
  }
  const auto asked = model.device.upload_together(concatenated(tokens), concatenated(foils));
  const int64_t source = model.device.padded(longest);
  const std::vector<MemoryPath> memory = memory_paths(model, paths, source, control);
  const auto slopes = [&](const at::Tensor& nodes, const at::Tensor& weights) {
    const DirectPass pass(model, paths, source, nodes);
    const at::Tensor states = pass.forward(memory, control);
    return pass.backward(states, objective_gradient(model, states, asked[0], asked[1], chunk, control),
                         weights);
  };
  return sum_over_passes(model.device, rule, slopes).narrow(1, 0, longest);
}

}  // namespace sumscope
