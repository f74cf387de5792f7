// A stand-in for two GPUs, on libtorch's PrivateUse1 backend, as a Node addon. It computes on the CPU, and
// holds the engine to a GPU's rules: no operator mixes devices, and a download has no values until it is
// waited for. Its products differ in the last bit from call to call, and are in tf32 when that is allowed. It
// cannot show CUDA's own kernels or streams.
#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/_to_copy_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/unfold_native.h>
#include <ATen/ops/view_native.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <napi.h>
#include <torch/library.h>

#include <atomic>
#include <ranges>

namespace {

constexpr auto kStandIn = c10::DeviceType::PrivateUse1;

// What the engine has done, and what a test may set. JavaScript reads and writes them by these names.
std::map<std::string, std::atomic<int64_t>> numbers = [] {
  std::map<std::string, std::atomic<int64_t>> all;
  for (const char* name : {"kernels", "products", "uploads", "blockingUploads", "waits", "used", "peak",
                           "forgetsUploads", "breaksFlash", "breaksEfficient"}) {
    all[name] = 0;
  }
  all["capacity"] = int64_t{80} << 30;
  return all;
}();

thread_local c10::DeviceIndex current_index = 0;

// Memory

// The same bytes as a tensor of another device. `release` is called when the last view of them is gone.
at::Tensor seen_from(at::Device device, const at::Tensor& tensor, std::function<void()> release = [] {}) {
  const c10::Storage& own = tensor.storage();
  c10::DataPtr data = c10::InefficientStdFunctionContext::makeDataPtr(
      own.mutable_data(), [own, release](void*) { release(); }, device);
  c10::Storage storage({}, own.nbytes(), std::move(data), c10::GetAllocator(device.type()),
                       /*resizable=*/true);
  const c10::DispatchKeySet keys(device.is_cpu() ? c10::DispatchKey::CPU : c10::DispatchKey::PrivateUse1);
  at::Tensor alias = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), keys, tensor.dtype());
  alias.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(),
                                                     tensor.storage_offset());
  return alias;
}

at::Tensor on_host(const at::Tensor& tensor) {
  return !tensor.defined() || tensor.is_cpu() ? tensor : seen_from(at::kCPU, tensor);
}

// Makes a new host tensor the device's, and counts it against the device's memory.
at::Tensor adopt(std::optional<at::Device> device, const at::Tensor& host) {
  const int64_t bytes = host.storage().nbytes();
  TORCH_CHECK_WITH(OutOfMemoryError, numbers["used"] + bytes <= numbers["capacity"],
                   "the stand-in is out of memory");
  numbers["peak"] = std::max<int64_t>(numbers["peak"], numbers["used"] += bytes);
  const at::Device place(kStandIn, device && device->has_index() ? device->index() : current_index);
  return seen_from(place, host, [bytes] { numbers["used"] -= bytes; });
}

void rebind(const at::Tensor& tensor, const at::Tensor& host) {
  tensor.unsafeGetTensorImpl()->set_storage_keep_dtype(adopt(tensor.device(), host).storage());
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(host.sizes(), host.strides(), host.storage_offset());
}

struct PinnedAllocator : c10::Allocator {
  c10::DataPtr allocate(size_t bytes) override { return c10::GetDefaultCPUAllocator()->allocate(bytes); }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
} pinned_allocator;

// Tensors are made by `adopt`, so this only answers questions.
struct DeviceMemory : c10::DeviceAllocator {
  c10::DataPtr allocate(size_t) override { TORCH_CHECK(false, "the stand-in allocates whole tensors only"); }
  void copy_data(void*, const void*, size_t) const override {}
  bool initialized() override { return true; }
  void emptyCache(c10::MempoolId_t) override {}
  void recordStream(const c10::DataPtr&, c10::Stream) override {}
  void resetAccumulatedStats(c10::DeviceIndex) override {}
  void resetPeakStats(c10::DeviceIndex) override { numbers["peak"] = numbers["used"].load(); }

  c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex) override {
    c10::CachingDeviceAllocator::DeviceStats stats;
    stats.allocated_bytes[0].peak = numbers["peak"];
    return stats;
  }

  std::pair<size_t, size_t> getMemoryInfo(c10::DeviceIndex) override {
    return {numbers["capacity"] - numbers["used"], numbers["capacity"]};
  }
} device_memory;

// Transfers

// Downloads that have been started: where to, and what. An event takes over those before it.
using Downloads = std::vector<std::pair<at::Tensor, at::Tensor>>;
thread_local Downloads started;

at::Tensor copy(const at::Tensor& from, const at::Tensor& to, bool non_blocking) {
  const auto is_pinned = [](const at::Tensor& host) {
    return host.storage().allocator() == &pinned_allocator;
  };
  if (to.is_cpu() && non_blocking && is_pinned(to)) {
    started.emplace_back(to, on_host(from).clone());
    to.fill_(NAN);
    return to;
  }
  const char* upload = non_blocking && is_pinned(from) ? "uploads" : "blockingUploads";
  numbers[to.is_cpu() ? "waits" : from.is_cpu() ? upload : "kernels"]++;
  on_host(to).copy_(on_host(from));
  return to;
}

at::Tensor to_copy(const at::Tensor& tensor, std::optional<at::ScalarType> dtype,
                   std::optional<at::Layout> layout, std::optional<at::Device> device,
                   std::optional<bool> pinned, bool non_blocking, std::optional<at::MemoryFormat> format) {
  if (tensor.is_cpu() && numbers["forgetsUploads"]) return tensor.clone();
  return at::native::_to_copy(tensor, dtype, layout, device, pinned, non_blocking, format);
}

struct Streams : c10::impl::NoOpDeviceGuardImpl<kStandIn> {
  c10::DeviceIndex deviceCount() const noexcept override { return 2; }
  c10::Device getDevice() const override { return {kStandIn, current_index}; }
  void setDevice(c10::Device device) const override { exchangeDevice(device); }
  void uncheckedSetDevice(c10::Device device) const noexcept override { current_index = device.index(); }

  c10::Device exchangeDevice(c10::Device device) const override {
    TORCH_CHECK(device.index() < deviceCount(), "invalid device ordinal");
    return {kStandIn, std::exchange(current_index, device.index())};
  }

  c10::Stream getStream(c10::Device device) const noexcept override {
    return c10::Stream(c10::Stream::DEFAULT, device);
  }
  c10::Stream getDefaultStream(c10::Device device) const override { return getStream(device); }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override { return stream; }

  void record(void** event, const c10::Stream&, c10::DeviceIndex, c10::EventFlag) const override {
    destroyEvent(*event, 0);
    *event = new Downloads(std::exchange(started, {}));
  }

  void synchronizeEvent(void* event) const override {
    numbers["waits"]++;
    for (const auto& [to, values] : *static_cast<Downloads*>(event)) to.copy_(values);
  }

  void block(void*, const c10::Stream&) const override {}
  void destroyEvent(void* event, c10::DeviceIndex) const noexcept override {
    delete static_cast<Downloads*>(event);
  }
};

struct Hooks : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
  c10::Allocator* getPinnedMemoryAllocator() const override { return &pinned_allocator; }
};

// Operators

// CUDA's two kernels for packed rows, with the demands that libtorch's sources make of their arguments.
void attend_packed(const c10::FunctionSchema& schema, torch::jit::Stack& stack) {
  const std::vector<c10::IValue> given = torch::jit::pop(stack, schema.arguments().size());
  const auto argument = [&](const char* name) { return given[schema.argumentIndexWithName(name).value()]; };
  const bool flash = schema.name() == "aten::_flash_attention_forward";
  const auto rows_of = [&](const char* name, const char* offsets_name, const char* longest_name) {
    const at::Tensor whole = argument(name).toTensor(), offsets = argument(offsets_name).toTensor();
    TORCH_CHECK(whole.dim() == (flash ? 3 : 4) && whole.stride(-1) == 1 && offsets.scalar_type() == at::kInt);
    TORCH_CHECK(!flash || whole.element_size() == 2, "FlashAttention only supports fp16 and bf16");
    TORCH_CHECK(flash || (whole.size(0) == 1 && whole.size(2) == argument("query").toTensor().size(2)));
    TORCH_CHECK(offsets.diff().max().item<int64_t>() <= argument(longest_name).toInt());
    return (flash ? whole : whole[0]).to(at::kFloat).tensor_split(offsets.slice(0, 1, -1).to(at::kLong));
  };
  const char *query_offsets = flash ? "cum_seq_q" : "cu_seqlens_q",
             *most_queries = flash ? "max_q" : "max_seqlen_q";
  const char *key_offsets = flash ? "cum_seq_k" : "cu_seqlens_k",
             *most_keys = flash ? "max_k" : "max_seqlen_k";
  const auto queries = rows_of("query", query_offsets, most_queries);
  const auto keys = rows_of("key", key_offsets, most_keys), values = rows_of("value", key_offsets, most_keys);

  // 0: no mask. 1: causal from the first key. 2: causal from the last key, as flash attention always is.
  const int64_t mask_type = flash ? 2 * argument("is_causal").toBool() : argument("custom_mask_type").toInt();
  const double scale =
      argument("scale").toDouble() * (numbers[flash ? "breaksFlash" : "breaksEfficient"] ? 2 : 1);
  std::vector<at::Tensor> found;
  for (size_t row = 0; row < queries.size(); row++) {
    const int64_t length = queries[row].size(0), reach = keys[row].size(0);
    std::optional<at::Tensor> mask;
    if (mask_type > 0) mask = at::ones({length, reach}, at::kBool).tril(mask_type == 2 ? reach - length : 0);
    const auto heads = [](const at::Tensor& x) { return x.transpose(0, 1).unsqueeze(0); };
    found.push_back(at::scaled_dot_product_attention(heads(queries[row]), heads(keys[row]),
                                                     heads(values[row]), mask, 0, false, scale,
                                                     /*enable_gqa=*/true)[0]
                        .transpose(0, 1));
  }
  stack.push_back(at::cat(found).view_as(argument("query").toTensor()).type_as(argument("query").toTensor()));
  for (const c10::Argument& extra : c10::ArrayRef(schema.returns()).slice(1)) {
    stack.push_back(extra.type()->kind() == c10::TypeKind::TensorType ? c10::IValue(at::empty(0))
                                                                      : c10::IValue(0));
  }
}

// A product's two factors are its last tensors. A GPU rounds them to ten bits in tf32. In fp32, the order of
// its sums changes with the shapes, and so does the last bit.
void blur_factors(std::span<c10::IValue> arguments) {
  int factors = 0;
  for (c10::IValue& value : arguments | std::views::reverse) {
    if (!value.isTensor() || value.toTensor().scalar_type() != at::kFloat || ++factors > 2) continue;
    const at::Tensor exact = value.toTensor();
    if (at::globalContext().allowTF32CuBLAS()) {
      value = exact.view(at::kInt).add(1 << 12).bitwise_and_(~((1 << 13) - 1)).view(at::kFloat);
    } else if (factors == 2 && numbers["kernels"] % 2) {
      value = exact.nextafter(at::zeros({}));
    }
  }
}

// Runs any operator on the CPU, over the device's own bytes.
void run_on_host(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::FunctionSchema& schema = op.schema();
  std::optional<at::Device> device;
  const auto lower = [&](const at::Tensor& tensor) {
    if (!tensor.defined() || (tensor.is_cpu() && tensor.dim() == 0)) return tensor;
    TORCH_CHECK(!tensor.is_cpu(), schema.name(), " mixes a host tensor with the device's");
    TORCH_CHECK(device.value_or(tensor.device()) == tensor.device(), schema.name(), " mixes two devices");
    device = tensor.device();
    return on_host(tensor);
  };

  std::vector<std::pair<at::Tensor, at::Tensor>> written;  // each output argument, and its alias on the host
  const size_t first = stack->size() - schema.arguments().size();
  for (size_t i = 0; i < schema.arguments().size(); i++) {
    c10::IValue& value = (*stack)[first + i];
    if (value.isTensor()) {
      const at::Tensor own = value.toTensor();
      value = lower(own);
      if (schema.is_mutable({c10::SchemaArgType::input, i})) written.emplace_back(own, value.toTensor());
    } else if (value.isTensorList()) {
      c10::List<at::Tensor> lowered;
      for (const at::Tensor& tensor : value.toTensorVector()) lowered.push_back(lower(tensor));
      value = lowered;
    } else if (value.isDevice()) {
      value = at::Device(at::kCPU);
    }
  }

  const std::string& name = schema.name();
  numbers[name == "aten::_local_scalar_dense" || name == "aten::nonzero" ? "waits" : "kernels"]++;
  if (name == "aten::addmm" || name == "aten::mm") numbers["products"]++;
  if (name.ends_with("mm") && written.empty()) blur_factors(std::span(*stack).subspan(first));
  if (name.ends_with("_attention_forward")) {
    attend_packed(schema, *stack);
  } else {
    op.callBoxed(stack);
  }

  for (const auto& [own, host] : written) {
    if (own.sizes() != host.sizes() || own.storage().data() != host.storage().data()) rebind(own, host);
  }
  for (c10::IValue& value : std::span(*stack).subspan(first)) {
    if (!value.isTensor() || !value.toTensor().defined()) continue;
    const auto output = std::ranges::find_if(
        written, [&](const auto& pair) { return pair.second.is_same(value.toTensor()); });
    value = output != written.end() ? output->first : adopt(device, value.toTensor());
  }
}

at::Tensor empty(at::IntArrayRef sizes, std::optional<at::ScalarType> dtype, std::optional<at::Layout>,
                 std::optional<at::Device> device, std::optional<bool>,
                 std::optional<at::MemoryFormat> format) {
  return adopt(device, at::empty(sizes, at::TensorOptions().dtype(dtype), format));
}

at::Tensor empty_strided(at::IntArrayRef sizes, at::IntArrayRef strides, std::optional<at::ScalarType> dtype,
                         std::optional<at::Layout>, std::optional<at::Device> device, std::optional<bool>) {
  return adopt(device, at::empty_strided(sizes, strides, at::TensorOptions().dtype(dtype)));
}

const at::Tensor& resize(const at::Tensor& tensor, at::IntArrayRef sizes, std::optional<at::MemoryFormat>) {
  if (tensor.sizes() != sizes) rebind(tensor, at::empty(sizes, tensor.dtype()));
  return tensor;
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  c10::SetAllocator(kStandIn, &device_memory);
  at::RegisterPrivateUse1HooksInterface(new Hooks);
  c10::register_privateuse1_backend("standin");
  exports["read"] = Napi::Function::New(env, [](const Napi::CallbackInfo& call) {
    auto all = Napi::Object::New(call.Env());
    for (const auto& [name, value] : numbers) all[name] = static_cast<double>(value);
    return all;
  });
  exports["set"] = Napi::Function::New(env, [](const Napi::CallbackInfo& call) {
    numbers.at(call[0].As<Napi::String>()) = call[1].As<Napi::Number>().Int64Value();
  });
  return exports;
}

}  // namespace

C10_REGISTER_GUARD_IMPL(PrivateUse1, Streams);

// These launch no kernel.
TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", empty).impl("empty_strided", empty_strided).impl("resize_", resize);
  library.impl("_copy_from", copy).impl("_to_copy", to_copy);
  library.impl("view", at::native::view).impl("as_strided", at::native::as_strided_tensorimpl);
  library.impl("unfold", at::native::unfold).impl("_reshape_alias", at::native::_reshape_alias);
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<&run_on_host>());
}

NODE_API_MODULE(stand_in, initialize)
