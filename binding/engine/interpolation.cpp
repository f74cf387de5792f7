#include "engine/interpolation.h"

#include "engine/prefix_tree.h"

namespace sumscope {
namespace {

at::Tensor decode(const Model& model, const Ids& prefix, int64_t points,
                  const CrossAttention& cross_attention, Control& control) {
  Pass pass = pass_over(model, model.shape.decoder, std::vector(points, prefix));
  pass.cross_attention = cross_attention;
  return run(model, pass, control).unflatten(0, {points, -1});
}

// One layer's keys and values at the start of the path, and how they change up to its end. Each is in fp32,
// and [heads, source length, head width].
struct MemoryPath {
  at::Tensor keys, values, key_change, value_change;
};

// The fractions scale attention's scores and weights, so no point has keys or values of its own to store, or
// to differentiate.
Attention attention_along(const MemoryPath& path, const at::Tensor& fractions) {
  return [=](const AttentionInput& input) {
    const at::Tensor& q = input.q;
    const at::Tensor queries = (q * input.scale).to(at::kFloat).transpose(0, 1);
    const at::Tensor along = fractions.repeat_interleave(q.size(0) / fractions.size(0), 0);
    const at::Tensor weights =
        at::addcmul(queries.bmm(path.keys.mT()), along, queries.bmm(path.key_change.mT())).softmax(2);
    return (weights.bmm(path.values) + (weights * along).bmm(path.value_change)).transpose(0, 1).type_as(q);
  };
}

// Keys and values are affine in the encoder's output, so the two ends are projected once.
Interpolation through_encoder_output(const Model& model, const Path& path, Control& control) {
  const at::Tensor target = encode(model, {path.row.source}, control);
  const at::Tensor origin =
      path.baseline.empty() ? at::zeros_like(target) : encode(model, {path.baseline}, control);

  std::vector<MemoryPath> layers;
  const auto exact = [](const at::Tensor& x) { return x.to(at::kFloat).transpose(0, 1); };
  for (int64_t layer = 0; layer < model.shape.decoder.layers; layer++) {
    const auto [keys, values] = model.source_memory(layer, origin);
    const auto [end_keys, end_values] = model.source_memory(layer, target);
    layers.push_back(
        {exact(keys), exact(values), exact(end_keys) - exact(keys), exact(end_values) - exact(values)});
  }

  return [&, layers](const at::Tensor& fractions) -> Decoder {
    const CrossAttention cross_attention = [&model, layers, fractions](int64_t layer, const at::Tensor& x) {
      const MemoryPath& own = layers[layer];
      return model.cross_attention(layer, x, {own.keys, own.values}, attention_along(own, fractions));
    };
    return [&, cross_attention, points = fractions.size(0)](const Ids& prefix) {
      return decode(model, prefix, points, cross_attention, control);
    };
  };
}

// The source's embeddings at each point: [points, source length, width]
std::function<at::Tensor(const at::Tensor&)> embeddings_along(const Model& model, const Stack& stack,
                                                              const Path& path) {
  const at::Tensor end = model.embed(stack, model.device.upload(path.row.source));
  const at::Tensor start =
      path.baseline.empty() ? at::zeros_like(end) : model.embed(stack, model.device.upload(path.baseline));
  return [start, change = end - start](const at::Tensor& fractions) {
    return (start + fractions.unsqueeze(2) * change).type_as(change);
  };
}

Interpolation through_encoder(const Model& model, const Path& path, Control& control) {
  return [&, embed = embeddings_along(model, *model.shape.encoder, path)](
             const at::Tensor& fractions) -> Decoder {
    const int64_t points = fractions.size(0);
    Pass pass = pass_over(model, *model.shape.encoder, std::vector(points, path.row.source));
    pass.embedded = embed(fractions).flatten(0, 1);
    const at::Tensor encoded = run(model, pass, control);
    std::vector<Memory> layers;
    for (int64_t layer = 0; layer < model.shape.decoder.layers; layer++)
      layers.push_back(model.source_memory(layer, encoded));

    return [&, layers, points](const Ids& prefix) {
      const CrossAttention cross_attention = cross_attention_to(
          model, [&](int64_t layer) { return layers[layer]; }, Ids(points, prefix.size()),
          Ids(points, path.row.source.size()));
      return decode(model, prefix, points, cross_attention, control);
    };
  };
}

// The template's opening is the same at every point, so it is computed once.
Interpolation through_prompt(const Model& model, const Path& path, Control& control) {
  const Ids& source = path.row.source;
  const int64_t length = source.size();
  const int64_t shared =
      std::min(length - 1, std::ranges::mismatch(source, path.baseline).in1 - source.begin());
  const auto embed = embeddings_along(model, model.shape.decoder, path);
  return [&, embed, length, shared](const at::Tensor& fractions) -> Decoder {
    return [&, length, shared, moving = embed(fractions).slice(1, shared)](const Ids& prefix) {
      const int64_t points = moving.size(0);
      const PrefixTree tree(concatenated({path.row.source, prefix}), points, shared);
      Pass pass = tree.pass(model);
      const at::Tensor prefixes = pass.embedded.narrow(0, length, prefix.size()).expand({points, -1, -1});
      pass.embedded =
          at::cat({pass.embedded.narrow(0, 0, shared), at::cat({moving, prefixes}, 1).flatten(0, 1)});
      pass.wanted = model.device.upload(concatenated(tree.paths));
      return run(model, pass, control).unflatten(0, {points, -1});
    };
  };
}

}  // namespace

Interpolation interpolation_of(const Model& model, const Path& path, Control& control) {
  if (!model.shape.encoder) return through_prompt(model, path, control);
  return (path.embeddings ? through_encoder : through_encoder_output)(model, path, control);
}

}  // namespace sumscope
