// Attention to a source whose values are scaled by a fraction, and the gradient by that fraction.
//
// Both directions work on a block of source tokens at a time, and the backward pass computes the weights
// again. So no [positions, source] matrix is kept for any head or layer.
#pragma once

#include "engine/decoder_memory.h"

namespace sumscope {

// Where each document's tokens lie in the memory. Each tensor is [documents, 1, 1, 1, 1].
struct SourceLayout {
  at::Tensor first_scaled, end_scaled;  // The tokens outside this range are the frame, which is read whole.
  at::Tensor lengths;
  int64_t shortest, slots;
};

// Queries are rectangles (rectangle.h). All of them stand at the same fraction for one point, but the
// gradient is taken as if each query had a fraction of its own for each token.
class ScaledSource {
 public:
  // `evidence` is [documents, length, slots]. Each backward pass adds to it.
  ScaledSource(const DecoderMemory& memory, const SourceLayout& layout, const at::Tensor& nodes,
               int64_t block, const at::Tensor& evidence);

  struct Attended {
    at::Tensor values;     // in the shape of the queries
    at::Tensor log_total;  // The log of the softmax's denominator, with which more keys can join the softmax.
  };
  // Where there is a window, the first query stands at the source's last token.
  Attended attend(int64_t layer, const at::Tensor& queries, std::optional<int64_t> window) const;

  // Takes `gradient` from the final states back through all the layers, and adds each query's gradient by
  // its fractions to the evidence. That gradient is first multiplied by `factors`: [documents, points,
  // length]
  void add_evidence(const at::Tensor& states, const at::Tensor& gradient, const at::Tensor& factors);

 private:
  struct Block;
  struct Step;
  Block block_at(int64_t start, int64_t layer, const at::Tensor& queries,
                 std::optional<int64_t> window) const;
  Attended forward(int64_t layer, const at::Tensor& queries, std::optional<int64_t> window) const;
  at::Tensor backward(int64_t layer, const at::Tensor& queries, std::optional<int64_t> window,
                      const Attended& result, const Attended& gradient) const;

  const DecoderMemory& memory_;
  const SourceLayout& layout_;
  const int64_t block_;
  // [points, 1, 1]. Autograd is asked for the gradient by this, so that it visits every layer's attention.
  const at::Tensor nodes_;
  const at::Tensor evidence_;
  at::Tensor factors_;
};

}  // namespace sumscope
