// Attention over rows of different lengths, packed end to end. This is the one place that chooses a kernel.
#pragma once

#include <functional>

#include "engine/device.h"

namespace sumscope {

// Added to the scores by how far a key lies after its query: [heads, 2 * reach + 1], from -reach to reach.
// Keys that are farther away count as at the reach. All layers of a stack must have the same.
using Bias = std::optional<at::Tensor>;

// What a script hands to `sumscope.attend`.
struct AttentionInput {
  at::Tensor q, k, v;  // each [tokens, heads, head width]. Keys and values may have fewer heads.
  double scale;
  Bias bias;
  std::optional<int64_t> window;  // a query sees only so many keys, its own among them
};

// What that operator does in one layer of one pass. A script need not know of rows, caches or paths.
using Attention = std::function<at::Tensor(const AttentionInput&)>;

// Row i has queries[i] queries, which see its keys[i] keys and no other row's. Where position matters, a
// row's last query stands at its last key.
Attention packed_attention(const Device& device, Ids queries, Ids keys, bool causal);

// Attention over a rectangle. q, k and v: [rows, heads, length, head width]. The mask is added to the scores.
at::Tensor attend_dense(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                        const std::optional<at::Tensor>& mask, bool causal, double scale);

// The mask as a GPU's kernel wants it, with its lines at aligned places. Else each layer would copy it so.
at::Tensor aligned_mask(const at::Tensor& mask);

// The bias for keys at these distances from their query: [heads, distances]
at::Tensor bias_at(const at::Tensor& bias, const at::Tensor& distances);

// Whether a causal query does not see a key that lies at this distance after it.
at::Tensor is_hidden(const at::Tensor& distances, std::optional<int64_t> window);

// Keys or values, [tokens, key heads, head width], with a head for each of the queries'.
at::Tensor repeat_heads(const at::Tensor& x, int64_t heads);

// One row's weights, averaged over the heads: [queries, keys]. If `positions` is given, attention is causal,
// and query i stands at key positions[i].
at::Tensor attention_weights(const AttentionInput& input, const at::Tensor& positions = {});

// CUDA's kernels for packed rows are libtorch's private ones. This has the device use one for heads of this
// width, if it agrees with plain attention on a small input. If not, it throws the cause.
void adopt_packed_kernel(Device& device, Device::PackedKernel kernel, int64_t head_width);

}  // namespace sumscope
