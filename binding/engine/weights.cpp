#include "engine/weights.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>

namespace sumscope {
namespace {

// The whole file as a tensor of bytes, unmapped when its last view is gone.
at::Tensor map_file(const std::string& path) {
  const int64_t size = std::filesystem::file_size(path);
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  TORCH_CHECK(descriptor >= 0, "cannot open ", path, ": ", std::strerror(errno));
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  TORCH_CHECK(data != MAP_FAILED, "cannot map ", path, ": ", std::strerror(errno));
  return at::from_blob(data, {size}, [size](void* data) { munmap(data, size); }, at::kByte);
}

int64_t bytes_of(const StoredTensor& stored) {
  const int64_t element = c10::elementSize(dtype_named(stored.dtype));
  const int64_t bytes = at::detail::computeStorageNbytes(stored.shape, stored.strides, element);
  TORCH_CHECK(stored.offset >= 0 && bytes >= 0, "a tensor lies outside ", stored.file);
  return bytes;
}

at::Tensor as_stored(const at::Tensor& bytes, const StoredTensor& stored) {
  return at::from_blob(
      bytes.data_ptr(), stored.shape, stored.strides, [bytes](void*) {},
      at::dtype(dtype_named(stored.dtype)));
}

at::Tensor view_of(const at::Tensor& file, const StoredTensor& stored) {
  const int64_t bytes = bytes_of(stored);
  TORCH_CHECK(bytes <= file.numel() - stored.offset, "a tensor lies outside ", stored.file);
  const at::Tensor own = file.narrow(0, stored.offset, bytes);
  // torch's older format does not align its tensors.
  const bool in_place = stored.offset % c10::elementSize(dtype_named(stored.dtype)) == 0;
  return as_stored(in_place ? own : own.clone(), stored);
}

// A file that may be rewritten is never mapped: the numbers would change with it, and a page beyond its new
// end would kill the process.
at::Tensor read_tensor(const StoredTensor& stored) {
  std::ifstream file(stored.file, std::ios::binary | std::ios::ate);
  TORCH_CHECK(file, "cannot open ", stored.file, ": ", std::strerror(errno));
  const int64_t file_bytes = file.tellg();
  TORCH_CHECK(bytes_of(stored) <= file_bytes - stored.offset, "a tensor lies outside ", stored.file);
  const at::Tensor bytes = at::empty(bytes_of(stored), at::kByte);
  file.seekg(stored.offset).read(static_cast<char*>(bytes.data_ptr()), bytes.numel());
  TORCH_CHECK(file, "a tensor lies outside ", stored.file);
  return as_stored(bytes, stored);
}

class Files {
 public:
  at::Tensor view(const StoredTensor& stored) {
    if (!stored.immutable) return read_tensor(stored);
    if (!mapped_.contains(stored.file)) mapped_[stored.file] = map_file(stored.file);
    return view_of(mapped_[stored.file], stored);
  }

  at::Tensor value(const Weight& weight) {
    if (!weight.adapter) return view(weight.stored);
    const auto exact = [&](const StoredTensor& stored) { return view(stored).to(at::kFloat); };
    const auto& [down, up, scale] = *weight.adapter;
    return exact(weight.stored).addmm(exact(up), exact(down), 1, scale);
  }

 private:
  std::map<std::string, at::Tensor> mapped_;
};

int64_t room_for(const Weight* weight) {
  const at::IntArrayRef shape = weight->stored.shape;
  return aligned(shape.at(0)) * c10::multiply_integers(shape.slice(1));
}

void copy_end_to_end(const std::vector<const Weight*>& wanted, Files& files, const Device& device,
                     Weights& loaded) {
  int64_t size = 0, at = 0;
  for (const Weight* weight : wanted) size += room_for(weight);
  const at::Tensor block = at::zeros(size, device.floats());
  for (const Weight* weight : wanted) {
    const at::Tensor value = files.value(*weight);
    loaded.insert(weight->name, block.narrow(0, at, value.numel()).view(value.sizes()).copy_(value));
    at += room_for(weight);
  }
}

}  // namespace

Weights load_weights(const std::vector<Weight>& weights, const Device& device) {
  Files files;
  Weights loaded;
  std::vector<const Weight*> vectors, matrices;
  std::map<StoredTensor, std::string> first_names;  // a tied tensor has several, and is loaded once
  for (const Weight& weight : weights) {
    if (!weight.adapter && !first_names.emplace(weight.stored, weight.name).second) continue;
    const StoredTensor& stored = weight.stored;
    const bool is_usable = device.is_cpu() && stored.immutable && !weight.adapter &&
                           device.floats().dtype() == dtype_named(stored.dtype);
    if (const at::Tensor view = is_usable ? files.view(stored) : at::Tensor();
        is_usable && view.is_contiguous()) {
      loaded.insert(weight.name, view);
    } else {
      (stored.shape.size() == 1 ? vectors : matrices).push_back(&weight);
    }
  }
  copy_end_to_end(vectors, files, device, loaded);
  copy_end_to_end(matrices, files, device, loaded);
  for (const Weight& weight : weights) {
    if (!loaded.contains(weight.name)) loaded.insert(weight.name, loaded.at(first_names.at(weight.stored)));
  }
  return loaded;
}

}  // namespace sumscope
