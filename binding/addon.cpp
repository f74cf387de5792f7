// The addon's surface: engines, each with a function for every operation.
#include <dlfcn.h>
#include <napi.h>
#include <torch/version.h>

#include "operations.h"

namespace sumscope {
namespace {

using Call = const Napi::CallbackInfo&;

// Every engine of one JavaScript environment, so that their threads can be joined before it goes.
struct Engines {
  std::vector<std::weak_ptr<Jobs>> all;

  void stop() {
    for (const auto& engine : std::exchange(all, {})) {
      if (const auto jobs = engine.lock()) jobs->stop();
    }
  }
};

Napi::Value create_engine(Call call) {
  const Napi::Env env = call.Env();
  const auto jobs = std::make_shared<Jobs>(env);
  auto& engines = env.GetInstanceData<Engines>()->all;
  std::erase_if(engines, [](const auto& engine) { return engine.expired(); });
  engines.push_back(jobs);

  auto engine = Napi::Object::New(env);
  for (const auto& operation : kOperations) {
    engine[operation.first] = Napi::Function::New(env, [jobs, operation](Call call) {
      return jobs->submit(call.Env(), operation.second({call[0], operation.first}));
    });
  }
  engine["stop"] = Napi::Function::New(env, [jobs](Call) { jobs->stop(); });
  return engine;
}

// libtorch keeps pointers to our allocator and operators, so a worker thread's exit must not unload them.
void stay_loaded() {
  Dl_info self;
  if (dladdr(reinterpret_cast<void*>(&stay_loaded), &self)) dlopen(self.dli_fname, RTLD_LAZY | RTLD_NODELETE);
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  stay_loaded();
  env.SetInstanceData(new Engines);
  exports["torchVersion"] = TORCH_VERSION;
  exports["createEngine"] = Napi::Function::New(env, create_engine);
  exports["stopEngines"] =
      Napi::Function::New(env, [](Call call) { call.Env().GetInstanceData<Engines>()->stop(); });
  return exports;
}

}  // namespace

NODE_API_MODULE(sumscope, initialize)

}  // namespace sumscope
