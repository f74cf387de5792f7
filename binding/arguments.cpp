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

std::map<std::string, c10::IValue> Argument::settings() const {
  expect(value_.IsObject(), "an object");
  std::map<std::string, c10::IValue> settings;
  const Argument names(value_.As<Napi::Object>().GetPropertyNames(), name_);
  for (const std::string& name : names.list(&Argument::text)) {
    const Argument setting = (*this)[name.c_str()];
    if (setting.value_.IsBoolean()) {
      settings[name] = setting.flag();
    } else if (setting.value_.IsString()) {
      settings[name] = setting.text();
    } else if (setting.value_.IsTypedArray()) {
      settings[name] = at::tensor(setting.floats());
    } else if (const double number = setting.number(); number == std::floor(number)) {
      settings[name] = static_cast<int64_t>(number);
    } else {
      settings[name] = number;
    }
  }
  return settings;
}

Device::Options read_device(const Argument& options) {
  return {
      .name = options["name"].text(),
      .dtype = options["dtype"].text(),
      .threads = static_cast<int>(options["threads"].integer()),
      .cores = static_cast<int>(options["cores"].integer()),
      .cuda_library = options["cudaLibrary"].text(),
  };
}

Architecture read_architecture(const Argument& architecture) {
  return {architecture["name"].text(), architecture["settings"].settings()};
}

Shape read_shape(const Argument& shape) {
  const auto stack = [&](const char* name) {
    const auto size = [&](const char* field) { return shape[name][field].integer(); };
    return Stack{name,
                 size("layers"),
                 size("heads"),
                 size("keyHeads"),
                 size("headWidth"),
                 shape[name]["flop"].number()};
  };
  const bool has_encoder = shape["kind"].text() == "encoder-decoder";
  return {shape["vocabulary"].integer(),
          shape["outputs"].integer(),
          shape["positions"].integer(),
          shape["width"].integer(),
          has_encoder ? std::optional(stack("encoder")) : std::nullopt,
          stack("decoder"),
          shape["shortPrefix"].absent() ? 0 : shape["shortPrefix"].integer()};
}

static StoredTensor read_stored_tensor(const Argument& tensor) {
  return {
      .file = tensor["file"].text(),
      .dtype = tensor["dtype"].text(),
      .offset = tensor["offset"].integer(),
      .shape = tensor["shape"].list(&Argument::integer),
      .strides = tensor["strides"].list(&Argument::integer),
      .immutable = !tensor["immutable"].absent() && tensor["immutable"].flag(),
  };
}

Weight read_weight(const Argument& weight) {
  Weight result{weight["name"].text(), read_stored_tensor(weight), {}};
  if (const Argument adapter = weight["adapter"]; !adapter.absent()) {
    result.adapter = {read_stored_tensor(adapter["down"]), read_stored_tensor(adapter["up"]),
                      adapter["scale"].number()};
  }
  return result;
}

static Row read_row(const Argument& row) {
  return {row["source"].ids(), row["prefix"].ids(), row["positions"].ids(), row["tokens"].ids()};
}

EditedRow read_edited_row(const Argument& row) {
  EditedRow result{read_row(row), {}};
  const Ids numbers = row["edits"].absent() ? Ids() : row["edits"].ids();
  const auto optional = [](int64_t number) { return number < 0 ? std::nullopt : std::optional(number); };
  for (size_t i = 0; i + 3 < numbers.size(); i += 4) {
    result.edits.push_back({numbers[i], numbers[i + 1], optional(numbers[i + 2]), optional(numbers[i + 3])});
  }
  return result;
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
      .ends = search["ends"].list(&Argument::integer),
      .forced_first = optional(search["forcedFirst"]),
      .forced_last = optional(search["forcedLast"]),
      .given = search["given"].absent() ? Ids() : search["given"].list(&Argument::integer),
  };
}

Path read_path(const Argument& path) {
  return {read_row(path["row"]), path["foils"].ids(), path["baseline"].ids()};
}

DirectPath read_direct_path(const Argument& path) {
  return {read_row(path["row"]), path["foils"].ids(), path["first"].integer(), path["end"].integer()};
}

Reading read_reading(const Argument& request) {
  const int64_t piece = request["piece"].absent() ? INT32_MAX : request["piece"].integer();
  return {piece, request["keepAs"].absent() ? Ids() : request["keepAs"].ids()};
}

Quadrature read_quadrature(const Argument& rule) {
  return {rule["nodes"].floats(), rule["weights"].floats(), rule["nodesPerPass"].integer()};
}

}  // namespace sumscope
