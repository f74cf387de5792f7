// The bookkeeping of one document's beam search, with the rules of transformers 4.57. No tensors.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace sumscope {

struct Search {
  enum class Stop { kWhenFull, kWhenUnlikely, kWhenImpossible };  // early_stopping: true, false, "never"

  int64_t beams, min_length, max_length, no_repeat_ngram;  // lengths count the start and end tokens
  double length_penalty, repetition_penalty;
  Stop stop;
  int64_t start, end;
  std::optional<int64_t> forced_first, forced_last;

  // The token that must follow a sequence of this length, if any.
  std::optional<int64_t> forced(int64_t length) const;
};

class Beams {
 public:
  struct Beam {
    std::vector<int64_t> tokens;
    float score;
    int64_t parent;  // its place among the beams of the step before
  };

  explicit Beams(const Search& search);

  const std::vector<Beam>& running() const { return running_; }
  std::vector<int64_t> banned(const Beam& beam) const;

  // Takes the 2 * beams best continuations, best first. A choice is beam * vocabulary + token.
  void advance(std::span<const float> scores, std::span<const int64_t> choices, int64_t vocabulary);

  bool done() const;
  const std::vector<int64_t>& best() const { return finished_.front().tokens; }

 private:
  float normalised(float score, int64_t length) const;

  Search search_;
  std::vector<Beam> running_, finished_;  // both best first
};

}  // namespace sumscope
