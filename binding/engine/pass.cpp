#include "engine/pass.h"

namespace sumscope {

Pass pass_over(const Model& model, const Stack& stack, const std::vector<Ids>& rows) {
  const Ids lengths = lengths_of(rows);
  const bool causal = &stack == &model.shape.decoder;
  Ids counted;
  double pairs = 0;
  for (const int64_t length : lengths) {
    for (int64_t position = 0; position < length; position++) counted.push_back(position);
    pairs += length * length / (causal ? 2.0 : 1.0);
  }
  const auto [ids, positions] = model.device.upload_together(concatenated(rows), counted);
  const Attention attention = packed_attention(model.device, lengths, lengths, causal);
  Pass pass{stack, model.embed(stack, ids), positions, [attention](int64_t) { return attention; }};
  pass.attended_pairs = pairs;
  return pass;
}

at::Tensor run(const Model& model, const Pass& pass, Control& control) {
  const Stack& stack = pass.stack;
  const at::Tensor positions = model.encode_positions(stack, pass.positions);
  at::Tensor x = model.begin(stack, pass.embedded, positions);
  const double attention_flop = 4 * pass.attended_pairs * stack.heads * stack.head_width;
  for (int64_t layer = 0; layer < stack.layers; layer++) {
    x = model.self_attention(stack, layer, x, positions, pass.attention(layer));
    if (layer == stack.layers - 1 && pass.wanted.defined()) x = x.index_select(0, pass.wanted);
    if (pass.cross_attention) x = pass.cross_attention(layer, x);
    x = model.feed_forward(stack, layer, x);
    // The way back through a layer is as much work, and can be stopped as well.
    const auto advance = [&model, &control,
                          flop = x.size(0) * stack.flop + attention_flop](const at::Tensor&) {
      model.device.threads.adapt();
      control.advance(flop);
    };
    if (x.requires_grad()) x.register_hook(advance);
    advance(x);
  }
  return model.end(stack, x);
}

at::Tensor encode(const Model& model, const std::vector<Ids>& sources, Control& control) {
  return run(model, pass_over(model, model.shape.encoder.value(), sources), control);
}

CrossAttention cross_attention_to(const Model& model, std::function<Memory(int64_t layer)> memory,
                                  Ids queries, Ids sources) {
  const Attention attention = packed_attention(model.device, std::move(queries), std::move(sources), false);
  return [&model, memory, attention](int64_t layer, const at::Tensor& x) {
    return model.cross_attention(layer, x, memory(layer), attention);
  };
}

}  // namespace sumscope
