#pragma once

#include <ATen/ATen.h>
#include <c10/core/Event.h>

#include <array>
#include <span>
#include <string>
#include <vector>

namespace sumscope {

using Ids = std::vector<int64_t>;

// Numbers on their way to the host. Whoever asked for them may go on with other work.
struct Download {
  at::Tensor host;
  std::shared_ptr<c10::Event> arrival;  // none on a CPU

  // Any thread may call this.
  std::span<const float> wait() const;
};

// Where, and in which precision, an engine computes. Every tensor of a job is made through this.
class Device {
 public:
  struct Options {
    std::string name;          // as libtorch has it: "cpu", "cuda" or "cuda:1"
    std::string dtype;         // "fp32", "tf32", "fp16" or "bf16"
    int threads;               // 0 leaves it to libtorch
    std::string cuda_library;  // loaded first if not empty
  };

  // Sets up the calling thread, which must be the one that runs the jobs.
  explicit Device(const Options& options);

  bool is_cpu() const { return device_.is_cpu(); }
  at::TensorOptions floats() const { return at::device(device_).dtype(dtype_); }

  // Neither direction waits for the device: the host's side is in pinned memory.
  at::Tensor upload(const at::Tensor& host) const;
  at::Tensor upload(const Ids& ids) const { return upload(at::tensor(ids, at::kLong)); }
  Download download(const at::Tensor& tensor) const;

  // Several lists in one transfer.
  template <typename... Lists>
  std::array<at::Tensor, sizeof...(Lists)> upload_together(const Lists&... lists) const {
    Ids all;
    (all.insert(all.end(), lists.begin(), lists.end()), ...);
    const at::Tensor uploaded = upload(all);
    int64_t end = 0;
    const auto next = [&](int64_t size) { return uploaded.narrow(0, std::exchange(end, end + size), size); };
    return {next(lists.size())...};
  }

  // The bytes free on a GPU. 0 on a CPU, where the caller knows better.
  int64_t free_bytes() const;

  // Call before each job. Returns the bytes in use, to subtract from peak_bytes() afterwards.
  int64_t begin_job() const;
  int64_t peak_bytes() const;

  // The kernel for packed rows that has passed its check here. See attention.h.
  enum class PackedKernel { kNone, kFlash, kEfficient } packed_kernel = PackedKernel::kNone;

 private:
  at::Device device_;
  at::ScalarType dtype_;
  bool tf32_;
};

at::ScalarType dtype_named(const std::string& name);

}  // namespace sumscope
