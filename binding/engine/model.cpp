// The only file that knows torch::jit.
#include "engine/model.h"

#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/frontend/resolver.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>

#include "bart_source.h"

namespace sumscope {
namespace {

namespace jit = torch::jit;

c10::TupleTypePtr layout_type() {
  const c10::TypePtr tensor = c10::OptionalType::ofTensor();
  return c10::TupleType::createNamed(c10::QualifiedName("__torch__.Layout"),
                                     std::vector<std::string>{"rows", "spread", "gather", "mask"},
                                     {c10::IntType::get(), tensor, tensor, tensor});
}

// The names that a script may use beyond the language's own.
struct Names final : jit::Resolver {
  std::shared_ptr<jit::SugaredValue> resolveValue(const std::string& name, jit::GraphFunction&,
                                                  const jit::SourceRange&) override {
    if (name == "torch") return std::make_shared<jit::BuiltinModule>("aten");
    if (name == "sumscope") return std::make_shared<jit::BuiltinModule>("sumscope");
    if (name == "Layout") return std::make_shared<jit::NamedTupleConstructor>(layout);
    return nullptr;
  }

  c10::TypePtr resolveType(const std::string& name, const jit::SourceRange&) override {
    return name == "Layout" ? layout : nullptr;
  }

  c10::TupleTypePtr layout = layout_type();
};

jit::Module compile(const Shape& shape, const Weights& weights, const std::string& project) {
  jit::Module module("__torch__.Bart");
  const auto attribute = [&](const char* name, const c10::IValue& value) {
    module.register_attribute(name, value.type(), value);
  };
  attribute("training", false);
  attribute("weights", weights);
  attribute("width", shape.width);
  attribute("encoder_layers", shape.encoder_layers);
  attribute("encoder_heads", shape.encoder_heads);
  attribute("decoder_layers", shape.decoder_layers);
  attribute("decoder_heads", shape.decoder_heads);
  attribute("embedding_scale", shape.embedding_scale);
  attribute("activation", shape.activation);
  module.define("def project(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:\n    return " +
                    project + "(x, weight, bias)\n" + kBartSource,
                std::make_shared<Names>());
  return module;
}

}  // namespace

struct Model::Script {
  jit::Module module;
  c10::TupleTypePtr layout = layout_type();

  c10::IValue argument(const c10::IValue& value) const { return value; }
  c10::IValue argument(const Layout& value) const {
    return c10::ivalue::Tuple::createNamed({value.rows, value.spread, value.gather, value.mask}, layout);
  }

  template <typename Result = at::Tensor, typename... Arguments>
  Result call(const char* method, const Arguments&... arguments) const {
    // The optimising executor would spend the first passes on profiles, and shapes change with every batch.
    const jit::GraphOptimizerEnabledGuard unoptimised(false);
    return module.get_method(method)({argument(arguments)...}).template to<Result>();
  }
};

Model::Model(const Shape& shape, Weights weights, const Device& device)
    : shape(shape), device(device), weights_(std::move(weights)) {
  // These two are optional in a checkpoint; insert leaves one that is there.
  weights_.insert("lm_head.weight", weights_.at("shared.weight"));
  weights_.insert("final_logits_bias", at::zeros({1, shape.vocabulary}, device.floats()));
  script_ = std::make_unique<Script>(Script{compile(shape, weights_, "sumscope.project")});
}

Model::~Model() = default;

at::Tensor Model::embed(const at::Tensor& ids) const { return script_->call("embed", ids); }

at::Tensor Model::begin(const char* stack, const at::Tensor& embedded, const at::Tensor& positions) const {
  return script_->call("begin", stack, embedded, positions);
}

at::Tensor Model::encoder_layer(int64_t index, const at::Tensor& x, const Layout& layout) const {
  return script_->call("encoder_layer", index, x, layout);
}

Memory Model::source_memory(int64_t index, const at::Tensor& encoded, const Layout& layout) const {
  return script_->call<Memory>("source_memory", index, encoded, layout);
}

at::Tensor Model::read_prefix(int64_t index, const at::Tensor& x, const Layout& layout) const {
  return script_->call("read_prefix", index, x, layout);
}

at::Tensor Model::read_cached_prefix(int64_t index, const at::Tensor& x, const Layout& layout,
                                     const Memory& cache, const at::Tensor& visible) const {
  return script_->call("read_cached_prefix", index, x, layout, cache, visible);
}

at::Tensor Model::read_source(int64_t index, const at::Tensor& x, const Layout& layout, const Memory& memory,
                              const Mask& mask) const {
  return script_->call("read_source", index, x, layout, memory, mask);
}

at::Tensor Model::read_source_between(int64_t index, const at::Tensor& x, const Memory& start,
                                      const Memory& span, const at::Tensor& fractions) const {
  return script_->call("read_source_between", index, x, start, span, fractions);
}

at::Tensor Model::source_attention(int64_t index, const at::Tensor& x, const Layout& layout,
                                   const at::Tensor& keys, const Mask& mask) const {
  return script_->call("source_attention", index, x, layout, keys, mask);
}

at::Tensor Model::logits(const at::Tensor& states) const {
  return script_->call("logits", states).to(at::kFloat);
}

void Model::save(const std::string& path, const std::map<std::string, std::string>& files) const {
  compile(shape, weights_, "torch.linear").save(path, {files.begin(), files.end()});
}

void Model::check_ids(const Ids& ids) const {
  for (const int64_t id : ids) {
    TORCH_CHECK(id >= 0 && id < shape.vocabulary, "token ", id, " is outside the vocabulary of ",
                shape.vocabulary);
  }
}

Packed Model::pack(const std::vector<Ids>& rows) const {
  TORCH_CHECK(!rows.empty(), "a batch needs a row");
  for (const Ids& row : rows) {
    TORCH_CHECK(!row.empty() && std::ssize(row) <= shape.positions, "a row has ", row.size(),
                " tokens, but the model takes 1 to ", shape.positions);
    check_ids(row);
  }
  return sumscope::pack(rows, device);
}

}  // namespace sumscope
