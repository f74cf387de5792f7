// Sources that one job has read and a later job of the same document needs again. The caller numbers them,
// and says when they are no longer needed.
#pragma once

#include "engine/decoder_memory.h"

namespace sumscope {

// For each source of a batch: its encoder output, [tokens, width], or in a decoder-only model its keys and
// values, as DecoderMemory::of_document gives them.
using ReadSources = std::vector<at::Tensor>;

// What a job may be asked to do with the sources that it reads.
struct Reading {
  int64_t piece;  // A single prompt is read so many tokens at a time.
  Ids keep_as;    // For each source, the number to keep it under, or -1. It is empty if none is kept.
};

class KeptSources {
 public:
  void keep(const Reading& reading, const at::Tensor& encoded, const Ids& lengths);
  void keep(const Reading& reading, const DecoderMemory& memory);
  ReadSources find(const Ids& numbers) const;
  void release(const Ids& numbers);

 private:
  std::map<int64_t, at::Tensor> sources_;
};

}  // namespace sumscope
