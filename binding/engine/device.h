#pragma once

#include <ATen/ATen.h>
#include <c10/core/Event.h>

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/precision.h"
#include "engine/threads.h"

namespace sumscope {

using Ids = std::vector<int64_t>;

// A GPU's products are quick only where a dimension is a multiple of this.
constexpr int64_t aligned(int64_t size) { return (size + 7) / 8 * 8; }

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
    int threads, cores;        // see Threads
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

  // The least size from this one up at which the device's products are quick.
  int64_t padded(int64_t size) const { return is_cpu() ? size : aligned(size); }

  // Hold this while a job launches its kernels.
  std::optional<ProductPrecision> hold_precision() const;

  // The bytes free on a GPU. 0 on a CPU, where the caller knows better.
  int64_t free_bytes() const;
  // libtorch keeps the memory that it has used on a GPU. These give back all that is idle, or do so only if
  // blocks that fit nothing have piled up. Giving back waits for the device.
  void empty_cache() const;
  void trim_cache() const;

  // The most that tensors have taken since the last reset, beyond what they took then.
  void reset_peak() const;
  int64_t peak_bytes() const;

  mutable Threads threads;
  // By head width, the kernel for packed rows that has passed its check here. See attention.h.
  enum class PackedKernel { kFlash, kEfficient };
  std::map<int64_t, PackedKernel> packed_kernels;

 private:
  at::Device device_;
  at::ScalarType dtype_;
  bool tf32_;
  mutable int64_t bytes_at_reset_ = 0, most_bytes_ = 0;
};

at::ScalarType dtype_named(const std::string& name);

}  // namespace sumscope
