// Direct gradients: every token's evidence from one backward pass for each node.
//
// Each position of the summary reads each source token's keys and values at a fraction of its own, and no
// gradient passes from one position to another. So the gradient of the sum of all the tokens' objectives, by
// one position's fractions, is that of its own token's alone.
#pragma once

#include "engine/path.h"

namespace sumscope {

// [queries of all the paths, longest source]: the integral of each objective's derivative by its own
// fractions. A decoder-only model's `source` must end where the article does, with the rest of the prompt in
// its `prefix`.
at::Tensor integrate_directly(const Model& model, const std::vector<Path>& paths, const Quadrature& rule,
                              int64_t chunk, Control& control);

}  // namespace sumscope
