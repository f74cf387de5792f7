// Running the encoder and the decoder over a batch, layer by layer.
#pragma once

#include <functional>

#include "engine/control.h"
#include "engine/model.h"

namespace sumscope {

// For this source and this prefix, how likely is tokens[i] after positions[i] of the prefix?
struct Row {
  Ids source, prefix, positions, tokens;
};

// The second half of a decoder layer: from its input to its output.
using Reader = std::function<at::Tensor(int64_t layer, const at::Tensor& x, const Layout& layout)>;

// What the decoder reads of the sources. It is asked for a layer at a time, so only one layer's is alive.
struct Sources {
  std::function<Memory(int64_t layer)> memory;
  Mask mask;
};

// Each of these is [tokens, width], packed.
at::Tensor encode(const Model& model, const at::Tensor& embedded, const Packed& sources, Control& control);
at::Tensor decode(const Model& model, const Packed& prefixes, const Reader& read_source, int64_t layers,
                  Control& control);

Reader reader_of(const Model& model, const Sources& sources);
Sources sources_of(const Model& model, const at::Tensor& encoded, const Layout& layout);
Sources encode_sources(const Model& model, const std::vector<Ids>& sources, Control& control);

// One field of every row.
std::vector<Ids> column(const std::vector<Row>& rows, Ids Row::* field);

// Throws unless every position lies in the prefix.
void check_positions(const Row& row);

}  // namespace sumscope
