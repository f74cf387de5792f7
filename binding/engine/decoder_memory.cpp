#include "engine/decoder_memory.h"

#include <algorithm>

namespace sumscope {
namespace {

constexpr int64_t kDocumentAxis = 2, kSlotAxis = 4;

Ids memory_shape(const Model& model, int64_t documents, int64_t slots) {
  const Stack& decoder = model.shape.decoder;
  return {decoder.layers, 2, documents, decoder.key_heads, model.device.padded(slots), decoder.head_width};
}

}  // namespace

// Attention reads the padding too, with a weight of zero, so the padding must hold finite numbers.
DecoderMemory::DecoderMemory(const Model& model, const Ids& lengths, int64_t spare)
    : model_(model),
      lengths_(lengths),
      all_(at::empty(memory_shape(model, lengths.size(), std::ranges::max(lengths) + spare),
                     model.device.floats())) {
  const int64_t longest = std::ranges::max(lengths);
  all_.slice(kSlotAxis, longest, model.device.padded(longest)).zero_();
}

DecoderMemory::DecoderMemory(const Model& model, const Ids& lengths, const std::vector<at::Tensor>& documents)
    : model_(model), lengths_(lengths), all_(documents.at(0)) {
  for (size_t i = 0; i < documents.size(); i++) {
    TORCH_CHECK(documents[i].dim() == 6 && documents[i].size(kSlotAxis) >= lengths[i],
                "a kept source is not the one that was asked about");
  }
  if (documents.size() == 1) return;
  all_ = at::zeros(memory_shape(model, lengths.size(), std::ranges::max(lengths)), model.device.floats());
  for (size_t i = 0; i < documents.size(); i++) {
    const at::Tensor place = all_.narrow(kDocumentAxis, i, 1).narrow(kSlotAxis, 0, lengths[i]);
    place.copy_(documents[i].narrow(kSlotAxis, 0, lengths[i]));
  }
}

std::function<void(int64_t, const Memory&)> DecoderMemory::packed_writer() {
  const int64_t longest = std::ranges::max(lengths_);
  return [this, longest, cells = model_.device.upload(padded_cells(lengths_, longest))](
             int64_t index, const Memory& packed) {
    const auto write = [&](const at::Tensor& from, const at::Tensor& to) {
      to.narrow(2, 0, longest).copy_(from.index_select(0, cells).unflatten(0, {-1, longest}).transpose(1, 2));
    };
    const auto [keys, values] = layer(index);
    write(std::get<0>(packed), keys);
    write(std::get<1>(packed), values);
  };
}

void DecoderMemory::project(const at::Tensor& encoded) {
  const auto write = packed_writer();
  for (int64_t index = 0; index < model_.shape.decoder.layers; index++)
    write(index, model_.source_memory(index, encoded));
}

at::Tensor DecoderMemory::read_prompts(const std::vector<Ids>& prompts, const std::vector<Ids>& wanted,
                                       int64_t piece, Control& control) {
  TORCH_CHECK(piece > 0, "a piece needs room for one token");
  if (prompts.size() > 1) return read_together(prompts, wanted, control);

  const Ids &prompt = prompts[0], positions = concatenated(wanted);
  const at::Tensor states = at::empty({std::ssize(positions), model_.shape.width}, model_.device.floats());
  for (int64_t start = 0; start < std::ssize(prompt); start += piece) {
    const int64_t end = std::min<int64_t>(start + piece, prompt.size());
    Ids places, in_piece;
    for (size_t place = 0; place < positions.size(); place++) {
      if (positions[place] < start || positions[place] >= end) continue;
      places.push_back(place);
      in_piece.push_back(positions[place] - start);
    }
    const at::Tensor found = read_piece({&prompt[start], prompt.data() + end}, start, in_piece, control);
    if (!places.empty()) states.index_copy_(0, model_.device.upload(places), found);
  }
  return states;
}

at::Tensor DecoderMemory::read_together(const std::vector<Ids>& prompts, const std::vector<Ids>& wanted,
                                        Control& control) {
  Ids tokens;
  int64_t start = 0;
  for (size_t row = 0; row < wanted.size(); start += lengths_[row++]) {
    for (const int64_t position : wanted[row]) tokens.push_back(start + position);
  }
  Pass pass = pass_over(model_, model_.shape.decoder, prompts);
  // If no final state is wanted, the last layer goes on with a single token.
  pass.wanted = model_.device.upload(tokens.empty() ? Ids{0} : tokens);
  const Attention attend = pass.attention(0);
  const auto write = packed_writer();
  pass.attention = [&](int64_t index) -> Attention {
    return [&, index](const AttentionInput& input) {
      write(index, {input.k, input.v});
      return attend(input);
    };
  };
  return run(model_, pass, control).narrow(0, 0, tokens.size());
}

// The piece's tokens add their keys and values to the memory, and then attend to all that it holds so far.
at::Tensor DecoderMemory::read_piece(const Ids& tokens, int64_t start, const Ids& wanted, Control& control) {
  const int64_t length = tokens.size(), end = start + length;
  Pass pass = pass_over(model_, model_.shape.decoder, {tokens});
  pass.positions = pass.positions + start;
  pass.attended_pairs += length * start;
  pass.wanted = model_.device.upload(wanted.empty() ? Ids{0} : wanted);

  std::map<int64_t, Attention> by_first_key;  // Layers with the same window share their mask.
  pass.attention = [&](int64_t index) -> Attention {
    return [&, index](AttentionInput input) {
      const int64_t first = std::max<int64_t>(0, start + 1 - input.window.value_or(end));
      const auto extended = [&](const at::Tensor& stored, const at::Tensor& added) {
        const at::Tensor by_token = stored[0].transpose(0, 1);
        by_token.slice(0, start, end).copy_(added);
        return by_token.slice(0, first, end);
      };
      const auto [keys, values] = layer(index);
      input.k = extended(keys, input.k);
      input.v = extended(values, input.v);
      Attention& attend = by_first_key[first];
      if (!attend) attend = packed_attention(model_.device, {length}, {end - first}, /*causal=*/true);
      return attend(input);
    };
  };
  return run(model_, pass, control);
}

at::Tensor DecoderMemory::of_document(int64_t index) const {
  const at::Tensor own =
      all_.narrow(kDocumentAxis, index, 1).narrow(kSlotAxis, 0, model_.device.padded(lengths_.at(index)));
  return lengths_.size() == 1 ? own : own.clone();
}

void DecoderMemory::keep(const at::Tensor& documents, int64_t used) {
  // Moving a layer at a time needs room for only one layer's copy.
  for (const at::Tensor& one_layer : all_.narrow(kSlotAxis, 0, used).split(1)) {
    const at::Tensor kept = one_layer.index_select(kDocumentAxis, documents);
    one_layer.narrow(kDocumentAxis, 0, documents.size(0)).copy_(kept);
  }
  all_ = all_.narrow(kDocumentAxis, 0, documents.size(0));
}

}  // namespace sumscope
