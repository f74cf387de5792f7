#include "engine/pass.h"

namespace sumscope {

Pass pass_over(const Model& model, const Stack& stack, const std::vector<Ids>& rows) {
  const Ids lengths = lengths_of(rows);
  Ids counted;
  for (const int64_t length : lengths) {
    for (int64_t position = 0; position < length; position++) counted.push_back(position);
  }
  const auto [ids, positions] = model.device.upload_together(concatenated(rows), counted);
  const Attention attention =
      packed_attention(model.device, lengths, lengths, &stack == &model.shape.decoder);
  return {stack, model.embed(stack, ids), positions, [attention](int64_t) { return attention; }};
}

at::Tensor run(const Model& model, const Pass& pass, Control& control) {
  const Stack& stack = pass.stack;
  const at::Tensor positions = model.encode_positions(stack, pass.positions);
  at::Tensor x = model.begin(stack, pass.embedded, positions);
  for (int64_t layer = 0; layer < stack.layers; layer++) {
    x = model.self_attention(stack, layer, x, positions, pass.attention(layer));
    if (layer == stack.layers - 1 && pass.wanted.defined()) x = x.index_select(0, pass.wanted);
    if (pass.cross_attention) x = pass.cross_attention(layer, x);
    x = model.feed_forward(stack, layer, x);
    // The way back through a layer is as much work, and can be stopped as well.
    const auto advance = [&model, &control, flop = x.size(0) * stack.flop](const at::Tensor&) {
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

void read_sources(const Model& model, const std::vector<Ids>& sources, Control& control,
                  const std::function<void(int64_t layer, const Memory&)>& take) {
  if (model.shape.encoder) {
    const at::Tensor encoded = encode(model, sources, control);
    for (int64_t layer = 0; layer < model.shape.decoder.layers; layer++)
      take(layer, model.source_memory(layer, encoded));
    return;
  }
  Pass pass = pass_over(model, model.shape.decoder, sources);
  // No final state is needed, so the last layer goes on with a single token.
  pass.wanted = pass.positions.narrow(0, 0, 1);
  pass.attention = [&, attend = pass.attention(0)](int64_t layer) -> Attention {
    return [&, attend, layer](const AttentionInput& input) {
      take(layer, {input.k, input.v});
      return attend(input);
    };
  };
  run(model, pass, control);
}

CrossAttention cross_attention_to(const Model& model, std::function<Memory(int64_t layer)> memory,
                                  Ids queries, Ids sources) {
  const Attention attention = packed_attention(model.device, std::move(queries), std::move(sources), false);
  return [&model, memory, attention](int64_t layer, const at::Tensor& x) {
    return model.cross_attention(layer, x, memory(layer), attention);
  };
}

}  // namespace sumscope
