#pragma once

namespace sumscope {

// While this lives, a GPU multiplies fp32 numbers in tf32 if `tf32` is set, and in full if not. libtorch has
// one such flag for the whole process, so a job waits for those of other engines that want it the other way.
class ProductPrecision {
 public:
  explicit ProductPrecision(bool tf32);
  ~ProductPrecision();
  ProductPrecision(const ProductPrecision&) = delete;
};

}  // namespace sumscope
