#include "engine/weights.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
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

at::Tensor view_of(const at::Tensor& file, const StoredTensor& stored) {
  const at::ScalarType dtype = dtype_named(stored.dtype);
  const int64_t element = c10::elementSize(dtype);
  const int64_t bytes = at::detail::computeStorageNbytes(stored.shape, stored.strides, element);
  TORCH_CHECK(stored.offset >= 0 && bytes >= 0 && bytes <= file.numel() - stored.offset, stored.name,
              " lies outside ", stored.file);

  const bool aligned = stored.offset % element == 0;  // torch's older format does not see to it
  at::Tensor owner = file.narrow(0, stored.offset, bytes);
  if (!aligned) owner = owner.clone();
  return at::from_blob(owner.data_ptr(), stored.shape, stored.strides, [owner](void*) {}, at::dtype(dtype));
}

}  // namespace

Weights load_weights(const std::vector<StoredTensor>& tensors, const Device& device) {
  std::map<std::string, at::Tensor> files;
  Weights weights;
  for (const StoredTensor& stored : tensors) {
    if (!files.contains(stored.file)) files[stored.file] = map_file(stored.file);
    weights.insert(stored.name, view_of(files[stored.file], stored).to(device.floats()).contiguous());
  }
  return weights;
}

}  // namespace sumscope
