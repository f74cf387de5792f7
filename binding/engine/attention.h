// Attention over rows of different lengths, packed end to end. This is the one place that chooses a kernel.
#pragma once

#include <functional>

#include "engine/device.h"

namespace sumscope {

// Added to the scores by how far a key lies after its query: [heads, 2 * reach + 1], from -reach to reach.
// Keys that are farther away count as at the reach.
using Bias = std::optional<at::Tensor>;

// What `sumscope.attend` does in one layer of one pass. A script hands over its queries, keys and values,
// each [tokens, heads, head width], and need not know of rows, caches or paths. Keys may have fewer heads.
using Attention = std::function<at::Tensor(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                                           double scale, const Bias&)>;

// Row i has queries[i] queries, which see its keys[i] keys and no other row's. Where position matters, a
// row's last query stands at its last key.
Attention packed_attention(const Device& device, Ids queries, Ids keys, bool causal);

// Attention over a rectangle. q, k and v: [rows, heads, length, head width]. The mask is added to the scores.
at::Tensor attend_dense(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                        const std::optional<at::Tensor>& mask, bool causal, double scale);

// The bias for keys at these distances from their query: [heads, distances]
at::Tensor bias_at(const at::Tensor& bias, const at::Tensor& distances);

// One row's weights, averaged over the heads: [queries, keys]. Query i sees the keys up to last[i], if given.
at::Tensor attention_weights(const at::Tensor& q, const at::Tensor& k, double scale,
                             const at::Tensor& last = {});

// CUDA's kernels for packed rows are libtorch's private ones. This has the device use the first of them that
// agrees with plain attention on a small input. If none does it throws the cause, and plain attention serves.
void choose_packed_kernel(Device& device);

}  // namespace sumscope
