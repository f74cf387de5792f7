#include "engine/interpolation.h"

#include "engine/memory_path.h"
#include "engine/prefix_tree.h"

namespace sumscope {
namespace {

at::Tensor decode(const Model& model, const Ids& prefix, int64_t points,
                  const CrossAttention& cross_attention, Control& control) {
  Pass pass = pass_over(model, model.shape.decoder, std::vector(points, prefix));
  pass.cross_attention = cross_attention;
  return run(model, pass, control).unflatten(0, {points, -1});
}

// Every position of a point's prefix reads the source at that point's fractions. Keys past its end are
// hidden.
Attention attention_along(const MemoryPath& memory, const at::Tensor& fractions, int64_t keys) {
  const int64_t points = fractions.size(0), source = fractions.size(1);
  const at::Tensor along = at::constant_pad_nd(fractions, {0, keys - source}).unsqueeze(1);
  const at::Tensor padding = at::constant_pad_nd(fractions.new_zeros(source), {0, keys - source}, -INFINITY);
  return [&memory, along, padding, points, padded = keys > source](const AttentionInput& input) {
    const at::Tensor scores = memory.scores(to_rectangle(input.q * input.scale, 1, points), along);
    const at::Tensor weights = (padded ? scores.add_(padding) : scores).softmax(-1);
    return from_rectangle(memory.read(weights, along)).type_as(input.q);
  };
}

// Keys and values are affine in the encoder's output, so the two ends are projected once.
Interpolation through_encoder_output(const Model& model, const Path& path, Control& control) {
  const int64_t source = path.row.source.size(), keys = model.device.padded(source);
  const auto padded_output = [&](const Ids& ids) {
    return at::constant_pad_nd(encode(model, {ids}, control), {0, 0, 0, keys - source});
  };
  const at::Tensor target = padded_output(path.row.source);
  const at::Tensor origin = path.baseline.empty() ? at::zeros_like(target) : padded_output(path.baseline);

  std::vector<MemoryPath> layers;
  for (int64_t layer = 0; layer < model.shape.decoder.layers; layer++) {
    const auto memory_of = [&](const at::Tensor& encoded) -> Memory {
      const auto [k, v] = model.source_memory(layer, encoded);
      return {k.unsqueeze(0), v.unsqueeze(0)};
    };
    layers.emplace_back(memory_of(origin), memory_of(target));
  }

  return [&, layers, keys](const at::Tensor& fractions) -> Decoder {
    const CrossAttention cross_attention = [&model, layers, fractions, keys](int64_t layer,
                                                                             const at::Tensor& x) {
      return model.cross_attention(layer, x, layers[layer].start(),
                                   attention_along(layers[layer], fractions, keys));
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
      std::min<int64_t>(length - 1, std::ranges::mismatch(source, path.baseline).in1 - source.begin());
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

Interpolation interpolation_of(const Model& model, const Path& path, bool embeddings, Control& control) {
  if (!model.shape.encoder) return through_prompt(model, path, control);
  return (embeddings ? through_encoder : through_encoder_output)(model, path, control);
}

}  // namespace sumscope
