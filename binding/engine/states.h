// The decoder's last state at each query. It stands for a distribution over the vocabulary, at 2% of the
// size.
#pragma once

#include "engine/kept_sources.h"

namespace sumscope {

// One teacher-forced pass: [queries, width]
at::Tensor states(const Model& model, const std::vector<Row>& rows, const Reading& reading, KeptSources& kept,
                  Control& control);

// The last layer's attention from each query to its row's source, averaged over the heads, end to end.
at::Tensor source_attention(const Model& model, const std::vector<Row>& rows, Control& control);

// States that stay on the device between jobs. The caller decides which slot holds which, and when it is
// free.
class StateTable {
 public:
  StateTable(const Device& device, int64_t width)
      : device_(device), table_(at::empty({0, width}, device.floats())) {}

  // Makes room for these slots. Call it first in a job: the table stays, so it counts as no working memory.
  void reserve(const Ids& slots);
  void write(const Ids& slots, const at::Tensor& states);
  at::Tensor read(const Ids& slots) const;

 private:
  const Device& device_;
  at::Tensor table_;  // [slots, width]
};

}  // namespace sumscope
