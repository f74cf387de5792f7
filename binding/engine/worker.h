#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/control.h"

namespace sumscope {

// The one thread that touches a device's tensors. It runs jobs in the order they came.
class Worker {
 public:
  struct Job {
    std::shared_ptr<Control> control;
    std::function<void()> run;  // must not throw
  };

  Worker() : thread_([this] { work(); }) {}
  ~Worker() { stop(); }

  void submit(Job job);

  // Cancels the running job, drops the others and joins the thread.
  void stop();

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Job> jobs_;  // the front one is running
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace sumscope
