// The questions that one teacher-forced pass answers. A "query" is one position of one row, in their order.
#pragma once

#include "engine/pass.h"

namespace sumscope {

// How logits become the distributions that the ablation compares.
struct Tempering {
  double temperature;
  int64_t vocabulary;  // the entries that all the models share
};

// The log-probability of each query's token: [queries, 2], the model's own and the tempered one.
at::Tensor score(const Model& model, const std::vector<Row>& rows, const Tempering& tempering,
                 Control& control);

// The decoder's last state at each query: [queries, width]. It stands for a distribution, at 2% of the size.
at::Tensor states(const Model& model, const std::vector<Row>& rows, Control& control);
at::Tensor states(const Model& model, const std::vector<Row>& rows, const Sources& sources, Control& control);

// The last layer's attention to the source, averaged over heads: [queries, longest source].
at::Tensor attention(const Model& model, const std::vector<Row>& rows, Control& control);

struct Prediction {
  const Model& model;
  at::Tensor states;  // [tokens * width]
};

struct Comparison {
  at::Tensor distance;                      // [tokens]: L1, from the first prediction
  at::Tensor probability, log_probability;  // [tokens]: tempered, and the model's own
  at::Tensor top_ids, top_probabilities;    // [tokens, top]
};

std::vector<Comparison> compare(const std::vector<Prediction>& predictions, const Ids& tokens,
                                const Tempering& tempering, int64_t top, Control& control);

}  // namespace sumscope
