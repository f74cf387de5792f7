#include "engine/worker.h"

#include <chrono>

namespace sumscope {

void Worker::submit(Job job) {
  std::lock_guard lock(mutex_);
  if (stopping_) throw std::logic_error("The engine is closed.");
  jobs_.push_back(std::move(job));
  wake_.notify_one();
}

void Worker::stop() {
  {
    std::lock_guard lock(mutex_);
    stopping_ = true;
    for (Job& job : jobs_) job.control->cancel();
    wake_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

void Worker::work() {
  std::unique_lock lock(mutex_);
  const auto wanted = [this] { return stopping_ || !jobs_.empty(); };
  while (true) {
    if (!wake_.wait_for(lock, std::chrono::seconds(1), wanted)) rest_();
    wake_.wait(lock, wanted);
    if (stopping_) break;
    const Job& job = jobs_.front();
    lock.unlock();
    job.run();
    lock.lock();
    jobs_.pop_front();
  }
  rest_();
}

}  // namespace sumscope
