#include "engine/kernels.h"

#ifdef SUMSCOPE_AVX2_KERNELS

#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <immintrin.h>

#include <atomic>

#define WITH_AVX2 __attribute__((target("avx2,fma,f16c")))
#define WITH_AVX512 __attribute__((target("avx512f")))

namespace sumscope {
namespace {

using Quad = float __attribute__((vector_size(16), aligned(4)));
constexpr int64_t kLanes = 8;

struct Product {
  Product(const at::Tensor& x, const at::Tensor& weight, const std::optional<at::Tensor>& bias)
      : rows(x.size(0)),
        in(x.size(1)),
        out(weight.size(0)),
        result(at::empty({rows, out}, x.options())),
        x(x.data_ptr<float>()),
        weight(weight.data_ptr()),
        bias(bias ? bias->data_ptr<float>() : nullptr),
        y(result.data_ptr<float>()) {}

  // A tile that overhangs an edge repeats the last line.
  const float* row(int64_t index) const { return x + std::min(index, rows - 1) * in; }
  template <typename Weight = float>
  const Weight* weights(int64_t output) const {
    return static_cast<const Weight*>(weight) + std::min(output, out - 1) * in;
  }

  const int64_t rows, in, out;
  const at::Tensor result;
  const float* const x;
  const void* const weight;
  const float* const bias;
  float* const y;
};

int64_t parts(int64_t whole, int64_t part) { return (whole + part - 1) / part; }

// Loads a vector of weights as floats.
using Narrow = float __attribute__((vector_size(32), aligned(4)));
using Wide = float __attribute__((vector_size(64), aligned(4)));
constexpr __mmask16 kAllLanes = 0xffff;  // GCC 12 warns of the forms without a mask
WITH_AVX2 inline void load(const float* from, Narrow& to) { to = _mm256_loadu_ps(from); }
WITH_AVX2 inline void load(const at::Half* from, Narrow& to) {
  to = _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}
WITH_AVX2 inline void load(const at::BFloat16* from, Narrow& to) {
  const __m256i bits = _mm256_cvtepu16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
  to = _mm256_castsi256_ps(_mm256_slli_epi32(bits, 16));
}
WITH_AVX512 inline void load(const float* from, Wide& to) { to = _mm512_loadu_ps(from); }
WITH_AVX512 inline void load(const at::Half* from, Wide& to) {
  to = _mm512_maskz_cvtph_ps(kAllLanes, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
}
WITH_AVX512 inline void load(const at::BFloat16* from, Wide& to) {
  const __m512i bits =
      _mm512_maskz_cvtepu16_epi32(kAllLanes, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
  to = _mm512_castsi512_ps(_mm512_maskz_slli_epi32(kAllLanes, bits, 16));
}

WITH_AVX2 inline void store(const float* from, at::Half* to) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                   _mm256_cvtps_ph(_mm256_loadu_ps(from), _MM_FROUND_TO_ZERO));
}
WITH_AVX2 inline void store(const float* from, at::BFloat16* to) {
  const __m256i bits = _mm256_srli_epi32(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)), 16);
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                   _mm_packus_epi32(_mm256_castsi256_si128(bits), _mm256_extracti128_si256(bits, 1)));
}

template <typename Weight>
WITH_AVX2 bool copy_vectors(const float* from, void* to, int64_t begin, int64_t end) {
  for (int64_t i = begin * kLanes; i < end * kLanes; i += kLanes) {
    Narrow back;
    store(from + i, static_cast<Weight*>(to) + i);
    load(static_cast<Weight*>(to) + i, back);
    if (_mm256_movemask_ps(_mm256_cmp_ps(back, _mm256_loadu_ps(from + i), _CMP_NEQ_UQ))) return false;
  }
  return true;
}

// A tile's sums, with their operands, fill the registers. These templates are compiled for each width, inside
// the functions that follow them.
constexpr int64_t kStreamRows = 4, kFetchAhead = 768;  // in bytes

// A tile's outputs lie far apart, so that from tile to tile each walks its own unbroken stretch of the
// weights.
template <typename Weight, int64_t kWidth, int64_t kOutputs>
[[gnu::always_inline]] inline void stream_tile(const Product& p, int64_t tile) {
  typedef float Vector __attribute__((vector_size(kWidth * sizeof(float)), aligned(4)));
  const int64_t apart = parts(p.out, kOutputs);
  const Weight* w[kOutputs];
  for (int o = 0; o < kOutputs; o++) w[o] = p.weights<Weight>(tile + o * apart);

  for (int64_t row = 0; row < p.rows; row += kStreamRows) {
    const float* v[kStreamRows];
    for (int r = 0; r < kStreamRows; r++) v[r] = p.row(row + r);

    Vector sums[kOutputs][kStreamRows] = {};
    for (int64_t i = 0, in = p.in; i < in; i += kWidth) {
      for (int o = 0; o < kOutputs; o++) {
        __builtin_prefetch(w[o] + i + kFetchAhead / sizeof(Weight));
        Vector weights;
        load(w[o] + i, weights);
        for (int r = 0; r < kStreamRows; r++)
          sums[o][r] += weights * *reinterpret_cast<const Vector*>(v[r] + i);
      }
    }
    for (int o = 0; o < kOutputs; o++) {
      for (int r = 0; r < kStreamRows; r++) {
        const int64_t output = tile + o * apart;
        if (output >= p.out || row + r >= p.rows) continue;
        Quad s = {};
        for (int part = 0; part < kWidth / 4; part++) s += reinterpret_cast<const Quad*>(&sums[o][r])[part];
        p.y[(row + r) * p.out + output] = (s[0] + s[2]) + (s[1] + s[3]) + (p.bias ? p.bias[output] : 0);
      }
    }
  }
}

constexpr int64_t kNarrowOutputs = 3, kWideOutputs = 6;
template <typename Weight>
WITH_AVX2 void narrow_tile(const Product& p, int64_t tile) {
  stream_tile<Weight, 8, kNarrowOutputs>(p, tile);
}
template <typename Weight>
WITH_AVX512 void wide_tile(const Product& p, int64_t tile) {
  stream_tile<Weight, 16, kWideOutputs>(p, tile);
}

// A panel is two vectors' worth of the rows of x, transposed. A block of 96 rows, 1,024 deep, stays in the
// second cache.
constexpr int64_t kPanelOutputs = 6, kBlockRows = 96, kDepth = 1024;
constexpr int64_t kStrip = 48;                 // outputs written together, so that whole cache lines are
constexpr int64_t kSlabRows = 8 * kBlockRows;  // transposed at a time, so that x is never held twice

constexpr float kNoBias[kStrip] = {};

// sums[output][row], over inputs [from, to). Meanwhile it fetches the line of weights `ahead`.
template <int64_t kRows>
[[gnu::always_inline]] inline void multiply_panel(const Product& p, const float* panel, int64_t first,
                                                  int64_t from, int64_t to, const float* ahead,
                                                  float (*sums)[kRows]) {
  typedef float Vector __attribute__((vector_size(kRows / 2 * sizeof(float)), aligned(4)));
  const float* w[kPanelOutputs];
  for (int o = 0; o < kPanelOutputs; o++) w[o] = p.weights(first + o);

  const Vector* x = reinterpret_cast<const Vector*>(panel);
  Vector tile[kPanelOutputs][2] = {};
  for (int64_t group = from; group < to; group += kLanes) {
    __builtin_prefetch(ahead + 2 * group - from, 0, 2);
#pragma GCC unroll 4
    for (int64_t i = group; i < group + kLanes; i++) {
      const Vector low = x[2 * i], high = x[2 * i + 1];
      for (int o = 0; o < kPanelOutputs; o++) tile[o][0] += w[o][i] * low, tile[o][1] += w[o][i] * high;
    }
  }
  for (int o = 0; o < kPanelOutputs; o++) {
    for (int half = 0; half < 2; half++) reinterpret_cast<Vector*>(sums[o])[half] = tile[o][half];
  }
}

// Adds inputs [from, from + kDepth) to the block of rows from `top`, in the strip of outputs from `left`.
// `panels` are that block's.
template <int64_t kRows>
[[gnu::always_inline]] inline void multiply_strip(const Product& p, const float* panels, int64_t top,
                                                  int64_t left, int64_t from) {
  const int64_t rows = std::min(kBlockRows, p.rows - top), outputs = std::min(kStrip, p.out - left);
  float sums[kBlockRows / kRows][kStrip][kRows];
  for (int64_t o = 0; o < outputs; o += kPanelOutputs) {
    for (int64_t panel = 0; panel * kRows < rows; panel++) {
      multiply_panel<kRows>(p, panels + panel * kRows * p.in, left + o, from, std::min(from + kDepth, p.in),
                            p.weights(left + o + kPanelOutputs + panel * kRows / 16), &sums[panel][o]);
    }
  }
  for (int64_t r = 0; r < rows; r++) {
    float* y = p.y + (top + r) * p.out + left;
    const float* earlier = from > 0 ? y : p.bias ? p.bias + left : kNoBias;
    for (int64_t o = 0; o < outputs; o++) y[o] = earlier[o] + sums[r / kRows][o][r % kRows];
  }
}

WITH_AVX2 void narrow_strip(const Product& p, const float* panels, int64_t top, int64_t left, int64_t from) {
  multiply_strip<16>(p, panels, top, left, from);
}

WITH_AVX512 void wide_strip(const Product& p, const float* panels, int64_t top, int64_t left, int64_t from) {
  multiply_strip<32>(p, panels, top, left, from);
}

WITH_AVX2 void fill_panel(const Product& p, int64_t top, int64_t rows, float* panel) {
  for (int64_t group = 0; group < p.in; group += kLanes) {
    for (int64_t r = 0; r < rows; r++) {
      const float* row = p.row(top + r);
      for (int64_t i = group; i < group + kLanes; i++) panel[i * rows + r] = row[i];
    }
  }
}

// The same tiles serve x @ weight if the two swap roles: 32 columns of the weights are a panel as they lie,
// and the rows of x are what is broadcast. So `p` is of (weight.T, x), and this writes its result transposed.
constexpr int64_t kColumns = 32;

WITH_AVX512 void multiply_columns(const Product& p, int64_t left, int64_t from, float* panel) {
  const int64_t to = std::min(from + kDepth, p.in);
  for (int64_t i = from; i < to; i++)
    std::copy_n(p.x + i * p.rows + left, kColumns, panel + (i - from) * kColumns);
  for (int64_t top = 0; top < p.out; top += kPanelOutputs) {
    float sums[kPanelOutputs][kColumns];
    multiply_panel<kColumns>(p, panel - from * kColumns, top, from, to, p.weights(top + kPanelOutputs), sums);
    for (int64_t r = 0; r < std::min(kPanelOutputs, p.out - top); r++) {
      float* y = p.y + (top + r) * p.rows + left;
      const float* earlier = from > 0 ? y : kNoBias;
      for (int64_t i = 0; i < kColumns; i++) y[i] = earlier[i] + sums[r][i];
    }
  }
}

}  // namespace

// libtorch's own finding, so that ATEN_CPU_CAPABILITY=avx2 holds for our kernels too.
bool has_avx512() {
  static const bool found = at::get_cpu_capability() == "AVX512";
  return found;
}

bool copy_exactly(const at::Tensor& from, const at::Tensor& to) {
  const auto copy = to.dtype() == at::kHalf ? copy_vectors<at::Half> : copy_vectors<at::BFloat16>;
  std::atomic<bool> exact = true;
  at::parallel_for(0, from.numel() / kLanes, 1 << 14, [&](int64_t begin, int64_t end) {
    if (!copy(from.data_ptr<float>(), to.data_ptr(), begin, end)) exact = false;
  });
  return exact;
}

at::Tensor stream_product(const at::Tensor& x, const at::Tensor& weight,
                          const std::optional<at::Tensor>& bias) {
  const Product p(x, weight, bias);
  const bool wide = p.in % 16 == 0 && has_avx512();
  auto multiply = wide ? wide_tile<float> : narrow_tile<float>;
  if (weight.dtype() == at::kHalf) multiply = wide ? wide_tile<at::Half> : narrow_tile<at::Half>;
  if (weight.dtype() == at::kBFloat16) multiply = wide ? wide_tile<at::BFloat16> : narrow_tile<at::BFloat16>;
  at::parallel_for(0, parts(p.out, wide ? kWideOutputs : kNarrowOutputs), 16,
                   [&](int64_t begin, int64_t end) {
                     for (int64_t tile = begin; tile < end; tile++) multiply(p, tile);
                   });
  return p.result;
}

at::Tensor panel_product(const at::Tensor& x, const at::Tensor& weight,
                         const std::optional<at::Tensor>& bias) {
  const Product p(x, weight, bias);
  const bool wide = p.rows > 16 && has_avx512();
  const int64_t rows = wide ? 32 : 16;
  const auto multiply = wide ? wide_strip : narrow_strip;
  const at::Tensor room = at::empty({parts(std::min(p.rows, kSlabRows), rows), p.in, rows}, x.options());
  for (int64_t first = 0; first < p.rows; first += kSlabRows) {
    const int64_t last = std::min(first + kSlabRows, p.rows);
    const auto panel_at = [&](int64_t top) { return room.data_ptr<float>() + (top - first) * p.in; };
    at::parallel_for(first / rows, parts(last, rows), 1, [&](int64_t begin, int64_t end) {
      for (int64_t top = begin * rows; top < end * rows; top += rows) fill_panel(p, top, rows, panel_at(top));
    });
    at::parallel_for(0, parts(p.out, kStrip), 1, [&](int64_t begin, int64_t end) {
      for (int64_t top = first; top < last; top += kBlockRows) {
        const float* panels = panel_at(top);
        for (int64_t from = 0; from < p.in; from += kDepth) {
          for (int64_t strip = begin; strip < end; strip++) multiply(p, panels, top, strip * kStrip, from);
        }
      }
    });
  }
  return p.result;
}

at::Tensor backward_product(const at::Tensor& x, const at::Tensor& weight) {
  const Product p(weight.t(), x, {});
  at::parallel_for(0, p.rows / kColumns, 1, [&](int64_t begin, int64_t end) {
    alignas(64) float panel[kDepth * kColumns];
    for (int64_t from = 0; from < p.in; from += kDepth) {
      for (int64_t left = begin * kColumns; left < end * kColumns; left += kColumns)
        multiply_columns(p, left, from, panel);
    }
  });
  return p.result.view({p.out, p.rows});
}

}  // namespace sumscope

#endif
