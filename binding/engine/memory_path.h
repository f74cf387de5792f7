#pragma once

#include "engine/model.h"

namespace sumscope {

// One layer's keys and values of some sources, anywhere between two ends. Each query reads each source token
// at a fraction of its own. The fractions scale attention's scores and weights, so no point has keys or
// values of its own to store, or to differentiate. All is in fp32.
//
// queries    [documents, heads, points, length, head width]
// fractions  [documents, 1, points, length or 1, source]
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

// From [documents * points * length, heads, head width] to the shape of queries, and back.
at::Tensor to_rectangle(const at::Tensor& x, int64_t documents, int64_t points);
at::Tensor from_rectangle(const at::Tensor& x);

}  // namespace sumscope
