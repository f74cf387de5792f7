#include "engine/allocator.h"

#include <c10/core/CPUAllocator.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>

namespace sumscope {
namespace {

constexpr size_t kHeader = 64;  // holds the block's size, and keeps the data aligned for vector loads
constexpr size_t kLarge = 256 << 10;
constexpr size_t kPage =
    64 << 10;  // a multiple of every system's, so that any part of a mapping can be unmapped
constexpr size_t kMostSpare = 256 << 20;

class RecyclingAllocator final : public c10::Allocator {
 public:
  // Never destroyed: libtorch's own statics free tensors after ours would be gone.
  static RecyclingAllocator& instance() {
    static auto* allocator = new RecyclingAllocator;
    return *allocator;
  }

  c10::DataPtr allocate(size_t bytes) override {
    const size_t unit = bytes + kHeader < kLarge ? kHeader : kPage;
    const size_t size = (bytes + kHeader + unit - 1) / unit * unit;
    std::lock_guard lock(mutex_);
    void* block = size < kLarge ? std::aligned_alloc(kHeader, size) : take_large(size);
    TORCH_CHECK_WITH(OutOfMemoryError, block, "out of memory: could not allocate ", bytes, " bytes");
    *static_cast<size_t*>(block) = size;
    used_ += size;
    peak_ = std::max(peak_, used_);
    void* data = static_cast<char*>(block) + kHeader;
    return {data, data, &deallocate, c10::Device(c10::kCPU)};
  }

  c10::DeleterFnPtr raw_deleter() const override { return &deallocate; }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

  void release() {
    std::lock_guard lock(mutex_);
    unmap_spare();
  }

  size_t peak(bool reset) {
    std::lock_guard lock(mutex_);
    if (reset) peak_ = used_;
    return peak_;
  }

 private:
  static void deallocate(void* data) {
    if (!data) return;
    void* block = static_cast<char*>(data) - kHeader;
    const size_t size = *static_cast<size_t*>(block);
    RecyclingAllocator& self = instance();
    std::lock_guard lock(self.mutex_);
    self.used_ -= size;
    if (size < kLarge) return std::free(block);
    self.keep_spare(static_cast<char*>(block), size);
  }

  // Joins a block to the spare ones beside it.
  void keep_spare(char* block, size_t size) {
    spare_bytes_ += size;
    if (const auto after = spare_.extract(block + size)) size += after.mapped();
    const auto own = spare_.emplace(block, size).first;
    if (own == spare_.begin()) return;
    if (auto& [start, length] = *std::prev(own); start + length == block) {
      length += size;
      spare_.erase(own);
    }
  }

  // The start of the smallest spare block that has room, else a new one.
  void* take_large(size_t size) {
    const auto room = [size](const auto& spare) { return spare.second < size ? SIZE_MAX : spare.second; };
    if (const auto fit = std::ranges::min_element(spare_, {}, room);
        fit != spare_.end() && fit->second >= size) {
      const auto [block, length] = *fit;
      spare_.erase(fit);
      if (length > size) spare_.emplace(block + size, length - size);
      spare_bytes_ -= size;
      return block;
    }
    if (spare_bytes_ > kMostSpare) unmap_spare();
    void* block = map_block(size);
    if (!block) unmap_spare();  // so that a smaller batch can succeed
    return block;
  }

  void unmap_spare() {
    for (auto [block, size] : spare_) unmap_block(block, size);
    spare_.clear();
    spare_bytes_ = 0;
  }

  std::mutex mutex_;
  std::map<char*, size_t> spare_;  // their sizes, by address
  size_t spare_bytes_ = 0, used_ = 0, peak_ = 0;
};

}  // namespace

void* map_block(size_t bytes) {
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  madvise(block, bytes, MADV_HUGEPAGE);
#endif
  return block;
}

void unmap_block(void* block, size_t bytes) { munmap(block, bytes); }

void install_allocator() { c10::SetCPUAllocator(&RecyclingAllocator::instance()); }
void release_spare_memory() { RecyclingAllocator::instance().release(); }
int64_t reset_peak_bytes() { return RecyclingAllocator::instance().peak(true); }
int64_t peak_bytes() { return RecyclingAllocator::instance().peak(false); }

}  // namespace sumscope
