#include "engine/beams.h"

#include <algorithm>
#include <cmath>

namespace sumscope {

std::optional<int64_t> Search::forced(int64_t length) const {
  if (forced_last && length == max_length - 1) return forced_last;
  if (length <= std::ssize(given)) return given[length - 1];
  return length == 1 ? forced_first : std::nullopt;
}

// All beams start alike, so all but one start out of the running.
Beams::Beams(const Search& search, const std::vector<int64_t>& context)
    : search_(search), running_(search.beams, {context, {}, -1e9f, 0}) {
  running_[0].score = 0;
}

std::vector<int64_t> Beams::banned(const Beam& beam) const {
  const std::vector<int64_t>& tokens = beam.tokens;
  std::vector<int64_t> banned;
  if (length(beam) < search_.min_length) banned = search_.ends;

  const int64_t context = search_.no_repeat_ngram - 1;
  for (int64_t at = 0; context >= 0 && at + context < std::ssize(tokens); at++) {
    if (std::equal(tokens.end() - context, tokens.end(), tokens.begin() + at)) {
      banned.push_back(tokens[at + context]);
    }
  }
  return banned;
}

void Beams::advance(std::vector<Candidate> candidates, int64_t first_state) {
  // A model that overflows gives NaN, which has no place in an order.
  const auto total = [&](const Candidate& candidate) {
    const float score = running_[candidate.beam].score + candidate.log_probability;
    return std::isnan(score) ? -INFINITY : score;
  };
  std::ranges::stable_sort(candidates, std::greater(), total);

  std::vector<Beam> next;
  for (int64_t rank = 0; rank < std::ssize(candidates) && std::ssize(next) < search_.beams; rank++) {
    const Candidate& candidate = candidates[rank];
    Beam beam = running_[candidate.beam];
    beam.tokens.push_back(candidate.token);
    beam.states.push_back(first_state + candidate.beam);
    beam.score = total(candidate);
    beam.parent = candidate.beam;

    if (std::ranges::count(search_.ends, candidate.token) == 0 && length(beam) < search_.max_length) {
      next.push_back(std::move(beam));
    } else if (rank < search_.beams) {
      beam.score = normalised(beam.score, length(beam));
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
  return normalised(leader.score, may_gain ? search_.max_length : length(leader)) <= finished_.back().score;
}

float Beams::normalised(float score, int64_t length) const {
  return score / static_cast<float>(std::pow(length - 1 - std::ssize(search_.given), search_.length_penalty));
}

}  // namespace sumscope
