#pragma once

#include "engine/device.h"

namespace sumscope {

// Rows of different lengths, packed end to end so that matrix products do no work on padding. Attention
// needs a rectangle: `spread` and `gather` convert. With rows of one length, all three tensors are absent.
struct Layout {
  int64_t rows;
  std::optional<at::Tensor> spread = {};  // [rows * longest]: the packed token in each cell
  std::optional<at::Tensor> gather = {};  // [tokens]: the cell of each packed token
  std::optional<at::Tensor> mask = {};    // [rows, 1, 1, longest]: 0 at a token, -inf at padding
};

struct Packed {
  at::Tensor ids, positions;  // [tokens]
  Layout layout;
};

Packed pack(const std::vector<Ids>& rows, const Device& device);

}  // namespace sumscope
