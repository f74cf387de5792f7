#include "engine/scoring.h"

namespace sumscope {
namespace {

// The log-probability of a token that a model does not have. JSON has no -inf, and in fp32 this is as good.
constexpr double kImpossible = -100;

// It may overwrite the logits.
at::Tensor temper(const Model& model, const at::Tensor& logits, const Tempering& tempering) {
  const auto [temperature, vocabulary] = tempering;
  if (vocabulary < model.shape.outputs) return logits.narrow(1, 0, vocabulary) / temperature;
  return temperature == 1 ? logits : logits.div_(temperature);
}

// Cuts or fills the columns to `vocabulary`.
at::Tensor fitted(const Model& model, const at::Tensor& values, int64_t vocabulary, double filling) {
  const int64_t own = std::min(vocabulary, model.shape.outputs);
  const at::Tensor cut = values.narrow(1, 0, own);
  return own == vocabulary ? cut : at::constant_pad_nd(cut, {0, vocabulary - own}, filling);
}

void check_tokens(const Prediction& prediction, const Ids& tokens, const Tempering& tempering) {
  TORCH_CHECK(tempering.temperature > 0, "the temperature must be above 0");
  TORCH_CHECK(!tokens.empty() && std::ssize(tokens) == prediction.states.size(0),
              "each state needs one token");
  for (const int64_t token : tokens) {
    TORCH_CHECK(token >= 0 && token < tempering.vocabulary, "token ", token,
                " is outside the shared vocabulary");
  }
}

// Calls answer(first, count) for even parts of [0, total), and joins what it gives.
at::Tensor in_chunks(int64_t total, int64_t chunk,
                     const std::function<at::Tensor(int64_t, int64_t)>& answer) {
  TORCH_CHECK(chunk > 0, "a chunk needs room for one state");
  const int64_t count = (total + chunk - 1) / chunk;
  std::vector<at::Tensor> parts;
  for (int64_t part = 0; part < count; part++) {
    const int64_t first = total * part / count;
    parts.push_back(answer(first, total * (part + 1) / count - first));
  }
  return at::cat(parts);
}

at::Tensor logits_of(const Prediction& prediction, int64_t first, int64_t count, Control& control) {
  control.advance(2.0 * count * prediction.states.size(1) * prediction.model.shape.outputs);
  return prediction.model.logits(prediction.states.narrow(0, first, count));
}

}  // namespace

at::Tensor score(const Prediction& prediction, const Ids& tokens, const Tempering& tempering, int64_t chunk,
                 Control& control) {
  check_tokens(prediction, tokens, tempering);
  TORCH_CHECK(tempering.vocabulary <= prediction.model.shape.outputs, "the shared vocabulary is too large");
  const at::Tensor chosen = prediction.model.device.upload(tokens).unsqueeze(1);
  return in_chunks(tokens.size(), chunk, [&](int64_t first, int64_t count) {
    const at::Tensor logits =
        temper(prediction.model, logits_of(prediction, first, count, control), tempering);
    return logits.log_softmax(1).gather(1, chosen.narrow(0, first, count)).squeeze(1);
  });
}

at::Tensor compare(const std::vector<Prediction>& predictions, const Ids& tokens, const Tempering& tempering,
                   int64_t top, int64_t chunk, Control& control) {
  for (const Prediction& prediction : predictions) check_tokens(prediction, tokens, tempering);
  const at::Tensor all_chosen = predictions.at(0).model.device.upload(tokens).unsqueeze(1);
  return in_chunks(tokens.size(), chunk, [&](int64_t first, int64_t count) {
    const at::Tensor chosen = all_chosen.narrow(0, first, count);
    at::Tensor reference;
    std::vector<at::Tensor> columns;
    for (const Prediction& prediction : predictions) {
      const Model& model = prediction.model;
      at::Tensor values = logits_of(prediction, first, count, control);
      const at::Tensor own =
          fitted(model, values.log_softmax(1), tempering.vocabulary, kImpossible).gather(1, chosen);
      values = fitted(model, temper(model, values, tempering).softmax(1), tempering.vocabulary, 0);
      if (!reference.defined()) reference = values;

      const at::Tensor distance =
          (values - reference).abs_().sum(1, true).clamp_max_(2);  // rounding can pass 2
      const auto [top_probabilities, top_ids] = values.topk(top, 1);
      columns.insert(columns.end(),
                     {distance, values.gather(1, chosen), own, top_ids.to(at::kFloat), top_probabilities});
    }
    return at::cat(columns, 1);
  });
}

}  // namespace sumscope
