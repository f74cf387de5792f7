#include "engine/device.h"

#include <ATen/DeviceAccelerator.h>
#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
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
  if (device_.is_cuda()) {
    device_ = at::ones(1, floats()).add(1).device();  // fails here if the GPU is unusable
    at::accelerator::setDeviceIndex(device_.index());
    at::globalContext().setSDPUseCuDNN(false);  // it plans anew for each shape, and ours always change
  }
}

int64_t Device::free_bytes() const {
  return device_.is_cuda() ? at::accelerator::getMemoryInfo(device_.index()).first : 0;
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
