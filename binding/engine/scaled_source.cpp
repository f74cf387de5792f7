#include "engine/scaled_source.h"

#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

#include "engine/rectangle.h"

namespace sumscope {
namespace {

// The score of a hidden key. It is finite, so that a query which sees no key of a block gets no NaN.
constexpr double kHiddenScore = -1e30;

}  // namespace

struct ScaledSource::Block {
  at::Tensor keys, values;  // [documents, key heads, block, head width]
  at::Tensor fractions;     // [documents, 1, points, 1, block]
  at::Tensor scores;        // [documents, heads, points, length, block]
};

// One layer's attention as one step of autograd, which then keeps only the queries and the result.
struct ScaledSource::Step : torch::autograd::Function<Step> {
  using Context = torch::autograd::AutogradContext;
  using Tensors = std::vector<at::Tensor>;

  struct Place : torch::CustomClassHolder {
    Place(const ScaledSource& source, int64_t layer, std::optional<int64_t> window)
        : source(source), layer(layer), window(window) {}
    const ScaledSource& source;
    const int64_t layer;
    const std::optional<int64_t> window;
  };

  static Tensors forward(Context* context, const at::Tensor& queries, const at::Tensor& /*nodes*/,
                         const c10::intrusive_ptr<Place>& place) {
    const auto [values, log_total] = place->source.forward(place->layer, queries, place->window);
    context->saved_data["place"] = c10::IValue::make_capsule(place);
    context->save_for_backward({queries, values, log_total});
    return {values, log_total};
  }

  static Tensors backward(Context* context, const Tensors& gradients) {
    const auto& place = static_cast<const Place&>(*context->saved_data["place"].toCapsule());
    const Tensors saved = context->get_saved_variables();
    const Attended result{saved[1], saved[2]}, gradient{gradients[0].contiguous(), gradients[1]};
    return {place.source.backward(place.layer, saved[0], place.window, result, gradient), {}, {}};
  }
};

ScaledSource::ScaledSource(const DecoderMemory& memory, const SourceLayout& layout, const at::Tensor& nodes,
                           int64_t block, const at::Tensor& evidence)
    : memory_(memory),
      layout_(layout),
      block_(block),
      nodes_(nodes.view({-1, 1, 1}).detach().requires_grad_()),
      evidence_(evidence) {
  TORCH_CHECK(block > 0, "a block needs room for one token");
}

ScaledSource::Attended ScaledSource::attend(int64_t layer, const at::Tensor& queries,
                                            std::optional<int64_t> window) const {
  const auto found = Step::apply(queries, nodes_, c10::make_intrusive<Step::Place>(*this, layer, window));
  return {found[0], found[1]};
}

void ScaledSource::add_evidence(const at::Tensor& states, const at::Tensor& gradient,
                                const at::Tensor& factors) {
  factors_ = factors.unsqueeze(-1);
  torch::autograd::grad({states}, {nodes_}, {gradient}, /*retain_graph=*/false, /*create_graph=*/false,
                        /*allow_unused=*/true);
}

ScaledSource::Block ScaledSource::block_at(int64_t start, int64_t layer, const at::Tensor& queries,
                                           std::optional<int64_t> window) const {
  const int64_t end = std::min(start + block_, layout_.slots);
  const auto [all_keys, all_values] = memory_.layer(layer);
  const at::Tensor keys = all_keys.slice(2, start, end).to(at::kFloat);
  const at::Tensor slots = at::arange(start, end, layout_.lengths.options());
  const at::Tensor in_frame = (slots < layout_.first_scaled) | (slots >= layout_.end_scaled);

  at::Tensor scores = times_memory(queries, keys.mT());
  if (end > layout_.shortest) scores.masked_fill_(slots >= layout_.lengths, kHiddenScore);
  if (window) {
    const at::Tensor positions =
        layout_.lengths - 1 + at::arange(queries.size(3), slots.options()).unsqueeze(1);
    scores.masked_fill_(is_hidden(slots - positions, window), kHiddenScore);
  }
  return {keys, all_values.slice(2, start, end).to(at::kFloat), at::where(in_frame, 1, nodes_), scores};
}

// The sums of the softmax are relative to the largest score so far, and are rescaled when a block has a
// larger.
ScaledSource::Attended ScaledSource::forward(int64_t layer, const at::Tensor& queries,
                                             std::optional<int64_t> window) const {
  at::Tensor largest, total, sum;
  for (int64_t start = 0; start < layout_.slots; start += block_) {
    const Block block = block_at(start, layer, queries, window);
    const at::Tensor in_block = block.scores.amax(-1, true);
    const at::Tensor before = std::exchange(largest, start > 0 ? at::maximum(largest, in_block) : in_block);
    const at::Tensor weights = block.scores.sub_(largest).exp_();
    const at::Tensor own_total = weights.sum(-1, true);
    const at::Tensor own_sum = times_memory(weights.mul_(block.fractions), block.values);
    if (start > 0) {
      const at::Tensor rescale = (before - largest).exp_();
      own_total.addcmul_(total, rescale);
      own_sum.addcmul_(sum, rescale);
    }
    total = own_total;
    sum = own_sum;
  }
  return {sum / total, largest + total.log()};
}

// With w for the weights and g for the gradient by the result, the gradient by a token's fraction is
// w * (g . v). The gradient by its score is that times the fraction, plus w times an offset that all share.
at::Tensor ScaledSource::backward(int64_t layer, const at::Tensor& queries, std::optional<int64_t> window,
                                  const Attended& result, const Attended& gradient) const {
  const at::Tensor offset = gradient.log_total - (gradient.values * result.values).sum(-1, true);
  at::Tensor by_queries;
  for (int64_t start = 0; start < layout_.slots; start += block_) {
    const Block block = block_at(start, layer, queries, window);
    const at::Tensor weights = block.scores.sub_(result.log_total).exp_();
    const at::Tensor by_fractions = times_memory(gradient.values, block.values.mT()).mul_(weights);
    evidence_.slice(2, start, start + block_).add_(by_fractions.sum(1).mul_(factors_).sum(1));

    const at::Tensor by_scores = by_fractions.mul_(block.fractions).addcmul_(weights, offset);
    const at::Tensor own = times_memory(by_scores, block.keys);
    by_queries = start > 0 ? by_queries.add_(own) : own;
  }
  return by_queries;
}

}  // namespace sumscope
