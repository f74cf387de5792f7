#pragma once

#include "engine/device.h"

namespace sumscope {

// Where a tensor lies. Every checkpoint format comes down to this, so the engine parses none of them.
struct StoredTensor {
  std::string name, file, dtype;
  int64_t offset;      // in bytes
  Ids shape, strides;  // in elements
};

using Weights = c10::Dict<std::string, at::Tensor>;

// Tensors that are already as the device wants them stay mapped, so processes share one copy.
Weights load_weights(const std::vector<StoredTensor>& tensors, const Device& device);

}  // namespace sumscope
