#include "engine/scoring.h"

namespace sumscope {
namespace {

// Logits are 50 times the size of a state, so they are made for this many positions at a time.
int64_t logit_rows(const at::Tensor& states) { return states.is_cpu() ? 192 : 2048; }

at::Tensor temper(const at::Tensor& logits, const Tempering& tempering) {
  return logits.narrow(1, 0, tempering.vocabulary) / tempering.temperature;
}

void check_tokens(const Model& model, const Ids& tokens, const Tempering& tempering) {
  model.check_ids(tokens);
  TORCH_CHECK(tempering.temperature > 0, "the temperature must be above 0");
  for (const int64_t token : tokens) {
    TORCH_CHECK(token < tempering.vocabulary, "token ", token, " is outside the shared vocabulary");
  }
}

// Where each query lies among the packed tokens.
at::Tensor query_indices(const Model& model, const std::vector<Row>& rows) {
  Ids indices;
  int64_t start = 0;
  for (const Row& row : rows) {
    check_positions(row);
    for (const int64_t position : row.positions) indices.push_back(start + position);
    start += row.prefix.size();
  }
  return model.device.upload(indices);
}

}  // namespace

at::Tensor states(const Model& model, const std::vector<Row>& rows, const Sources& sources,
                  Control& control) {
  const at::Tensor queries = query_indices(model, rows);
  const Packed prefixes = model.pack(column(rows, &Row::prefix));
  return decode(model, prefixes, reader_of(model, sources), model.shape.decoder_layers, control)
      .index_select(0, queries);
}

at::Tensor states(const Model& model, const std::vector<Row>& rows, Control& control) {
  return states(model, rows, encode_sources(model, column(rows, &Row::source), control), control);
}

at::Tensor score(const Model& model, const std::vector<Row>& rows, const Tempering& tempering,
                 Control& control) {
  Ids ids;
  for (const Row& row : rows) {
    TORCH_CHECK(row.tokens.size() == row.positions.size(), "a row needs one token for each position");
    ids.insert(ids.end(), row.tokens.begin(), row.tokens.end());
  }
  check_tokens(model, ids, tempering);
  const at::Tensor tokens = model.device.upload(ids).unsqueeze(1);
  const at::Tensor found = states(model, rows, control);

  std::vector<at::Tensor> parts;
  const int64_t count = (found.size(0) + logit_rows(found) - 1) / logit_rows(found);
  const auto found_parts = found.tensor_split(count), token_parts = tokens.tensor_split(count);
  for (int64_t part = 0; part < count; part++) {
    const at::Tensor logits = model.logits(found_parts[part]);
    const at::Tensor own = logits.log_softmax(1).gather(1, token_parts[part]);
    parts.push_back(at::cat({own, temper(logits, tempering).log_softmax(1).gather(1, token_parts[part])}, 1));
    control.advance(2.0 * logits.numel() * model.shape.width);
  }
  return at::cat(parts);
}

at::Tensor attention(const Model& model, const std::vector<Row>& rows, Control& control) {
  const at::Tensor queries = query_indices(model, rows);
  const Packed prefixes = model.pack(column(rows, &Row::prefix));
  const Layout& layout = prefixes.layout;
  const Sources sources = encode_sources(model, column(rows, &Row::source), control);

  const int64_t last = model.shape.decoder_layers - 1;
  const at::Tensor x =
      model.read_prefix(last, decode(model, prefixes, reader_of(model, sources), last, control), layout);
  const at::Tensor keys = std::get<0>(sources.memory(last));
  const at::Tensor cells = model.source_attention(last, x, layout, keys, sources.mask).mean(1).flatten(0, 1);
  return cells.index_select(0, layout.gather ? layout.gather->index_select(0, queries) : queries);
}

std::vector<Comparison> compare(const std::vector<Prediction>& predictions, const Ids& tokens,
                                const Tempering& tempering, int64_t top, Control& control) {
  std::vector<Comparison> comparisons;
  at::Tensor reference;
  for (const auto& [model, found] : predictions) {
    check_tokens(model, tokens, tempering);
    const at::Tensor chosen = model.device.upload(tokens).unsqueeze(1);
    const at::Tensor rows = model.device.upload(found.view({std::ssize(tokens), model.shape.width}));
    const at::Tensor logits = model.logits(rows.to(model.device.floats()));
    const at::Tensor distribution = temper(logits, tempering).softmax(1);
    if (!reference.defined()) reference = distribution;

    const auto [top_probabilities, top_ids] = distribution.topk(top, 1);
    comparisons.push_back({
        .distance = (distribution - reference).abs_().sum(1).clamp_max_(2),  // rounding can pass the bound
        .probability = distribution.gather(1, chosen),
        .log_probability = logits.log_softmax(1).gather(1, chosen),
        .top_ids = top_ids,
        .top_probabilities = top_probabilities,
    });
    control.advance(2.0 * logits.numel() * model.shape.width);
  }
  return comparisons;
}

}  // namespace sumscope
