#include "engine/beams.h"

#include <algorithm>
#include <cmath>

namespace sumscope {

std::optional<int64_t> Search::forced(int64_t length) const {
  if (forced_last && length == max_length - 1) return forced_last;
  return length == 1 ? forced_first : std::nullopt;
}

// All beams start alike, so all but one start out of the running.
Beams::Beams(const Search& search) : search_(search), running_(search.beams, {{search.start}, -1e9f, 0}) {
  running_[0].score = 0;
}

std::vector<int64_t> Beams::banned(const Beam& beam) const {
  const std::vector<int64_t>& tokens = beam.tokens;
  std::vector<int64_t> banned;
  if (std::ssize(tokens) < search_.min_length) banned.push_back(search_.end);

  const int64_t context = search_.no_repeat_ngram - 1;
  for (int64_t at = 0; context >= 0 && at + context < std::ssize(tokens); at++) {
    if (std::equal(tokens.end() - context, tokens.end(), tokens.begin() + at)) {
      banned.push_back(tokens[at + context]);
    }
  }
  return banned;
}

void Beams::advance(std::span<const float> scores, std::span<const int64_t> choices, int64_t vocabulary) {
  std::vector<Beam> next;
  for (int64_t rank = 0; rank < std::ssize(choices) && std::ssize(next) < search_.beams; rank++) {
    const int64_t parent = choices[rank] / vocabulary;
    Beam beam{running_[parent].tokens, scores[rank], parent};
    beam.tokens.push_back(choices[rank] % vocabulary);

    const int64_t length = beam.tokens.size();
    if (beam.tokens.back() != search_.end && length < search_.max_length) {
      next.push_back(std::move(beam));
    } else if (rank < search_.beams) {
      beam.score = normalised(beam.score, length);
      const auto worse = [&](const Beam& other) { return other.score < beam.score; };
      finished_.insert(std::find_if(finished_.begin(), finished_.end(), worse), beam);
    }
  }
  if (std::ssize(finished_) > search_.beams) finished_.resize(search_.beams);
  running_ = std::move(next);
}

bool Beams::done() const {
  if (running_.empty()) return true;
  if (std::ssize(finished_) < search_.beams) return false;
  if (search_.stop == Search::Stop::kWhenFull || search_.beams == 1) return true;

  const Beam& leader = running_.front();
  const bool may_gain = search_.stop == Search::Stop::kWhenImpossible && search_.length_penalty > 0;
  const int64_t length = may_gain ? search_.max_length : std::ssize(leader.tokens);
  return normalised(leader.score, length) <= finished_.back().score;
}

float Beams::normalised(float score, int64_t length) const {
  return score / static_cast<float>(std::pow(length - 1, search_.length_penalty));
}

}  // namespace sumscope
