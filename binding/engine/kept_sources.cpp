#include "engine/kept_sources.h"

namespace sumscope {

void KeptSources::keep(const Reading& reading, const at::Tensor& encoded, const Ids& lengths) {
  if (reading.keep_as.empty()) return;
  const auto outputs = encoded.split_with_sizes(lengths);
  for (size_t i = 0; i < reading.keep_as.size(); i++) {
    // A view would keep the whole batch's output alive.
    if (reading.keep_as[i] >= 0) sources_[reading.keep_as[i]] = outputs.at(i).clone();
  }
}

void KeptSources::keep(const Reading& reading, const DecoderMemory& memory) {
  for (size_t i = 0; i < reading.keep_as.size(); i++) {
    if (reading.keep_as[i] >= 0) sources_[reading.keep_as[i]] = memory.of_document(i);
  }
}

ReadSources KeptSources::find(const Ids& numbers) const {
  ReadSources found;
  for (const int64_t number : numbers) {
    TORCH_CHECK(sources_.contains(number), "no source is kept under the number ", number);
    found.push_back(sources_.at(number));
  }
  return found;
}

void KeptSources::release(const Ids& numbers) {
  for (const int64_t number : numbers) sources_.erase(number);
}

}  // namespace sumscope
