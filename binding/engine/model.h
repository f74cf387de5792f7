#pragma once

#include <map>
#include <memory>

#include "engine/layout.h"
#include "engine/weights.h"

namespace sumscope {

struct Shape {
  int64_t vocabulary, positions, width;
  int64_t encoder_layers, encoder_heads, encoder_inner;
  int64_t decoder_layers, decoder_heads, decoder_inner;
  double embedding_scale;
  std::string activation;

  // The arithmetic of one token in one layer, for progress.
  double encoder_flop() const { return 2.0 * width * (4 * width + 2 * encoder_inner); }
  double decoder_flop() const { return 2.0 * width * (6 * width + 2 * decoder_inner); }
};

// Keys and values: each [rows, heads, length, width / heads].
using Memory = std::tuple<at::Tensor, at::Tensor>;
using Mask = std::optional<at::Tensor>;

// The TorchScript module, behind plain methods. Each is described beside its source, in models/bart.jit.
class Model {
 public:
  Model(const Shape& shape, Weights weights, const Device& device);
  ~Model();

  at::Tensor embed(const at::Tensor& ids) const;
  at::Tensor begin(const char* stack, const at::Tensor& embedded, const at::Tensor& positions) const;
  at::Tensor encoder_layer(int64_t index, const at::Tensor& x, const Layout& layout) const;
  Memory source_memory(int64_t index, const at::Tensor& encoded, const Layout& layout) const;
  at::Tensor read_prefix(int64_t index, const at::Tensor& x, const Layout& layout) const;
  at::Tensor read_cached_prefix(int64_t index, const at::Tensor& x, const Layout& layout, const Memory& cache,
                                const at::Tensor& visible) const;
  at::Tensor read_source(int64_t index, const at::Tensor& x, const Layout& layout, const Memory& memory,
                         const Mask& mask) const;
  at::Tensor read_source_between(int64_t index, const at::Tensor& x, const Memory& start, const Memory& span,
                                 const at::Tensor& fractions) const;
  at::Tensor source_attention(int64_t index, const at::Tensor& x, const Layout& layout,
                              const at::Tensor& keys, const Mask& mask) const;
  at::Tensor logits(const at::Tensor& states) const;  // always in fp32, for the softmax

  // Writes an archive that any libtorch can run, with `files` inside it.
  void save(const std::string& path, const std::map<std::string, std::string>& files) const;

  // These throw for what would index outside a table, which a GPU does not survive.
  void check_ids(const Ids& ids) const;
  Packed pack(const std::vector<Ids>& rows) const;

  const Shape shape;
  const Device device;

 private:
  struct Script;
  Weights weights_;
  std::unique_ptr<Script> script_;
};

}  // namespace sumscope
