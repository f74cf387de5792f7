#pragma once

#include <atomic>
#include <stdexcept>

namespace sumscope {

// Shared by a job and its caller: a request to stop goes in, progress comes out.
class Control {
 public:
  void cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_; }
  double flop() const { return flop_; }

  // Jobs call this after every layer, so none outlives a cancellation by more than one.
  void advance(double flop) {
    flop_ = flop_ + flop;
    if (cancelled_) throw std::runtime_error("cancelled");
  }

 private:
  std::atomic<bool> cancelled_ = false;
  std::atomic<double> flop_ = 0;
};

}  // namespace sumscope
