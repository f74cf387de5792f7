#include "engine/device.h"

#include <ATen/DeviceAccelerator.h>
#include <ATen/core/grad_mode.h>
#include <c10/core/AutogradState.h>
#include <c10/core/DeviceGuard.h>
#include <dlfcn.h>

#include "engine/allocator.h"

namespace sumscope {

at::ScalarType dtype_named(const std::string& name) {
  if (name == "fp16") return at::kHalf;
  if (name == "bf16") return at::kBFloat16;
  if (name == "fp64") return at::kDouble;
  TORCH_CHECK(name == "fp32" || name == "tf32", "unknown dtype ", name);
  return at::kFloat;
}

Device::Device(const Options& options)
    : threads(options.threads, options.cores),
      device_(options.name),
      dtype_(dtype_named(options.dtype)),
      // The half types keep fp32 only for its range, which tf32 has too.
      tf32_(options.dtype != "fp32") {
  // Loading the library registers CUDA's kernels, so one addon serves both kinds of device.
  if (!options.cuda_library.empty()) {
    TORCH_CHECK(dlopen(options.cuda_library.c_str(), RTLD_NOW) || device_.is_cpu(), dlerror());
  }
  install_allocator();
  at::GradMode::set_enabled(false);
  // Backward passes stay on this thread, with its device and its workspace for products.
  c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
  if (device_.is_cpu()) return;
  const at::Tensor ones = at::ones({8, 8}, floats());  // fails here if the GPU is unusable
  device_ = ones.device();
  at::accelerator::setDeviceIndex(device_.index());
  at::globalContext().setSDPUseCuDNN(false);  // it plans anew for each shape, and ours always change
  // The first product takes a workspace for good. Cut from a large block later, it would pin all of that.
  at::linear(ones, ones, ones[0]).mm(ones);
}

at::Tensor Device::upload(const at::Tensor& host) const {
  if (is_cpu()) return host;
  const at::Tensor pinned = at::empty(host.sizes(), host.options().pinned_memory(true));
  return pinned.copy_(host).to(device_, /*non_blocking=*/true);
}

Download Device::download(const at::Tensor& tensor) const {
  const at::Tensor numbers = tensor.to(at::kFloat).contiguous();
  if (numbers.is_cpu()) return {numbers, nullptr};
  // Destroying an event sets the thread's device and sets it back, which would start a context on the first
  // GPU.
  const auto destroy = [device = device_](c10::Event* event) {
    const c10::DeviceGuard guard(device);
    delete event;
  };
  const Download download{at::empty(numbers.sizes(), at::dtype(at::kFloat).pinned_memory(true)),
                          {new c10::Event(device_.type()), destroy}};
  download.host.copy_(numbers, /*non_blocking=*/true);
  download.arrival->record(at::accelerator::getCurrentStream(device_.index()));
  return download;
}

std::span<const float> Download::wait() const {
  if (arrival) {
    const c10::DeviceGuard guard(
        arrival->device());  // or a new thread would start a context on the first GPU
    arrival->synchronize();
  }
  return {host.const_data_ptr<float>(), static_cast<size_t>(host.numel())};
}

std::optional<ProductPrecision> Device::hold_precision() const {
  if (is_cpu()) return {};
  return std::optional<ProductPrecision>(std::in_place, tf32_);
}

int64_t Device::free_bytes() const {
  empty_cache();
  return is_cpu() ? 0 : at::accelerator::getMemoryInfo(device_.index()).first;
}

void Device::empty_cache() const {
  if (!is_cpu()) at::accelerator::emptyCache();
}

void Device::trim_cache() const {
  if (is_cpu()) return;
  const auto stats = at::accelerator::getDeviceStats(device_.index());
  most_bytes_ = std::max(most_bytes_, stats.allocated_bytes[0].peak);
  if (stats.reserved_bytes[0].current > most_bytes_ + most_bytes_ / 4 + (int64_t{2} << 30)) empty_cache();
}

void Device::reset_peak() const {
  if (is_cpu()) {
    reset_peak_bytes();
  } else {
    at::accelerator::resetPeakStats(device_.index());
  }
  bytes_at_reset_ += peak_bytes();
}

int64_t Device::peak_bytes() const {
  const int64_t peak = is_cpu() ? sumscope::peak_bytes()
                                : at::accelerator::getDeviceStats(device_.index()).allocated_bytes[0].peak;
  return peak - bytes_at_reset_;
}

}  // namespace sumscope
