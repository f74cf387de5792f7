// Direct gradients: every token's evidence from one backward pass for each node.
//
// Each position of the summary reads each source token's real key, and a fraction of its value. No gradient
// passes from one position to another. So the gradient of the sum of all the tokens' objectives, by one
// position's fractions, is that of its own token's alone.
#pragma once

#include "engine/kept_sources.h"
#include "engine/path.h"

namespace sumscope {

// A decoder-only model's source must end where the article does, with the rest of the prompt in its prefix.
struct DirectPath {
  Row row;
  Ids foils;
  int64_t first, end;  // The article's tokens in the source. The frame around them is always read whole.
};

// How much of the work is done at once, which bounds its memory.
struct DirectSizes {
  int64_t piece;  // tokens of a single prompt
  int64_t block;  // source tokens in attention
  int64_t chunk;  // states whose logits are made
};

// [queries of all the paths, longest source]: the integral of each objective's derivative by its own
// fractions. If `kept` is empty, the sources are read here.
at::Tensor integrate_directly(const Model& model, const std::vector<DirectPath>& paths,
                              const ReadSources& kept, const Quadrature& rule, const DirectSizes& sizes,
                              Control& control);

}  // namespace sumscope
