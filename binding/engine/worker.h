#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/control.h"

namespace sumscope {

// A thread that runs jobs in the order they came.
class Worker {
 public:
  struct Job {
    std::shared_ptr<Control> control;
    std::function<void()> run;  // must not throw
  };

  // `rest` is called after a second without a job, and at the end.
  explicit Worker(std::function<void()> rest = [] {}) : rest_(std::move(rest)), thread_([this] { work(); }) {}
  ~Worker() { stop(); }

  void submit(Job job);

  // Cancels the running job, drops the others and joins the thread.
  void stop();

 private:
  void work();

  const std::function<void()> rest_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Job> jobs_;  // the front one is running
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace sumscope
