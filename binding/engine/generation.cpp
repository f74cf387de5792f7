#include "engine/generation.h"

#include <cmath>
#include <numeric>

#include "engine/kv_cache.h"

namespace sumscope {
namespace {

// The decoder, a token at a time, for [documents, beams]. The beams of a document are the queries of one row
// of attention, so they share its source.
class Stepper {
 public:
  // A model without an encoder reads all but the last token of each source here, as a prompt.
  Stepper(const Model& model, std::vector<Ids> sources, const Search& search, const Reading& reading,
          KeptSources& kept, Control& control)
      : model_(model),
        beams_(search.beams),
        cache_(model, prompt_lengths(model, sources), beams_, search.max_length) {
    if (model.shape.encoder) {
      const at::Tensor encoded = encode(model, sources, control);
      kept.keep(reading, encoded, lengths_of(sources));
      for (int64_t layer = 0; layer < model.shape.decoder.layers; layer++) {
        const auto [keys, values] = model.source_memory(layer, encoded);
        memory_.emplace_back(by_head(keys), by_head(values));
      }
      read(lengths_of(sources));
    } else {
      for (Ids& source : sources) source.pop_back();
      cache_.memory().read_prompts(sources, {}, reading.piece, control);
      kept.keep(reading, cache_.memory());
    }
  }

  // The state after each beam's newest token: [documents * beams, width]
  at::Tensor step(const at::Tensor& tokens, const at::Tensor& positions, const at::Tensor& parents,
                  Control& control) {
    cache_.advance(parents);
    const Stack& decoder = model_.shape.decoder;
    const auto attention = [this](int64_t layer) { return cache_.attention(layer); };
    return run(model_, {decoder, model_.embed(decoder, tokens), positions, attention, cross_attention_},
               control);
  }

  // Drops all other documents.
  void keep(const Ids& documents) {
    cache_.keep(model_.device.upload(documents));
    if (memory_.empty()) return;
    Ids starts(lengths_.size()), tokens, lengths;
    std::exclusive_scan(lengths_.begin(), lengths_.end(), starts.begin(), int64_t{0});
    for (const int64_t document : documents) {
      lengths.push_back(lengths_[document]);
      for (int64_t i = 0; i < lengths.back(); i++) tokens.push_back(starts[document] + i);
    }
    const at::Tensor kept = model_.device.upload(tokens);
    for (auto& [keys, values] : memory_) {
      keys = by_head(keys.index_select(0, kept));
      values = by_head(values.index_select(0, kept));
    }
    read(lengths);
  }

 private:
  static Ids prompt_lengths(const Model& model, const std::vector<Ids>& sources) {
    Ids lengths = lengths_of(sources);
    for (int64_t& length : lengths) length = model.shape.encoder ? 0 : length - 1;
    return lengths;
  }

  // Every step reads all of the memory, a head at a time. A CPU is quicker if that is how it lies.
  static at::Tensor by_head(const at::Tensor& x) {
    return x.is_cpu() ? x.transpose(0, 1).contiguous().transpose(0, 1) : x;
  }

  void read(const Ids& lengths) {
    lengths_ = lengths;
    cross_attention_ = cross_attention_to(
        model_, [this](int64_t layer) { return memory_[layer]; }, Ids(lengths.size(), beams_), lengths);
  }

  const Model& model_;
  const int64_t beams_;
  KvCache cache_;
  std::vector<Memory> memory_;  // for each layer
  Ids lengths_;                 // of the sources in it
  CrossAttention cross_attention_;
};

// What a step tells the device. The last two index the flattened logits.
struct StepInput {
  Ids tokens, positions, parents, seen, banned;
};

StepInput input_of(const std::vector<Beams*>& batch, const Search& search, int64_t vocabulary) {
  StepInput input;
  for (const Beams* beams : batch) {
    for (int64_t i = 0; i < search.beams; i++) {
      // A finished document keeps its place until the batch is next cut down. Its results are ignored.
      const bool idle = beams->done() || i >= std::ssize(beams->running());
      const Beams::Beam* beam = idle ? nullptr : &beams->running()[i];
      const int64_t start = input.tokens.size() * vocabulary;
      input.tokens.push_back(beam ? beam->tokens.back() : 0);
      input.positions.push_back(beam ? beam->tokens.size() - 1 : 0);
      input.parents.push_back(beam ? beam->parent : 0);
      if (!beam) continue;
      for (const int64_t token : beams->banned(*beam)) input.banned.push_back(start + token);
      if (search.repetition_penalty == 1) continue;
      for (const int64_t token : beam->tokens) input.seen.push_back(start + token);
    }
  }
  return input;
}

// Each beam's best continuations under the search's rules: [beams, 2 * candidates], their scores and then
// their ids.
at::Tensor best_continuations(const at::Tensor& logits, const at::Tensor& seen, const at::Tensor& banned,
                              const Search& search, int64_t candidates) {
  // A single beam is a greedy search, which penalises the raw logits.
  const at::Tensor scores = search.beams == 1 ? logits : logits.log_softmax(1), flat = scores.view(-1);
  if (seen.numel() > 0) {
    const at::Tensor plain = flat.index_select(0, seen);
    const double penalty = search.repetition_penalty;
    flat.index_copy_(0, seen, at::where(plain < 0, plain * penalty, plain / penalty));
  }
  if (banned.numel() > 0) flat.index_fill_(0, banned, -INFINITY);
  const auto [best, tokens] = scores.topk(candidates, 1);
  return at::cat({best, tokens.to(at::kFloat)}, 1);
}

void check_search(const Model& model, const std::vector<Ids>& sources, const Search& search) {
  TORCH_CHECK(!sources.empty() && search.beams > 0 && search.max_length > 2 && !search.ends.empty(),
              "a search needs a source, a beam, an end token, and a length from 3 up");
  model.check_ids(search.ends);
  model.check_ids(search.given);
  model.check_ids({search.start, search.forced_first.value_or(0), search.forced_last.value_or(0)});
  const bool apart = model.shape.encoder.has_value();
  for (const Ids& source : sources) {
    TORCH_CHECK(apart || source.size() > 1, "a prompt needs two tokens");
    check_row(model, {source, Ids(search.max_length - (apart ? 0 : 2)), {0}, {0}});
  }
}

}  // namespace

Generated generate(const Model& model, const std::vector<Ids>& sources, const Search& search,
                   const Reading& reading, KeptSources& kept, Control& control) {
  check_search(model, sources, search);
  // A step is many small operators, and autograd's bookkeeping would be much of their time.
  const at::AutoDispatchBelowADInplaceOrView no_autograd;
  const int64_t vocabulary = model.shape.outputs;
  const int64_t candidates = std::min(search.candidates(), vocabulary);
  std::vector<Beams> documents;
  for (const Ids& source : sources)
    documents.emplace_back(search, model.shape.encoder ? Ids{search.start} : source);
  std::vector<Beams*> batch;
  for (Beams& beams : documents) batch.push_back(&beams);

  std::vector<at::Tensor> states;  // of every step
  int64_t first_state = 0;
  auto stepper = std::make_unique<Stepper>(model, sources, search, reading, kept, control);
  const HalfCopies::Use half_copies(model.half_copies);
  for (int64_t length = 1;; length++) {
    const StepInput input = input_of(batch, search, vocabulary);
    const auto [tokens, positions, parents, seen, banned] =
        model.device.upload_together(input.tokens, input.positions, input.parents, input.seen, input.banned);
    states.push_back(stepper->step(tokens, positions, parents, control));

    const std::optional<int64_t> forced = search.forced(length);
    Download best;
    if (!forced)
      best = model.device.download(
          best_continuations(model.logits(states.back()), seen, banned, search, candidates));
    const std::span<const float> found = forced ? std::span<const float>() : best.wait();

    Ids unfinished;
    for (int64_t document = 0; document < std::ssize(batch); document++, first_state += search.beams) {
      Beams& beams = *batch[document];
      if (beams.done()) continue;
      std::vector<Beams::Candidate> offered;
      for (int64_t beam = 0; beam < std::ssize(beams.running()); beam++) {
        if (forced) offered.push_back({beam, *forced, 0});
        for (int64_t rank = 0; rank < candidates && !forced; rank++) {
          const int64_t at = 2 * candidates * (document * search.beams + beam) + rank;
          offered.push_back({beam, static_cast<int64_t>(found[at + candidates]), found[at]});
        }
      }
      beams.advance(std::move(offered), first_state);
      if (!beams.done()) unfinished.push_back(document);
    }
    if (unfinished.empty()) break;

    // Cutting the batch down moves all its keys and values, so it waits until a quarter has finished.
    if (4 * unfinished.size() > 3 * batch.size()) continue;
    stepper->keep(unfinished);
    std::erase_if(batch, [](const Beams* beams) { return beams->done(); });
  }
  stepper.reset();

  Generated generated;
  Ids chosen;
  for (const Beams& beams : documents) {
    const Beams::Beam& best = beams.best();
    generated.tokens.emplace_back(best.tokens.end() - best.states.size(), best.tokens.end());
    chosen.insert(chosen.end(), best.states.begin(), best.states.end());
  }
  generated.states = at::cat(states).index_select(0, model.device.upload(chosen));
  return generated;
}

}  // namespace sumscope
