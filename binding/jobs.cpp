#include "jobs.h"

namespace sumscope {
namespace {

using Clock = std::chrono::steady_clock;

// libtorch's messages end in a stack trace, and TorchScript's begin with one.
std::string cause_of(const std::exception& error) {
  const auto* own = dynamic_cast<const c10::Error*>(&error);
  std::string message = own ? own->what_without_backtrace() : error.what();
  const std::string marker = "RuntimeError: ";
  if (const size_t at = message.rfind(marker); at != std::string::npos) message.erase(0, at + marker.size());
  return message.substr(0, message.find('\n'));
}

// The interpreter rethrows every error as one type, so only the words tell.
bool out_of_memory(const std::string& cause) {
  return std::ranges::any_of(std::array{"out of memory", "bad_alloc", "ALLOC_FAILED"},
                             [&](const char* words) { return cause.find(words) != std::string::npos; });
}

}  // namespace

const Model& Session::model(int64_t index) const {
  TORCH_CHECK(index < std::ssize(models), "there is no model ", index);
  return models[index];
}

struct Jobs::Outcome {
  Napi::Promise::Deferred promise;
  Download download = {};
  std::span<const float> values = {};
  Clock::time_point start = {};
  double seconds = 0;
  int64_t peak_bytes = 0;
  std::string code = {}, cause = {};  // of a failure

  void fail(const std::exception& error, bool cancelled) {
    cause = cause_of(error);
    code = cancelled ? "ABORTED" : out_of_memory(cause) ? "OUT_OF_MEMORY" : "ENGINE_FAILED";
  }
};

Jobs::Jobs(Napi::Env env) {
  // Node finalizes the function unasked when it takes down a worker thread. Ours must not call it after that.
  const auto finalize = [connected = connected_](Napi::Env) {
    if (Jobs* jobs = std::exchange(*connected, nullptr)) {
      jobs->worker_.stop();
      jobs->collector_.stop();
      const auto last = std::move(jobs->while_pending_);
    }
  };
  main_thread_ = Napi::ThreadSafeFunction::New(env, Napi::Function(), "sumscope", 0, 1, finalize);
  main_thread_.Unref(env);
}

Jobs::~Jobs() { stop(); }

void Jobs::stop() {
  worker_.stop();
  collector_.stop();
  if (std::exchange(*connected_, nullptr)) main_thread_.Release();
}

Napi::Object Jobs::submit(Napi::Env env, Work work) {
  const auto control = std::make_shared<Control>();
  const auto outcome = std::make_shared<Outcome>(Outcome{Napi::Promise::Deferred::New(env)});
  const auto deliver = [this, outcome] {
    collect(*outcome);
    main_thread_.NonBlockingCall([this, outcome](Napi::Env env, Napi::Function) { settle(env, *outcome); });
  };
  worker_.submit({control, [this, control, outcome, deliver, work = std::move(work)] {
                    run(work, *control, *outcome);
                    collector_.submit({control, deliver});
                  }});
  if (pending_++ == 0) {
    while_pending_ = shared_from_this();
    main_thread_.Ref(env);
  }

  auto job = Napi::Object::New(env);
  job["result"] = outcome->promise.Promise();
  job["cancel"] = Napi::Function::New(env, [control](const Napi::CallbackInfo&) { control->cancel(); });
  job["flop"] = Napi::Function::New(env, [control](const Napi::CallbackInfo& call) {
    return Napi::Number::New(call.Env(), control->flop());
  });
  return job;
}

void Jobs::run(const Work& work, Control& control, Outcome& outcome) {
  const std::optional<Device>& device = session_.device;  // the first job makes it
  try {
    control.advance(0);
    const auto precision = device ? device->hold_precision() : std::nullopt;
    if (device) {
      // After a failed allocation, the cache is full of what that job had got so far.
      short_of_memory_ ? device->empty_cache() : device->trim_cache();
      device->reset_peak();
    }
    outcome.start = Clock::now();
    const at::Tensor result = work(session_, control);
    if (result.defined()) outcome.download = device.value().download(result);
    if (device) outcome.peak_bytes = device->peak_bytes();
  } catch (const std::exception& error) {
    outcome.fail(error, control.cancelled());
  }
  short_of_memory_ = outcome.code == "OUT_OF_MEMORY";
}

void Jobs::collect(Outcome& outcome) {
  try {
    if (outcome.download.host.defined()) outcome.values = outcome.download.wait();
  } catch (const std::exception& error) {
    outcome.fail(error, false);
  }
  // Jobs overlap, and no moment counts for two.
  const Clock::time_point start = std::max(outcome.start, last_end_);
  last_end_ = Clock::now();
  outcome.seconds = std::chrono::duration<double>(last_end_ - start).count();
}

void Jobs::settle(Napi::Env env, const Outcome& outcome) {
  std::shared_ptr<Jobs> until_return;
  if (--pending_ == 0) {
    until_return = std::move(while_pending_);
    if (*connected_) main_thread_.Unref(env);
  }

  // A failure is a value too, so that the caller can wrap it in the library's own error class.
  auto result = Napi::Object::New(env);
  auto values = Napi::Float32Array::New(env, outcome.values.size());
  std::ranges::copy(outcome.values, values.Data());
  result["values"] = values;
  result["seconds"] = outcome.seconds;
  result["peakBytes"] = static_cast<double>(outcome.peak_bytes);
  if (!outcome.code.empty()) {
    result["code"] = outcome.code;
    result["cause"] = outcome.cause;
  }
  outcome.promise.Resolve(result);
}

}  // namespace sumscope
