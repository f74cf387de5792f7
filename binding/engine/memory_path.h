#pragma once

#include "engine/model.h"
#include "engine/rectangle.h"

namespace sumscope {

// One layer's keys and values of a source, anywhere between two ends. Each point reads each source token at a
// fraction of its own. The fractions scale attention's scores and weights, so no point has keys or values of
// its own to store, or to differentiate. All is in fp32.
//
// queries    [documents, heads, points, length, head width]
// fractions  [points, 1, source]
class MemoryPath {
 public:
  // Keys and values are each [documents, source, key heads, head width].
  MemoryPath(const Memory& start, const Memory& end);

  // [documents, heads, points, length, source]
  at::Tensor scores(const at::Tensor& queries, const at::Tensor& fractions) const;
  // The values under weights of that shape, in the shape of the queries.
  at::Tensor read(const at::Tensor& weights, const at::Tensor& fractions) const;

  // What to hand to a script's `cross_attention`, which only passes it on.
  Memory start() const { return {keys_, values_}; }

 private:
  at::Tensor keys_, values_, key_change_, value_change_;  // each [documents, key heads, source, head width]
};

}  // namespace sumscope
