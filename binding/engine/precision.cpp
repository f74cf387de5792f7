#include "engine/precision.h"

#include <ATen/Context.h>

#include <condition_variable>
#include <mutex>

namespace sumscope {
namespace {

struct {
  std::mutex turn;  // held by the job that waits, so that later ones cannot pass it for ever
  std::mutex mutex;
  std::condition_variable released;
  int holders = 0;
  bool tf32 = false;
} flag;

}  // namespace

ProductPrecision::ProductPrecision(bool tf32) {
  const std::lock_guard turn(flag.turn);
  std::unique_lock lock(flag.mutex);
  flag.released.wait(lock, [tf32] { return flag.holders == 0 || flag.tf32 == tf32; });
  if (flag.holders++ == 0) at::globalContext().setAllowTF32CuBLAS(flag.tf32 = tf32);
}

ProductPrecision::~ProductPrecision() {
  const std::lock_guard lock(flag.mutex);
  flag.holders--;
  flag.released.notify_all();
}

}  // namespace sumscope
