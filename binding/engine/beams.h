// The bookkeeping of one document's beam search, with the rules of transformers 4.57. No tensors.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace sumscope {

struct Search {
  enum class Stop { kWhenFull, kWhenUnlikely, kWhenImpossible };  // early_stopping: true, false, "never"

  int64_t beams, min_length, max_length, no_repeat_ngram;  // lengths count one start token, and the end token
  double length_penalty, repetition_penalty;
  Stop stop;
  int64_t start;  // of an encoder's decoder; any other goes on from its prompt
  std::vector<int64_t> ends;
  std::optional<int64_t> forced_first, forced_last;
  std::vector<int64_t> given;  // written first. As in a prompt, the length penalty does not count them

  // The token that must follow a sequence of this length, if any.
  std::optional<int64_t> forced(int64_t length) const;

  // How many continuations to look at, since each beam's best ones may all be to end.
  int64_t candidates() const { return beams * (1 + ends.size()); }
};

class Beams {
 public:
  struct Beam {
    std::vector<int64_t> tokens;  // the context, then what it has written
    std::vector<int64_t> states;  // for each token written, the number of the state that predicted it
    float score;
    int64_t parent;  // its place among the beams of the step before
  };

  struct Candidate {
    int64_t beam, token;
    float log_probability;
  };

  // The context is what the decoder has read when the search begins.
  Beams(const Search& search, const std::vector<int64_t>& context);

  const std::vector<Beam>& running() const { return running_; }
  std::vector<int64_t> banned(const Beam& beam) const;

  // Takes each running beam's best continuations. The beams' states are numbered from `first_state`.
  void advance(std::vector<Candidate> candidates, int64_t first_state);

  bool done() const;
  const Beam& best() const { return finished_.at(0); }

 private:
  static int64_t length(const Beam& beam) { return 1 + beam.states.size(); }
  float normalised(float score, int64_t length) const;

  Search search_;
  std::vector<Beam> running_, finished_;  // both best first
};

}  // namespace sumscope
