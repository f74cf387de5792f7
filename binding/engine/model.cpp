// The only file that knows torch::jit.
#include "engine/model.h"

#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/frontend/resolver.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>
#include <torch/custom_class.h>

#include <cstring>
#include <fstream>

#include "engine/linear.h"
#include "engine/scripts.h"

namespace sumscope {
namespace {

namespace jit = torch::jit;

// An Attention, as a value that a script can pass on.
struct ScriptAttention : torch::CustomClassHolder {
  explicit ScriptAttention(const Attention& attention) : attention(attention) {}
  const Attention& attention;
};

at::Tensor attend(const c10::intrusive_ptr<ScriptAttention>& held, const at::Tensor& q, const at::Tensor& k,
                  const at::Tensor& v, double scale, const Bias& bias, std::optional<int64_t> window) {
  return held->attention({q, k, v, scale, bias, window});
}

// Keeps a failed write for later. Told of one, libtorch's archive throws from its destructor, and the process
// ends.
struct PatientFile final : std::filebuf {
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    if (!error && std::filebuf::xsputn(bytes, count) < count) error = errno;
    return count;
  }
  int error = 0;
};

// The names that a script may use beyond the language's own.
struct Names final : jit::Resolver {
  explicit Names(c10::TypePtr attention) : attention(std::move(attention)) {}

  std::shared_ptr<jit::SugaredValue> resolveValue(const std::string& name, jit::GraphFunction&,
                                                  const jit::SourceRange&) override {
    if (name == "torch") return std::make_shared<jit::BuiltinModule>("aten");
    if (name == "sumscope") return std::make_shared<jit::BuiltinModule>("sumscope");
    return nullptr;
  }

  c10::TypePtr resolveType(const std::string& name, const jit::SourceRange&) override {
    return name == "Attention" ? attention : nullptr;
  }

  c10::TypePtr attention;
};

std::string script_named(const std::string& name) {
  TORCH_CHECK(kScripts.contains(name), "there is no architecture named ", name);
  return kScripts.at(name);
}

jit::Module compile(const std::string& source, std::map<std::string, c10::IValue> attributes,
                    const Weights& weights, const c10::TypePtr& attention) {
  jit::Module module("__torch__.Model");
  attributes.insert({{"training", false}, {"weights", weights}});
  for (const auto& [name, value] : attributes) {
    module.register_attribute(name, value.isTensor() ? c10::TensorType::get() : value.type(), value);
  }
  module.define(source, std::make_shared<Names>(attention));
  return module;
}

}  // namespace

TORCH_LIBRARY(sumscope, library) {
  library.class_<ScriptAttention>("Attention");
  library.def(
      "attend(__torch__.torch.classes.sumscope.Attention attention, Tensor q, Tensor k, Tensor v, float "
      "scale, "
      "Tensor? bias=None, int? window=None) -> Tensor",
      attend);
  library.def("linear", linear).def("linears", linears);
}

struct Model::Script {
  jit::Module module;

  static c10::IValue argument(const c10::IValue& value) { return value; }
  static c10::IValue argument(const Stack& stack) { return stack.name; }
  static c10::IValue argument(const Attention& attention) {
    return c10::make_intrusive<ScriptAttention>(attention);
  }

  template <typename Result = at::Tensor, typename... Arguments>
  Result call(const char* method, const Arguments&... arguments) const {
    // The optimising executor would spend the first passes on profiles, and shapes change with every batch.
    const jit::GraphOptimizerEnabledGuard unoptimised(false);
    return module.get_method(method)({argument(arguments)...}).template to<Result>();
  }
};

Model::Model(const Architecture& architecture, const Shape& shape, Weights weights, const Device& device)
    : shape(shape), device(device), architecture_(architecture), weights_(std::move(weights)) {
  auto settings = architecture.settings;
  for (auto& [name, value] : settings) {
    if (value.isTensor()) value = device.upload(value.toTensor());
  }
  const c10::TypePtr attention = c10::getCustomClassType<c10::intrusive_ptr<ScriptAttention>>();
  script_ = std::make_unique<Script>(
      Script{compile(script_named(architecture.name), settings, weights_, attention)});
}

Model::~Model() = default;

at::Tensor Model::embed(const Stack& stack, const at::Tensor& ids) const {
  return script_->call("embed", stack, ids);
}

at::Tensor Model::encode_positions(const Stack& stack, const at::Tensor& positions) const {
  return script_->call("encode_positions", stack, positions);
}

at::Tensor Model::begin(const Stack& stack, const at::Tensor& embedded, const at::Tensor& positions) const {
  return script_->call("begin", stack, embedded, positions);
}

at::Tensor Model::self_attention(const Stack& stack, int64_t layer, const at::Tensor& x,
                                 const at::Tensor& positions, const Attention& attention) const {
  return script_->call("self_attention", stack, layer, x, positions, attention);
}

at::Tensor Model::feed_forward(const Stack& stack, int64_t layer, const at::Tensor& x) const {
  return script_->call("feed_forward", stack, layer, x);
}

at::Tensor Model::end(const Stack& stack, const at::Tensor& x) const {
  return script_->call("end", stack, x);
}

Memory Model::source_memory(int64_t layer, const at::Tensor& encoded) const {
  return script_->call<Memory>("source_memory", layer, encoded);
}

at::Tensor Model::cross_attention(int64_t layer, const at::Tensor& x, const Memory& memory,
                                  const Attention& attention) const {
  return script_->call("cross_attention", layer, x, std::get<0>(memory), std::get<1>(memory), attention);
}

at::Tensor Model::cross_attention_to_encoded(int64_t layer, const at::Tensor& x, const at::Tensor& encoded,
                                             const Attention& attention) const {
  return script_->call("cross_attention_to_encoded", layer, x, encoded, attention);
}

at::Tensor Model::logits(const at::Tensor& states) const {
  return script_->call("logits", states).to(at::kFloat).contiguous();
}

void Model::save(const std::string& path, const std::map<std::string, std::string>& files) const {
  // An archive runs without our operators, so export.jit has methods in their place.
  std::string source = script_named(architecture_.name);
  const std::string ours = "sumscope.";
  for (size_t at; (at = source.find(ours)) != std::string::npos;)
    source.replace(at, ours.size(), "self.plain_");

  auto settings = architecture_.settings;
  settings.insert({"decoder_layers", shape.decoder.layers});
  if (shape.encoder) settings.insert({"encoder_layers", shape.encoder->layers});
  const auto attention = c10::TupleType::create({c10::IntType::get(), c10::BoolType::get()});
  PatientFile file;
  TORCH_CHECK(file.open(path, std::ios::out | std::ios::binary), std::strerror(errno));
  std::ostream out(&file);
  compile(source + script_named("export"), settings, weights_, attention)
      .save(out, {files.begin(), files.end()});
  const bool closed = file.close();
  TORCH_CHECK(closed && !file.error, std::strerror(file.error ? file.error : errno));
}

void Model::check_ids(const Ids& ids) const {
  for (const int64_t id : ids) {
    TORCH_CHECK(id >= 0 && id < shape.vocabulary, "token ", id, " is outside the vocabulary of ",
                shape.vocabulary);
  }
}

}  // namespace sumscope
