// From states to probabilities. Logits are 50 times the size of a state, so they are made `chunk` states at a
// time.
#pragma once

#include "engine/control.h"
#include "engine/model.h"

namespace sumscope {

// How logits become a distribution: they are cut to `vocabulary` entries, and divided by the temperature.
struct Tempering {
  double temperature;
  int64_t vocabulary;
};

// What a model predicts in the place of each of some tokens.
struct Prediction {
  const Model& model;
  at::Tensor states;  // [tokens, width]
};

// The log-probability of each token: [tokens]
at::Tensor score(const Prediction& prediction, const Ids& tokens, const Tempering& tempering, int64_t chunk,
                 Control& control);

// [tokens, predictions, 3 + 2 * top]: the L1 distance from the first prediction, the token's tempered
// probability, its own log-probability, then the top tokens' ids and their probabilities. A model gives no
// probability to tokens that it lacks.
at::Tensor compare(const std::vector<Prediction>& predictions, const Ids& tokens, const Tempering& tempering,
                   int64_t top, int64_t chunk, Control& control);

}  // namespace sumscope
