// One stack of a model over a batch, layer by layer. Every operation is made of these.
#pragma once

#include "engine/control.h"
#include "engine/rows.h"

namespace sumscope {

// A decoder layer's cross-attention block: from its input to its output.
using CrossAttention = std::function<at::Tensor(int64_t layer, const at::Tensor& x)>;

struct Pass {
  const Stack& stack;
  at::Tensor embedded, positions;                     // [tokens, width] and [tokens]
  std::function<Attention(int64_t layer)> attention;  // of the tokens to one another
  CrossAttention cross_attention = {};
  // The tokens whose states are wanted, if not all. The last layer drops the others after its self-attention.
  at::Tensor wanted = {};
  double attended_pairs = 0;  // of a query and a key in one layer, for progress
};

// Whole rows, each attending to itself: causally, in the decoder.
Pass pass_over(const Model& model, const Stack& stack, const std::vector<Ids>& rows);

// The stack's final states: [tokens, width]
at::Tensor run(const Model& model, const Pass& pass, Control& control);

// The encoder's output for these sources, end to end.
at::Tensor encode(const Model& model, const std::vector<Ids>& sources, Control& control);

// Each row's `queries` tokens read its source, which is `sources` tokens of the memory.
CrossAttention cross_attention_to(const Model& model, std::function<Memory(int64_t layer)> memory,
                                  Ids queries, Ids sources);

}  // namespace sumscope
