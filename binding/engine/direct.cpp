#include "engine/direct.h"

#include "engine/rectangle.h"
#include "engine/scaled_source.h"

namespace sumscope {
namespace {

DecoderMemory memory_of(const Model& model, const std::vector<Ids>& sources, const ReadSources& kept,
                        int64_t piece, Control& control) {
  TORCH_CHECK(kept.empty() || kept.size() == sources.size(), "either every source is kept, or none is");
  const Ids lengths = lengths_of(sources);
  if (model.shape.encoder) {
    const at::Tensor encoded = kept.empty() ? encode(model, sources, control) : at::cat(kept);
    TORCH_CHECK(encoded.size(0) == std::ssize(concatenated(sources)),
                "a kept source is not the one that was asked about");
    DecoderMemory memory(model, lengths);
    memory.project(encoded);
    return memory;
  }
  if (!kept.empty()) return {model, lengths, kept};
  DecoderMemory memory(model, lengths);
  memory.read_prompts(sources, {}, piece, control);
  return memory;
}

SourceLayout layout_of(const Device& device, const std::vector<DirectPath>& paths) {
  Ids firsts, ends, lengths;
  for (const DirectPath& path : paths) {
    firsts.push_back(path.first);
    ends.push_back(path.end);
    lengths.push_back(path.row.source.size());
  }
  auto uploaded = device.upload_together(firsts, ends, lengths);
  for (at::Tensor& numbers : uploaded) numbers = numbers.view({-1, 1, 1, 1, 1});
  const auto [shortest, longest] = std::ranges::minmax(lengths);
  return {uploaded[0], uploaded[1], uploaded[2], shortest, device.padded(longest)};
}

// What the decoder reads of each summary. A decoder-only model may be asked what follows its source's last
// token, so that token leads each summary. It is there as a query alone: its key and value are the source's.
struct Summaries {
  Summaries(const Model& model, const std::vector<DirectPath>& paths) : lead(model.shape.encoder ? 0 : 1) {
    for (const DirectPath& path : paths) {
      texts.push_back(lead ? concatenated({{path.row.source.back()}, path.row.prefix}) : path.row.prefix);
    }
    length = model.device.padded(std::ranges::max(lengths_of(texts)));
    Ids cells;
    for (size_t i = 0; i < paths.size(); i++) {
      for (const int64_t position : paths[i].row.positions) cells.push_back(i * length + lead + position);
    }
    queries = model.device.upload(cells);
  }

  const int64_t lead;
  std::vector<Ids> texts;
  int64_t length;      // of the rectangle, which has room for the longest text
  at::Tensor queries;  // each query's place among [documents * length]
};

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

// One forward pass: every document's summary, once for each of some points.
class DirectPass {
 public:
  DirectPass(const Model& model, const std::vector<DirectPath>& paths, const Summaries& summaries,
             int64_t points)
      : model_(model),
        documents_(paths.size()),
        points_(points),
        lead_(summaries.lead),
        length_(summaries.length) {
    Ids ids, positions, lengths, tokens;
    std::vector<Ids> states(points_);
    for (size_t document = 0; document < paths.size(); document++) {
      const Row& row = paths[document].row;
      const Ids& text = summaries.texts[document];
      const int64_t first_position = lead_ ? row.source.size() - 1 : 0;
      for (int64_t point = 0; point < points_; point++) {
        for (const int64_t position : row.positions) states[point].push_back(ids.size() + lead_ + position);
        for (int64_t i = 0; i < std::ssize(text); i++) {
          tokens.push_back(lengths.size() * length_ + i);
          positions.push_back(first_position + i);
        }
        lengths.push_back(text.size());
        ids.insert(ids.end(), text.begin(), text.end());
        attended_pairs_ += text.size() * row.source.size();
      }
    }
    const auto uploaded = model.device.upload_together(ids, positions, padded_cells(lengths, length_), tokens,
                                                       concatenated(states));
    ids_ = uploaded[0], positions_ = uploaded[1], cells_ = uploaded[2], tokens_ = uploaded[3];
    states_ = uploaded[4];

    const at::Tensor steps = at::arange(length_, ids_.options());
    own_distances_ = steps - steps.unsqueeze(1);
  }

  // The decoder's last state at each query: [points, queries, width]
  at::Tensor states(const DecoderMemory& memory, const ScaledSource& source, Control& control) const {
    const Stack& decoder = model_.shape.decoder;
    Pass pass{decoder, model_.embed(decoder, ids_), positions_, {}};
    pass.attended_pairs = attended_pairs_;
    if (model_.shape.encoder) {
      pass.attention = [this](int64_t) { return std::bind_front(&DirectPass::attend_to_summary, this); };
      pass.cross_attention = [&](int64_t layer, const at::Tensor& x) {
        return model_.cross_attention(layer, x, memory.layer(layer), [&](const AttentionInput& input) {
          return packed(source.attend(layer, queries_of(input), {}).values, input);
        });
      };
    } else {
      pass.attention = [&](int64_t layer) {
        return std::bind_front(&DirectPass::attend_to_both, this, std::cref(source), layer);
      };
    }
    return run(model_, pass, control).index_select(0, states_).unflatten(0, {points_, -1});
  }

 private:
  at::Tensor attend_to_summary(const AttentionInput& input) const {
    const OwnMemory own = own_memory(input);
    return packed(own.read(own_scores(own, queries_of(input), input).softmax(-1)), input);
  }

  // A decoder-only model has one softmax over the two. In it, the whole source counts as one more key.
  at::Tensor attend_to_both(const ScaledSource& source, int64_t layer, const AttentionInput& input) const {
    const OwnMemory own = own_memory(input);
    const at::Tensor queries = queries_of(input);
    const auto [from_source, source_score] = source.attend(layer, queries, input.window);
    const at::Tensor scores = at::cat({source_score, own_scores(own, queries, input)}, -1);
    const auto weights = scores.softmax(-1).split_with_sizes({1, length_}, -1);
    return packed(at::addcmul(own.read(weights[1]), weights[0], from_source), input);
  }

  at::Tensor own_scores(const OwnMemory& own, const at::Tensor& queries, const AttentionInput& input) const {
    at::Tensor mask = is_hidden(own_distances_, input.window).logical_not().to(at::kFloat).log();
    mask.narrow(1, 0, lead_).fill_(-INFINITY);
    if (input.bias)
      mask = mask + bias_at(*input.bias, own_distances_.flatten()).view({-1, 1, length_, length_});
    return own.scores(queries) + mask;
  }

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
  const int64_t documents_, points_, lead_, length_;
  double attended_pairs_ = 0;
  at::Tensor ids_, positions_;  // of the packed tokens: by document, then by point
  at::Tensor cells_, tokens_;   // the token in each cell of the rectangle, and the cell of each token
  at::Tensor states_;           // the token of each query, at each point
  at::Tensor own_distances_;    // [length, length]: how far a key lies after its query
};

}  // namespace

at::Tensor integrate_directly(const Model& model, const std::vector<DirectPath>& paths,
                              const ReadSources& kept, const Quadrature& rule, const DirectSizes& sizes,
                              Control& control) {
  TORCH_CHECK(!paths.empty(), "a batch needs a row");
  std::vector<Ids> sources, tokens, foils;
  for (const DirectPath& path : paths) {
    check_queries(model, path.row, path.foils);
    sources.push_back(path.row.source), tokens.push_back(path.row.tokens), foils.push_back(path.foils);
  }
  const auto asked = model.device.upload_together(concatenated(tokens), concatenated(foils));
  const DecoderMemory memory = memory_of(model, sources, kept, sizes.piece, control);
  const SourceLayout layout = layout_of(model.device, paths);
  const Summaries summaries(model, paths);
  const int64_t documents = paths.size();
  const at::Tensor evidence =
      at::zeros({documents, summaries.length, layout.slots}, model.device.floats().dtype(at::kFloat));

  for_each_pass(model.device, rule, [&](const at::Tensor& nodes, const at::Tensor& weights) {
    const int64_t points = nodes.size(0);
    ScaledSource source(memory, layout, nodes, model.device.padded(sizes.block), evidence);
    const DirectPass pass(model, paths, summaries, points);
    const at::Tensor states = pass.states(memory, source, control);
    const auto [gradient, scales] =
        objective_gradient(model, states, asked[0], asked[1], sizes.chunk, control);
    // Each query's gradient counts by its node's weight, and loses the scale that it was given.
    const at::Tensor factors = evidence.new_zeros({points, documents * summaries.length})
                                   .index_copy_(1, summaries.queries, weights.unsqueeze(1) / scales);
    source.add_evidence(states, gradient, factors.view({points, documents, -1}).transpose(0, 1));
  });
  const int64_t longest = std::ranges::max(lengths_of(sources));
  return evidence.flatten(0, 1).narrow(1, 0, longest).index_select(0, summaries.queries);
}

}  // namespace sumscope
