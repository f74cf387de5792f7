// Turns work for the engine's thread into promises.
#pragma once

#include <napi.h>

#include <chrono>

#include "engine/allocator.h"
#include "engine/states.h"
#include "engine/worker.h"

namespace sumscope {

// What an engine owns. Only its thread touches this.
struct Session {
  std::optional<Device> device;
  std::deque<Model> models;
  std::deque<StateTable> tables;  // one for each model
  KeptSources kept;

  const Model& model(int64_t index) const;
  StateTable& table(int64_t index) { return tables.at(index); }
};

// It gives numbers, which may still be on the device, or else an undefined tensor.
using Work = std::function<at::Tensor(Session&, Control&)>;

class Jobs : public std::enable_shared_from_this<Jobs> {
 public:
  explicit Jobs(Napi::Env env);
  ~Jobs();

  // Returns { result, cancel(), flop() }. The process stays alive only while a result is pending.
  Napi::Object submit(Napi::Env env, Work work);

  // Joins the threads. Pending results are never settled, so this is for when nobody waits for them.
  void stop();

 private:
  struct Outcome;
  void run(const Work& work, Control& control, Outcome& outcome);
  void collect(Outcome& outcome);
  void settle(Napi::Env env, const Outcome& outcome);

  Session session_;
  Napi::ThreadSafeFunction main_thread_;
  std::shared_ptr<Jobs*> connected_ = std::make_shared<Jobs*>(this);  // null once main_thread_ is gone
  std::shared_ptr<Jobs> while_pending_;  // itself, so that the garbage collector cannot drop running work
  int pending_ = 0;
  bool short_of_memory_ = false;                    // whether the job before was, on the worker's thread
  std::chrono::steady_clock::time_point last_end_;  // of the job before, on the collector's thread
  // The worker launches a job's kernels and goes on to the next job, while the collector waits for the
  // result.
  Worker collector_, worker_{release_spare_memory};
};

}  // namespace sumscope
