#pragma once

#include <map>
#include <memory>

#include "engine/attention.h"
#include "engine/half_copies.h"
#include "engine/weights.h"

namespace sumscope {

// The encoder or the decoder.
struct Stack {
  std::string name;
  int64_t layers, heads, key_heads, head_width;
  double flop;  // of one token in one layer, for progress
};

struct Shape {
  int64_t vocabulary;
  int64_t outputs;  // of the last layer: the vocabulary, or a classifier's labels
  int64_t positions;
  int64_t width;
  std::optional<Stack> encoder;  // a decoder-only model has none
  Stack decoder;
  int64_t short_prefix;  // a decoder that reads at most so many tokens uses cross_attention_to_encoded
};

// Which file of binding/models to compile, and the attributes that it reads from `self`.
struct Architecture {
  std::string name;
  std::map<std::string, c10::IValue> settings;
};

// The keys and values that a decoder layer reads of the sources: each [tokens, heads, head width].
using Memory = std::tuple<at::Tensor, at::Tensor>;

// An architecture's script, behind plain methods. Activations are [tokens, width], with rows packed end to
// end. The engine puts the layers together (pass.h), so that it can cache, interpolate and stop between them.
class Model {
 public:
  Model(const Architecture& architecture, const Shape& shape, Weights weights, const Device& device);
  ~Model();

  at::Tensor embed(const Stack& stack, const at::Tensor& ids) const;
  // Whatever the architecture makes of positions. It is computed once for a pass, and handed back as it is.
  at::Tensor encode_positions(const Stack& stack, const at::Tensor& positions) const;
  at::Tensor begin(const Stack& stack, const at::Tensor& embedded, const at::Tensor& positions) const;
  at::Tensor self_attention(const Stack& stack, int64_t layer, const at::Tensor& x,
                            const at::Tensor& positions, const Attention& attention) const;
  at::Tensor feed_forward(const Stack& stack, int64_t layer, const at::Tensor& x) const;
  at::Tensor end(const Stack& stack, const at::Tensor& x) const;

  // Only an architecture with an encoder has these two. The memory must be affine in the encoder's output.
  Memory source_memory(int64_t layer, const at::Tensor& encoded) const;
  at::Tensor cross_attention(int64_t layer, const at::Tensor& x, const Memory& memory,
                             const Attention& attention) const;
  // The two in one, which for a few tokens is far less work. `attention` has a query for each token and head.
  at::Tensor cross_attention_to_encoded(int64_t layer, const at::Tensor& x, const at::Tensor& encoded,
                                        const Attention& attention) const;

  // [states, outputs], in fp32 for the softmax.
  at::Tensor logits(const at::Tensor& states) const;

  // Writes an archive that any libtorch can run, with `files` inside it.
  void save(const std::string& path, const std::map<std::string, std::string>& files) const;

  // Throws for what would index outside a table, which a GPU does not survive.
  void check_ids(const Ids& ids) const;

  const Shape shape;
  const Device& device;
  mutable HalfCopies half_copies;

 private:
  struct Script;
  const Architecture architecture_;
  const Weights weights_;
  std::unique_ptr<Script> script_;
};

}  // namespace sumscope
