#include "arguments.h"

#include <cmath>

namespace sumscope {

void Argument::expect(bool met, const char* what) const {
  if (!met) throw Napi::TypeError::New(value_.Env(), "Expected " + name_ + " to be " + what + ".");
}

Argument Argument::operator[](const char* field) const {
  expect(value_.IsObject(), "an object");
  return {value_.As<Napi::Object>().Get(field), name_ + "." + field};
}

double Argument::number() const {
  expect(value_.IsNumber() && std::isfinite(value_.As<Napi::Number>().DoubleValue()), "a finite number");
  return value_.As<Napi::Number>();
}

int64_t Argument::integer() const {
  const double value = number();
  expect(value >= 0 && value <= 0x1p53 && value == std::floor(value), "a whole number from 0 up");
  return value;
}

bool Argument::flag() const {
  expect(value_.IsBoolean(), "a boolean");
  return value_.As<Napi::Boolean>();
}

std::string Argument::text() const {
  expect(value_.IsString(), "a string");
  return value_.As<Napi::String>();
}

template <typename T>
std::span<const T> Argument::typed(napi_typedarray_type type, const char* what) const {
  expect(value_.IsTypedArray() && value_.As<Napi::TypedArray>().TypedArrayType() == type, what);
  const auto array = value_.As<Napi::TypedArrayOf<T>>();
  return {array.Data(), array.ElementLength()};
}

Ids Argument::ids() const {
  const auto values = typed<int32_t>(napi_int32_array, "an Int32Array");
  return {values.begin(), values.end()};
}

std::vector<float> Argument::floats() const {
  const auto values = typed<float>(napi_float32_array, "a Float32Array");
  return {values.begin(), values.end()};
}

Device::Options read_device(const Argument& options) {
  return {
      .name = options["name"].text(),
      .dtype = options["dtype"].text(),
      .threads = static_cast<int>(options["threads"].integer()),
      .cuda_library = options["cudaLibrary"].text(),
  };
}

Shape read_shape(const Argument& shape) {
  return {
      .vocabulary = shape["vocabulary"].integer(),
      .positions = shape["positions"].integer(),
      .width = shape["width"].integer(),
      .encoder_layers = shape["encoder"]["layers"].integer(),
      .encoder_heads = shape["encoder"]["heads"].integer(),
      .encoder_inner = shape["encoder"]["inner"].integer(),
      .decoder_layers = shape["decoder"]["layers"].integer(),
      .decoder_heads = shape["decoder"]["heads"].integer(),
      .decoder_inner = shape["decoder"]["inner"].integer(),
      .embedding_scale = shape["embeddingScale"].number(),
      .activation = shape["activation"].text(),
  };
}

StoredTensor read_stored_tensor(const Argument& tensor) {
  return {
      .name = tensor["name"].text(),
      .file = tensor["file"].text(),
      .dtype = tensor["dtype"].text(),
      .offset = tensor["offset"].integer(),
      .shape = tensor["shape"].list(&Argument::integer),
      .strides = tensor["strides"].list(&Argument::integer),
  };
}

Row read_row(const Argument& row) {
  return {row["source"].ids(), row["prefix"].ids(), row["positions"].ids(), row["tokens"].ids()};
}

Tempering read_tempering(const Argument& tempering) {
  return {tempering["temperature"].number(), tempering["vocabulary"].integer()};
}

Search read_search(const Argument& search) {
  const auto optional = [](const Argument& id) {
    return id.absent() ? std::nullopt : std::optional(id.integer());
  };
  const std::string stop = search["stop"].text();
  return {
      .beams = search["beams"].integer(),
      .min_length = search["minLength"].integer(),
      .max_length = search["maxLength"].integer(),
      .no_repeat_ngram = search["noRepeatNgram"].integer(),
      .length_penalty = search["lengthPenalty"].number(),
      .repetition_penalty = search["repetitionPenalty"].number(),
      .stop = stop == "full"       ? Search::Stop::kWhenFull
              : stop == "unlikely" ? Search::Stop::kWhenUnlikely
                                   : Search::Stop::kWhenImpossible,
      .start = search["start"].integer(),
      .end = search["end"].integer(),
      .forced_first = optional(search["forcedFirst"]),
      .forced_last = optional(search["forcedLast"]),
  };
}

Path read_path(const Argument& path) {
  return {
      .row = read_row(path["row"]),
      .foils = path["foils"].ids(),
      .baseline = path["baseline"].ids(),
      .embeddings = path["embeddings"].flag(),
      .nodes = path["nodes"].floats(),
      .weights = path["weights"].floats(),
      .nodes_per_pass = path["nodesPerPass"].integer(),
  };
}

std::vector<float> download(const at::Tensor& tensor) {
  const at::Tensor host = tensor.to(at::kCPU, at::kFloat).contiguous();
  return {host.data_ptr<float>(), host.data_ptr<float>() + host.numel()};
}

Napi::Object to_object(Napi::Env env, const Arrays& arrays) {
  auto object = Napi::Object::New(env);
  for (const auto& [name, values] : arrays) {
    auto array = Napi::Float32Array::New(env, values.size());
    std::copy(values.begin(), values.end(), array.Data());
    object.Set(name, array);
  }
  return object;
}

}  // namespace sumscope
