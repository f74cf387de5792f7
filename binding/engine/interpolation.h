// The model at points between a baseline and the source.
#pragma once

#include "engine/path.h"

namespace sumscope {

// The decoder's states when it reads this prefix at each point: [points, tokens, width]. The prefix's are the
// last.
using Decoder = std::function<at::Tensor(const Ids& prefix)>;

// fractions: [points, source length], how far each source token has come along the path.
using Interpolation = std::function<Decoder(const at::Tensor& fractions)>;

Interpolation interpolation_of(const Model& model, const Path& path, bool embeddings, Control& control);

}  // namespace sumscope
