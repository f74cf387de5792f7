#include "engine/pass.h"

namespace sumscope {

Pass pass_over(const Model& model, const Stack& stack, const std::vector<Ids>& rows) {
  const Ids lengths = lengths_of(rows);
  Ids places;
  for (const int64_t length : lengths) {
    for (int64_t position = 0; position < length; position++) places.push_back(position);
  }
  const auto [ids, positions] = model.device.upload_together(concatenated(rows), places);
  const Attention attention =
      packed_attention(model.device, lengths, lengths, &stack == &model.shape.decoder);
  return {stack, model.embed(stack, ids), positions, [attention](int64_t) { return attention; }};
}

at::Tensor run(const Model& model, const Pass& pass, Control& control) {
  const Stack& stack = pass.stack;
  const at::Tensor places = model.places(stack, pass.positions);
  at::Tensor x = model.begin(stack, pass.embedded, places);
  for (int64_t layer = 0; layer < stack.layers; layer++) {
    x = model.self_attention(stack, layer, x, places, pass.attention(layer));
    if (layer == stack.layers - 1 && pass.wanted.defined()) x = x.index_select(0, pass.wanted);
    if (pass.read_source) x = pass.read_source(layer, x);
    x = model.feed_forward(stack, layer, x);
    control.advance(x.size(0) * stack.flop);
  }
  return model.end(stack, x);
}

Reader reader_of(const Model& model, std::function<Memory(int64_t layer)> memory, Ids queries, Ids sources) {
  const Attention attention = packed_attention(model.device, std::move(queries), std::move(sources), false);
  return [&model, memory, attention](int64_t layer, const at::Tensor& x) {
    return model.cross_attention(layer, x, memory(layer), attention);
  };
}

}  // namespace sumscope
