#include "engine/generation.h"

#include <cmath>
#include <numeric>

#include "engine/scoring.h"

namespace sumscope {
namespace {

// The decoder, a token at a time, for [documents, beams]. The beams of a document are the queries of one
// attention row, so they share its source. They share one growing cache too, in which each sees only its
// ancestors' slots: reordering the beams reorders that small mask, and moves no keys or values.
class Stepper {
 public:
  Stepper(const Model& model, const Sources& sources, int64_t documents, const Search& search)
      : model_(model), beams_(search.beams), source_mask_(sources.mask) {
    const Shape& shape = model.shape;
    const int64_t slots = search.max_length * beams_, heads = shape.decoder_heads;
    const auto cache = [&] {
      return at::empty({documents, heads, slots, shape.width / heads}, model.device.floats());
    };
    for (int64_t layer = 0; layer < shape.decoder_layers; layer++) {
      const auto [keys, values] = sources.memory(layer);
      layers_.push_back({keys.contiguous(), values.contiguous(), cache(), cache()});
    }
    if (source_mask_) source_mask_ = source_mask_->clone();
    visible_ = at::empty({documents, 1, beams_, 0}, model.device.floats());
    itself_ = at::eye(beams_, model.device.floats()).log();
  }

  // Logits [documents * beams, vocabulary] after each beam's newest token.
  at::Tensor step(const Ids& tokens, const Ids& parents, Control& control) {
    const int64_t documents = visible_.size(0), used = visible_.size(3);
    const at::Tensor inherited = model_.device.upload(parents).view({documents, 1, beams_, 1});
    visible_ = at::cat(
        {visible_.gather(2, inherited.expand({-1, -1, -1, used})), itself_.expand({documents, 1, -1, -1})},
        3);

    const Layout layout{documents};
    const at::Tensor ids = model_.device.upload(tokens);
    at::Tensor x = model_.begin("decoder", model_.embed(ids), at::full_like(ids, used / beams_));
    for (int64_t index = 0; index < std::ssize(layers_); index++) {
      const auto& [source_keys, source_values, keys, values] = layers_[index];
      const Memory cache{keys.narrow(2, 0, used + beams_), values.narrow(2, 0, used + beams_)};
      x = model_.read_cached_prefix(index, x, layout, cache, visible_);
      x = model_.read_source(index, x, layout, {source_keys, source_values}, source_mask_);
      control.advance(x.size(0) * model_.shape.decoder_flop());
    }
    return model_.logits(x);
  }

  // Drops a document. The last one takes its place.
  void drop(int64_t document) {
    const auto shrink = [document](at::Tensor& tensor) {
      const int64_t last = tensor.size(0) - 1;
      if (document != last) tensor[document].copy_(tensor[last]);
      tensor = tensor.narrow(0, 0, last);
    };
    for (auto& layer : layers_) std::for_each(layer.begin(), layer.end(), shrink);
    if (source_mask_) shrink(*source_mask_);
    shrink(visible_);
  }

 private:
  const Model& model_;
  const int64_t beams_;
  std::vector<std::array<at::Tensor, 4>> layers_;  // the source's keys and values, then the summary's
  Mask source_mask_;
  at::Tensor visible_, itself_;
};

// The score of every continuation of every beam, under the search's rules: [documents * beams, vocabulary]
at::Tensor continuations(const at::Tensor& logits, const std::vector<Beams*>& documents, const Search& search,
                         const Device& device) {
  Ids history, banned;
  std::vector<float> totals;
  for (const Beams* beams : documents) {
    for (const Beams::Beam& beam : beams->running()) {
      for (const int64_t token : beams->banned(beam))
        banned.push_back(totals.size() * logits.size(1) + token);
      history.insert(history.end(), beam.tokens.begin(), beam.tokens.end());
      totals.push_back(beam.score);
    }
  }

  // A single beam is a greedy search, which penalises the raw logits.
  at::Tensor scores = search.beams == 1 ? logits : logits.log_softmax(1);
  if (search.repetition_penalty != 1) {
    const at::Tensor seen = device.upload(history).view({logits.size(0), -1});
    const at::Tensor plain = scores.gather(1, seen);
    const double penalty = search.repetition_penalty;
    scores.scatter_(1, seen, at::where(plain < 0, plain * penalty, plain / penalty));
  }
  scores.view(-1).index_fill_(0, device.upload(banned), -INFINITY);
  if (const auto forced = search.forced(history.size() / totals.size())) {
    scores.fill_(-INFINITY).select(1, *forced).zero_();
  }
  return search.beams == 1 ? scores : scores.add_(device.upload(at::tensor(totals)).unsqueeze(1));
}

std::vector<Beams> run_search(const Model& model, const Sources& sources, int64_t count, const Search& search,
                              Control& control) {
  Stepper stepper(model, sources, count, search);
  std::vector<Beams> documents(count, Beams(search));
  std::vector<Beams*> active;
  for (Beams& beams : documents) active.push_back(&beams);

  while (!active.empty()) {
    Ids tokens, parents;
    for (const Beams* beams : active) {
      for (const Beams::Beam& beam : beams->running()) {
        tokens.push_back(beam.tokens.back());
        parents.push_back(beam.parent);
      }
    }
    // Twice as many as there are beams, since each beam's best may be to end.
    const size_t kept = 2 * search.beams;
    const at::Tensor all =
        continuations(stepper.step(tokens, parents, control), active, search, model.device);
    auto [scores, choices] = all.view({std::ssize(active), -1}).topk(kept, 1);
    scores = scores.cpu(), choices = choices.cpu();

    for (int64_t i = std::ssize(active) - 1; i >= 0; i--) {
      active[i]->advance({scores.data_ptr<float>() + i * kept, kept},
                         {choices.data_ptr<int64_t>() + i * kept, kept}, all.size(1));
      if (!active[i]->done()) continue;
      stepper.drop(i);
      active[i] = active.back();
      active.pop_back();
    }
  }
  return documents;
}

}  // namespace

Generated generate(const Model& model, const std::vector<Ids>& sources, const Search& search,
                   const Ids& opening, Control& control) {
  TORCH_CHECK(search.beams > 0 && search.max_length > 2 && search.max_length <= model.shape.positions &&
                  !opening.empty(),
              "a search needs a beam, an opening, and a length from 3 to ", model.shape.positions);
  model.check_ids(
      {search.start, search.end, search.forced_first.value_or(0), search.forced_last.value_or(0)});
  const Sources encoded = encode_sources(model, sources, control);

  Generated generated;
  std::vector<Row> rows;
  for (const Beams& beams : run_search(model, encoded, sources.size(), search, control)) {
    const Ids& best = beams.best();
    const auto first = best.begin() + (search.forced_first ? 2 : 1);
    const Ids summary(first, std::max(first, best.end() - (best.back() == search.end)));
    generated.summaries.push_back(summary);

    Row row{{}, opening, Ids(summary.size()), {}};
    row.prefix.insert(row.prefix.end(), summary.begin(), summary.end() - !summary.empty());
    std::iota(row.positions.begin(), row.positions.end(), opening.size() - 1);
    rows.push_back(row);
  }
  generated.states = states(model, rows, encoded, control);
  return generated;
}

}  // namespace sumscope
