// JavaScript values to the engine's. src/engine/addon.ts declares the same shapes.
#pragma once

#include <napi.h>

#include "engine/direct.h"
#include "engine/generation.h"
#include "engine/scoring.h"

namespace sumscope {

// A JavaScript value, with the name to give it when it is not what was expected.
class Argument {
 public:
  Argument(Napi::Value value, std::string name) : value_(value), name_(std::move(name)) {}

  Argument operator[](const char* field) const;
  bool absent() const { return value_.IsUndefined(); }

  double number() const;
  int64_t integer() const;
  bool flag() const;
  std::string text() const;
  Ids ids() const;                    // from an Int32Array
  std::vector<float> floats() const;  // from a Float32Array

  std::map<std::string, c10::IValue> settings() const;  // from an object of plain values and Float32Arrays

  template <typename Read>
  auto list(Read read) const {
    expect(value_.IsArray(), "an array");
    const auto array = value_.As<Napi::Array>();
    std::vector<std::invoke_result_t<Read, Argument>> items;
    for (uint32_t i = 0; i < array.Length(); i++)
      items.push_back(std::invoke(read, Argument(array[i], name_)));
    return items;
  }

 private:
  void expect(bool met, const char* what) const;

  template <typename T>
  std::span<const T> typed(napi_typedarray_type type, const char* what) const;

  Napi::Value value_;
  std::string name_;
};

Device::Options read_device(const Argument& options);
Architecture read_architecture(const Argument& architecture);
Shape read_shape(const Argument& shape);
Weight read_weight(const Argument& weight);
EditedRow read_edited_row(const Argument& row);
Tempering read_tempering(const Argument& tempering);
Search read_search(const Argument& search);
Path read_path(const Argument& path);
DirectPath read_direct_path(const Argument& path);
Reading read_reading(const Argument& request);
Quadrature read_quadrature(const Argument& rule);

}  // namespace sumscope
