#pragma once

#include "engine/pass.h"

namespace sumscope {

// The keys and values that every decoder layer reads, for a batch of documents. They are one tensor, so that
// one operation copies a document's share of all the layers.
class DecoderMemory {
 public:
  // Makes room for a source of each length, and for `spare` further tokens after the longest.
  DecoderMemory(const Model& model, const Ids& lengths, int64_t spare = 0);
  // Joins documents that were taken out with `of_document`. A single document is not copied.
  DecoderMemory(const Model& model, const Ids& lengths, const std::vector<at::Tensor>& documents);

  // Fills the memory from the encoder's output for these sources, end to end.
  void project(const at::Tensor& encoded);

  // Fills the memory by running a decoder-only model over the prompts. A single prompt is read `piece` tokens
  // at a time. It gives the final states at the `wanted` positions of each prompt: [positions, width]
  at::Tensor read_prompts(const std::vector<Ids>& prompts, const std::vector<Ids>& wanted, int64_t piece,
                          Control& control);

  // Keys and values are each [documents, key heads, slots, head width].
  Memory layer(int64_t index) const { return {all_[index][0], all_[index][1]}; }

  // One document's source, which can outlive the batch without holding on to the other documents' memory.
  at::Tensor of_document(int64_t index) const;

  // Drops all other documents. Only the first `used` slots are moved.
  void keep(const at::Tensor& documents, int64_t used);

 private:
  // Returns a function that stores one layer's keys and values of all the sources, packed end to end.
  std::function<void(int64_t layer, const Memory&)> packed_writer();
  at::Tensor read_together(const std::vector<Ids>& prompts, const std::vector<Ids>& wanted, Control& control);
  at::Tensor read_piece(const Ids& tokens, int64_t start, const Ids& wanted, Control& control);

  const Model& model_;
  Ids lengths_;
  at::Tensor all_;  // [layers, 2, documents, key heads, slots, head width]
};

}  // namespace sumscope
