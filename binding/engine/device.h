#pragma once

#include <ATen/ATen.h>

#include <string>
#include <vector>

namespace sumscope {

using Ids = std::vector<int64_t>;

// Where, and in which precision, an engine computes. Every tensor of a job is made through this.
class Device {
 public:
  struct Options {
    std::string name;          // "cpu", "cuda" or "cuda:N"
    std::string dtype;         // "fp32", "tf32", "fp16" or "bf16"
    int threads;               // 0 leaves it to libtorch
    std::string cuda_library;  // loaded first if not empty
  };

  // Sets up the calling thread, which must be the one that runs the jobs.
  explicit Device(const Options& options);

  at::TensorOptions floats() const { return at::device(device_).dtype(dtype_); }
  at::Tensor upload(const at::Tensor& host) const { return host.to(device_, /*non_blocking=*/true); }
  at::Tensor upload(const Ids& ids) const { return upload(at::tensor(ids, at::kLong)); }

  // The bytes free on a GPU. 0 on a CPU, where the caller knows better.
  int64_t free_bytes() const;

  // Call before each job. Returns the bytes in use, to subtract from peak_bytes() afterwards.
  int64_t begin_job() const;
  int64_t peak_bytes() const;

 private:
  at::Device device_;
  at::ScalarType dtype_;
  bool tf32_;
};

at::ScalarType dtype_named(const std::string& name);

}  // namespace sumscope
