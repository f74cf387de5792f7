#include "engine/device.h"

#include <ATen/DeviceAccelerator.h>
#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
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
    : device_(options.name), dtype_(dtype_named(options.dtype)), tf32_(options.dtype == "tf32") {
  // Loading the library registers CUDA's kernels, so one addon serves both kinds of device.
  if (!options.cuda_library.empty()) {
    TORCH_CHECK(dlopen(options.cuda_library.c_str(), RTLD_NOW) || device_.is_cpu(), dlerror());
  }
  install_allocator();
  at::GradMode::set_enabled(false);
  at::init_num_threads();
  if (options.threads > 0) at::set_num_threads(options.threads);
  if (device_.is_cpu()) return;
  device_ = at::ones(1, floats()).add(1).device();  // fails here if the GPU is unusable
  at::accelerator::setDeviceIndex(device_.index());
  at::globalContext().setSDPUseCuDNN(false);  // it plans anew for each shape, and ours always change
}

at::Tensor Device::upload(const at::Tensor& host) const {
  if (is_cpu()) return host;
  const at::Tensor pinned = at::empty(host.sizes(), host.options().pinned_memory(true));
  return pinned.copy_(host).to(device_, /*non_blocking=*/true);
}

Download Device::download(const at::Tensor& tensor) const {
  const at::Tensor numbers = tensor.to(at::kFloat).contiguous();
  if (numbers.is_cpu()) return {numbers, nullptr};
  const Download download{at::empty(numbers.sizes(), at::dtype(at::kFloat).pinned_memory(true)),
                          std::make_shared<c10::Event>(device_.type())};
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

int64_t Device::free_bytes() const {
  return is_cpu() ? 0 : at::accelerator::getMemoryInfo(device_.index()).first;
}

int64_t Device::begin_job() const {
  if (device_.is_cpu()) return reset_peak_bytes();
  at::globalContext().setAllowTF32CuBLAS(tf32_);  // process-wide, so another engine may have changed it
  at::accelerator::resetPeakStats(device_.index());
  return peak_bytes();
}

int64_t Device::peak_bytes() const {
  if (device_.is_cpu()) return sumscope::peak_bytes();
  return at::accelerator::getDeviceStats(device_.index()).allocated_bytes[0].peak;
}

}  // namespace sumscope
