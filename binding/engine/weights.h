#pragma once

#include "engine/device.h"

namespace sumscope {

// Where a tensor lies. Every checkpoint format comes down to this, so the engine parses none of them.
struct StoredTensor {
  std::string file, dtype;
  int64_t offset;      // in bytes
  Ids shape, strides;  // in elements
  bool immutable;      // whether the file never changes, so that it is safe to map

  auto operator<=>(const StoredTensor&) const = default;
};

// A low-rank adapter: the weight gains scale * up @ down.
struct Adapter {
  StoredTensor down, up;
  double scale;
};

struct Weight {
  std::string name;
  StoredTensor stored;
  std::optional<Adapter> adapter;
};

using Weights = c10::Dict<std::string, at::Tensor>;

// Immutable tensors that are already as the device wants them stay mapped, so processes share one copy. The
// others are copied, and laid end to end in the order given, each with zeros up to an aligned
// number of rows. That lets one product serve for queries, keys and values, and aligns the vocabulary.
Weights load_weights(const std::vector<Weight>& weights, const Device& device);

}  // namespace sumscope
