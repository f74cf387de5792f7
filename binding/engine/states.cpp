#include "engine/states.h"

#include <algorithm>

#include "engine/prefix_tree.h"

namespace sumscope {
namespace {

// The decoder's pass over the rows' prefixes, which keeps the states of their queries.
Pass decoder_pass(const Model& model, const std::vector<Row>& rows) {
  Ids wanted;
  int64_t start = 0;
  for (const Row& row : rows) {
    for (const int64_t position : row.positions) wanted.push_back(start + position);
    start += row.prefix.size();
  }
  Pass decoder = pass_over(model, model.shape.decoder, column(rows, &Row::prefix));
  decoder.wanted = model.device.upload(wanted);
  return decoder;
}

// For a token or two, as a judge's answer is, the source's keys and values would be an eighth of all the
// work.
at::Tensor short_prefix_states(const Model& model, const std::vector<Row>& rows, const at::Tensor& encoded,
                               Control& control) {
  const Stack& stack = model.shape.decoder;
  const auto attention_of = [&](Ids tokens) {
    for (int64_t& count : tokens) count *= stack.heads;
    return packed_attention(model.device, tokens, lengths_of(column(rows, &Row::source)), false);
  };
  const Attention of_all = attention_of(lengths_of(column(rows, &Row::prefix)));
  const Attention of_wanted = attention_of(lengths_of(column(rows, &Row::positions)));
  Pass decoder = decoder_pass(model, rows);
  decoder.cross_attention = [&](int64_t layer, const at::Tensor& x) {
    return model.cross_attention_to_encoded(layer, x, encoded, layer < stack.layers - 1 ? of_all : of_wanted);
  };
  return run(model, decoder, control);
}

at::Tensor encoder_decoder_states(const Model& model, const std::vector<Row>& rows, const at::Tensor& encoded,
                                  Control& control, at::Tensor* weights = nullptr) {
  const std::vector<Ids> sources = column(rows, &Row::source), prefixes = column(rows, &Row::prefix);
  const Ids lengths = lengths_of(sources), queries = lengths_of(column(rows, &Row::positions));

  // The memory is made a layer at a time, so that only one layer's is alive.
  const auto memory = [&](int64_t layer) { return model.source_memory(layer, encoded); };
  const CrossAttention read_for_all = cross_attention_to(model, memory, lengths_of(prefixes), lengths);
  Attention last = packed_attention(model.device, queries, lengths, false);
  if (weights) {
    last = [&, attend = last](const AttentionInput& input) {
      const auto row_queries = input.q.split_with_sizes(queries),
                 row_keys = input.k.split_with_sizes(lengths);
      std::vector<at::Tensor> parts;
      for (size_t row = 0; row < rows.size(); row++) {
        AttentionInput own = input;
        own.q = row_queries[row], own.k = row_keys[row];
        parts.push_back(attention_weights(own).flatten());
      }
      *weights = at::cat(parts);
      return attend(input);
    };
  }

  Pass decoder = decoder_pass(model, rows);
  decoder.cross_attention = [&](int64_t layer, const at::Tensor& x) {
    if (layer < model.shape.decoder.layers - 1) return read_for_all(layer, x);
    return model.cross_attention(layer, x, memory(layer), last);
  };
  return run(model, decoder, control);
}

at::Tensor decoder_only_states(const Model& model, const std::vector<Row>& rows, Control& control,
                               at::Tensor* weights = nullptr) {
  std::vector<Ids> sequences;
  for (const Row& row : rows) sequences.push_back(concatenated({row.source, row.prefix}));
  const PrefixTree tree(sequences);

  std::vector<Ids> positions(rows.size()), wanted(rows.size());
  for (size_t row = 0; row < rows.size(); row++) {
    for (const int64_t position : rows[row].positions) {
      positions[row].push_back(rows[row].source.size() + position);
      wanted[row].push_back(tree.paths[row][positions[row].back()]);
    }
  }
  Pass pass = tree.pass(model);
  pass.wanted = model.device.upload(concatenated(wanted));
  if (!weights) return run(model, pass, control);

  const Attention attend = pass.attention(0);
  const Attention last = [&](const AttentionInput& input) {
    std::vector<at::Tensor> parts;
    for (size_t row = 0; row < rows.size(); row++) {
      const auto [queries, keys, at] =
          model.device.upload_together(wanted[row], tree.paths[row], positions[row]);
      AttentionInput own = input;
      own.q = input.q.index_select(0, queries), own.k = input.k.index_select(0, keys);
      parts.push_back(attention_weights(own, at).narrow(1, 0, rows[row].source.size()).flatten());
    }
    *weights = at::cat(parts);
    return attend(input);
  };
  pass.attention = [&](int64_t layer) { return layer < model.shape.decoder.layers - 1 ? attend : last; };
  return run(model, pass, control);
}

// The same with all the keys and values stored, so that a prompt can be read in pieces, or kept.
at::Tensor states_through_memory(const Model& model, const std::vector<Row>& rows, const Reading& reading,
                                 KeptSources& kept, Control& control) {
  std::vector<Ids> sequences, wanted;
  for (const Row& row : rows) {
    sequences.push_back(concatenated({row.source, row.prefix}));
    for (int64_t& position : wanted.emplace_back(row.positions)) position += row.source.size();
  }
  DecoderMemory memory(model, lengths_of(sequences));
  const at::Tensor found = memory.read_prompts(sequences, wanted, reading.piece, control);
  kept.keep(reading, memory);
  return found;
}

void check_rows(const Model& model, const std::vector<Row>& rows) {
  TORCH_CHECK(!rows.empty(), "a batch needs a row");
  for (const Row& row : rows) check_row(model, row);
}

}  // namespace

at::Tensor states(const Model& model, const std::vector<Row>& rows, const Reading& reading, KeptSources& kept,
                  Control& control) {
  check_rows(model, rows);
  if (model.shape.encoder) {
    const std::vector<Ids> sources = column(rows, &Row::source);
    const at::Tensor encoded = encode(model, sources, control);
    kept.keep(reading, encoded, lengths_of(sources));
    if (std::ranges::max(lengths_of(column(rows, &Row::prefix))) <= model.shape.short_prefix)
      return short_prefix_states(model, rows, encoded, control);
    return encoder_decoder_states(model, rows, encoded, control);
  }
  const bool in_pieces =
      rows.size() == 1 && std::ssize(rows[0].source) + std::ssize(rows[0].prefix) > reading.piece;
  if (in_pieces || !reading.keep_as.empty())
    return states_through_memory(model, rows, reading, kept, control);
  return decoder_only_states(model, rows, control);
}

at::Tensor source_attention(const Model& model, const std::vector<Row>& rows, Control& control) {
  check_rows(model, rows);
  at::Tensor weights;
  if (model.shape.encoder) {
    encoder_decoder_states(model, rows, encode(model, column(rows, &Row::source), control), control,
                           &weights);
  } else {
    decoder_only_states(model, rows, control, &weights);
  }
  return weights;
}

void StateTable::reserve(const Ids& slots) {
  if (slots.empty()) return;
  const auto [least, most] = std::ranges::minmax(slots);
  TORCH_CHECK(least >= 0, "there is no slot ", least);
  if (most < table_.size(0)) return;
  const at::Tensor larger = at::empty({most + most / 2 + 1, table_.size(1)}, table_.options());
  larger.narrow(0, 0, table_.size(0)).copy_(table_);
  table_ = larger;
  device_.reset_peak();
}

void StateTable::write(const Ids& slots, const at::Tensor& states) {
  TORCH_CHECK(std::ssize(slots) == states.size(0), "each state needs one slot");
  table_.index_copy_(0, device_.upload(slots), states);
}

at::Tensor StateTable::read(const Ids& slots) const {
  for (const int64_t slot : slots) {
    TORCH_CHECK(slot >= 0 && slot < table_.size(0), "there is no slot ", slot);
  }
  return table_.index_select(0, device_.upload(slots));
}

}  // namespace sumscope
