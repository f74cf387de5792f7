// A step of a CPU's search reads every weight for a few rows, so its time is that of the reading. Many models
// were trained in 16 bits and only stored in 32. A copy in 16 then halves the reading, and changes no result.
#pragma once

#include <ATen/ATen.h>

#include <map>

namespace sumscope {

class HalfCopies {
 public:
  // While one of these lives, the products of its thread may use the copies.
  class Use {
   public:
    explicit Use(HalfCopies& copies) { in_use_ = &copies; }
    ~Use() { in_use_ = nullptr; }
  };

  // The same contiguous fp32 matrix in fp16 or bf16, if copies are in use and one is exact. Otherwise,
  // itself.
  static at::Tensor of(const at::Tensor& weight);

 private:
  inline static thread_local HalfCopies* in_use_ = nullptr;

  // Each is made at its first use. They go by the weight's address and size, since a view is made anew each
  // time.
  std::map<std::pair<const void*, int64_t>, at::Tensor> copies_;
  size_t room_ = size_t{1} << 30;  // in bytes, so that a model which only just fits in memory still does
};

}  // namespace sumscope
