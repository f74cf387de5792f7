// The addon's surface. Each method reads its arguments here, and leaves the work to the engine's thread.
#include <ATen/Parallel.h>
#include <napi.h>
#include <torch/version.h>

#include "engine/project.h"
#include "jobs.h"

namespace sumscope {
namespace {

using Call = const Napi::CallbackInfo&;

Work start(const Argument& options) {
  return [options = read_device(options)](Session& session, Control&) -> Arrays {
    const float free = session.device.emplace(options).free_bytes();
    return {{"freeBytes", {free}}, {"threads", {static_cast<float>(at::get_num_threads())}}};
  };
}

Work load(const Argument& model) {
  return [shape = read_shape(model["shape"]), tensors = model["tensors"].list(read_stored_tensor)](
             Session& session, Control&) -> Arrays {
    const Device& device = session.device.value();
    session.models.emplace_back(shape, load_weights(tensors, device), device);
    return {{"model", {static_cast<float>(session.models.size() - 1)}},
            {"freeBytes", {static_cast<float>(device.free_bytes())}}};
  };
}

Work unload(const Argument&) {
  return [](Session& session, Control&) -> Arrays {
    session.models.clear();
    return {};
  };
}

Work save(const Argument& request) {
  const auto files = request["files"].list(
      [](const Argument& file) { return std::pair(file["name"].text(), file["text"].text()); });
  return [model = request["model"].integer(), path = request["path"].text(), files](Session& session,
                                                                                    Control&) -> Arrays {
    session.model(model).save(path, {files.begin(), files.end()});
    return {};
  };
}

Work score_rows(const Argument& request) {
  return [model = request["model"].integer(), rows = request["rows"].list(read_row),
          tempering = read_tempering(request["tempering"])](Session& session, Control& control) -> Arrays {
    return {{"values", download(score(session.model(model), rows, tempering, control))}};
  };
}

template <at::Tensor (*answer)(const Model&, const std::vector<Row>&, Control&)>
Work ask_rows(const Argument& request) {
  return [model = request["model"].integer(), rows = request["rows"].list(read_row)](
             Session& session, Control& control) -> Arrays {
    return {{"values", download(answer(session.model(model), rows, control))}};
  };
}

Work compare_states(const Argument& request) {
  const auto given = request["predictions"].list(
      [](const Argument& one) { return std::pair(one["model"].integer(), one["states"].floats()); });
  return [given, tokens = request["tokens"].ids(), tempering = read_tempering(request["tempering"]),
          top = request["top"].integer()](Session& session, Control& control) -> Arrays {
    std::vector<Prediction> predictions;
    for (const auto& [model, states] : given)
      predictions.push_back({session.model(model), at::tensor(states)});
    const std::vector<Comparison> found = compare(predictions, tokens, tempering, top, control);
    const auto stacked = [&](at::Tensor Comparison::* field) {
      std::vector<at::Tensor> parts;
      for (const Comparison& comparison : found) parts.push_back(comparison.*field);
      return download(at::stack(parts));
    };
    return {{"distance", stacked(&Comparison::distance)},
            {"probability", stacked(&Comparison::probability)},
            {"logProbability", stacked(&Comparison::log_probability)},
            {"topIds", stacked(&Comparison::top_ids)},
            {"topProbabilities", stacked(&Comparison::top_probabilities)}};
  };
}

Work generate_summaries(const Argument& request) {
  return [model = request["model"].integer(), sources = request["sources"].list(&Argument::ids),
          search = read_search(request["search"]),
          opening = request["opening"].ids()](Session& session, Control& control) {
    const Generated generated = generate(session.model(model), sources, search, opening, control);
    Arrays arrays{{"ids", {}}, {"states", download(generated.states)}};
    for (const Ids& summary : generated.summaries) {
      arrays["lengths"].push_back(summary.size());
      arrays["ids"].insert(arrays["ids"].end(), summary.begin(), summary.end());
    }
    return arrays;
  };
}

Work integrate_path(const Argument& request) {
  return [model = request["model"].integer(), path = read_path(request["path"])](Session& session,
                                                                                 Control& control) -> Arrays {
    const Integral integral = integrate(session.model(model), path, control);
    return {{"scores", download(integral.scores)}, {"difference", download(integral.difference)}};
  };
}

// Square products and nothing else: their time gives the rate that benchmarks are held against.
Work multiply(const Argument& request) {
  return [size = request["size"].integer(), times = request["times"].integer()](Session& session,
                                                                                Control& control) -> Arrays {
    const at::Tensor square = at::full({size, size}, 1.0 / size, session.device.value().floats());
    at::Tensor product = square;
    for (int64_t time = 0; time < times; time++) {
      product = project(square, square, square[0]);
      control.advance(2.0 * size * size * size);
    }
    return {{"corner", download(product[0][0])}};
  };
}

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
  const std::pair<const char*, Work (*)(const Argument&)> operations[] = {
      {"start", start},
      {"load", load},
      {"unload", unload},
      {"save", save},
      {"score", score_rows},
      {"states", ask_rows<states>},
      {"attention", ask_rows<attention>},
      {"compare", compare_states},
      {"generate", generate_summaries},
      {"integrate", integrate_path},
      {"multiply", multiply},
  };
  for (const auto& operation : operations) {
    engine[operation.first] = Napi::Function::New(env, [jobs, operation](Call call) {
      return jobs->submit(call.Env(), operation.second({call[0], operation.first}));
    });
  }
  engine["stop"] = Napi::Function::New(env, [jobs](Call) { jobs->stop(); });
  return engine;
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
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
