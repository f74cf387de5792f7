#include "engine/pass.h"

namespace sumscope {

at::Tensor encode(const Model& model, const at::Tensor& embedded, const Packed& sources, Control& control) {
  at::Tensor x = model.begin("encoder", embedded, sources.positions);
  for (int64_t layer = 0; layer < model.shape.encoder_layers; layer++) {
    x = model.encoder_layer(layer, x, sources.layout);
    control.advance(x.size(0) * model.shape.encoder_flop());
  }
  return x;
}

at::Tensor decode(const Model& model, const Packed& prefixes, const Reader& read_source, int64_t layers,
                  Control& control) {
  at::Tensor x = model.begin("decoder", model.embed(prefixes.ids), prefixes.positions);
  for (int64_t layer = 0; layer < layers; layer++) {
    x = model.read_prefix(layer, x, prefixes.layout);
    x = read_source(layer, x, prefixes.layout);
    control.advance(x.size(0) * model.shape.decoder_flop());
  }
  return x;
}

Reader reader_of(const Model& model, const Sources& sources) {
  return [&model, sources](int64_t layer, const at::Tensor& x, const Layout& layout) {
    return model.read_source(layer, x, layout, sources.memory(layer), sources.mask);
  };
}

Sources sources_of(const Model& model, const at::Tensor& encoded, const Layout& layout) {
  return {[&model, encoded, layout](int64_t layer) { return model.source_memory(layer, encoded, layout); },
          layout.mask};
}

Sources encode_sources(const Model& model, const std::vector<Ids>& sources, Control& control) {
  const Packed packed = model.pack(sources);
  return sources_of(model, encode(model, model.embed(packed.ids), packed, control), packed.layout);
}

std::vector<Ids> column(const std::vector<Row>& rows, Ids Row::* field) {
  std::vector<Ids> values;
  for (const Row& row : rows) values.push_back(row.*field);
  return values;
}

void check_positions(const Row& row) {
  for (const int64_t position : row.positions) {
    TORCH_CHECK(position >= 0 && position < std::ssize(row.prefix), "position ", position,
                " is outside a prefix of ", row.prefix.size());
  }
}

}  // namespace sumscope
