#pragma once

#include <ATen/ATen.h>

#if defined(__x86_64__) && defined(_OPENMP)
#define SUMSCOPE_AVX2_KERNELS

namespace sumscope {

bool has_avx512();

// A BLAS copies the weights into its own order on every call, which only many rows repay. These two read them
// where they lie. Both give x @ weight.T + bias for contiguous floats, and need AVX2, FMA and in % 8 == 0.

// For the few rows of a beam search's step, where memory sets the pace. So its weights may be in fp16 or
// bf16.
at::Tensor stream_product(const at::Tensor& x, const at::Tensor& weight,
                          const std::optional<at::Tensor>& bias);

// For more rows. It reorders x, the smaller operand.
at::Tensor panel_product(const at::Tensor& x, const at::Tensor& weight,
                         const std::optional<at::Tensor>& bias);

// x @ weight, as a backward pass needs it. It needs AVX-512, in % 8 == 0 and out % 32 == 0.
at::Tensor backward_product(const at::Tensor& x, const at::Tensor& weight);

// Copies contiguous floats, a multiple of 8, into fp16 or bf16. It stops with false if a value would change.
bool copy_exactly(const at::Tensor& from, const at::Tensor& to);

}  // namespace sumscope

#endif
