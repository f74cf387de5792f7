#include "engine/attention.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sumscope {
namespace {

using Kernel = Device::PackedKernel;

// Where each row starts, and where the last one ends.
Ids offsets_of(const Ids& lengths) {
  Ids offsets(lengths.size() + 1, 0);
  std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
  return offsets;
}

// Rows that plain attention takes in one call, as a rectangle.
struct Block {
  int64_t rows, queries, keys;
  int64_t first_query = 0, first_key = 0;       // where rows of one shape begin
  at::Tensor query_cells = {}, key_cells = {};  // for rows of several shapes: each cell's token
  at::Tensor padding = {};                      // [rows, 1, 1, keys]: 0 or -inf, if any row has fewer keys
  std::map<std::optional<int64_t>, at::Tensor> masks = {};  // by window
};

class PackedRows {
 public:
  PackedRows(const Device& device, Ids queries, Ids keys, bool causal)
      : device_(device), queries_(std::move(queries)), keys_(std::move(keys)), causal_(causal) {}

  at::Tensor attend(AttentionInput input) {
    if (input.window >= std::ranges::max(keys_)) input.window.reset();
    const auto& [q, k, v, scale, bias, window] = input;
    const auto kernel = device_.packed_kernels.find(q.size(2));
    // A launch's grid holds only so many rows. Gradients need rows of one shape only.
    const bool fits = kernel != device_.packed_kernels.end() && queries_.size() < 65536;
    const bool recorded = q.requires_grad() || k.requires_grad() || v.requires_grad();
    return !fits || bias || window || recorded ? plain(input) : packed(kernel->second, q, k, v, scale);
  }

  at::Tensor packed(Kernel kernel, const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                    double scale) {
    if (!query_offsets_.defined()) {
      const auto [queries, keys] = device_.upload_together(offsets_of(queries_), offsets_of(keys_));
      query_offsets_ = queries.to(at::kInt), key_offsets_ = keys.to(at::kInt);
    }
    const int64_t most_queries = std::ranges::max(queries_), most_keys = std::ranges::max(keys_);
    if (kernel == Kernel::kFlash) {
      return std::get<0>(
          at::_flash_attention_forward(q, k, v, query_offsets_, key_offsets_, most_queries, most_keys,
                                       /*dropout_p=*/0, causal_, /*return_debug_mask=*/false, scale));
    }
    constexpr int64_t kNoMask = 0, kCausalFromLastKey = 2;
    const auto batch = [&](const at::Tensor& x) { return repeat_heads(x, q.size(1)).unsqueeze(0); };
    return std::get<0>(at::_efficient_attention_forward(
        batch(q), batch(k), batch(v), /*bias=*/{}, query_offsets_, key_offsets_, most_queries, most_keys,
        /*dropout_p=*/0, causal_ ? kCausalFromLastKey : kNoMask, /*compute_log_sumexp=*/false, scale))[0];
  }

  at::Tensor plain(const AttentionInput& input) {
    if (blocks_.empty()) {
      split_by_shape();
      if (blocks_.size() > 1 && !device_.is_cpu())
        pad_by_length();  // there a call costs more than padding does
    }
    std::vector<at::Tensor> found;
    for (Block& block : blocks_) {
      // Where heads share the keys of a single row, each group of heads counts as a row, and its keys are
      // repeated in a view. A copy would take more memory the longer the row is.
      const bool by_group = block.rows == 1 && input.k.size(1) < input.q.size(1);
      const auto rectangle = [&](const at::Tensor& x, const at::Tensor& cells, int64_t first,
                                 int64_t length) {
        const int64_t heads = input.q.size(1), groups = input.k.size(1);
        const at::Tensor own =
            cells.defined() ? x.index_select(0, cells) : x.narrow(0, first, block.rows * length);
        if (by_group)
          return own.transpose(0, 1).unflatten(0, {groups, -1}).expand({-1, heads / groups, -1, -1});
        return repeat_heads(own, heads).unflatten(0, {block.rows, length}).transpose(1, 2);
      };
      const at::Tensor q = rectangle(input.q, block.query_cells, block.first_query, block.queries);
      const at::Tensor k = rectangle(input.k, block.key_cells, block.first_key, block.keys);
      const at::Tensor v = rectangle(input.v, block.key_cells, block.first_key, block.keys);
      const at::Tensor own = attend_block(block, q, k, v, input);
      found.push_back(by_group ? own.permute({2, 0, 1, 3}).flatten(1, 2) : own.transpose(1, 2).flatten(0, 1));
    }
    const at::Tensor cells = found.size() == 1 ? found[0] : at::cat(found);
    return cell_of_query_.defined() ? cells.index_select(0, cell_of_query_) : cells;
  }

 private:
  at::Tensor attend_block(Block& block, const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                          const AttentionInput& input) const {
    const auto padding = block.padding.defined() ? std::optional(block.padding) : std::nullopt;
    const bool plainly_causal = block.queries == block.keys && !padding && !input.window;
    if (!input.bias && (!causal_ || plainly_causal))
      return attend_dense(q, k, v, padding, causal_, input.scale);

    at::Tensor& mask = block.masks[input.window];
    if (!mask.defined()) mask = mask_of_reversed_queries(block, input);
    return attend_dense(q.flip(2), k, v, mask, false, input.scale).flip(2);
  }

  // With the queries reversed, a score's distance depends on the sum of its two indices. So the mask is a
  // sliding view of one line, and on a CPU takes no more memory than the row is long.
  at::Tensor mask_of_reversed_queries(const Block& block, const AttentionInput& input) const {
    const at::Tensor distances = at::arange(1 - block.keys, block.queries, device_.floats().dtype(at::kLong));
    at::Tensor line =
        input.bias ? bias_at(*input.bias, distances) : at::zeros({1, distances.size(0)}, device_.floats());
    if (causal_) line = line.masked_fill(is_hidden(distances, input.window), -INFINITY);
    const at::Tensor by_distance = line.unfold(1, block.keys, 1).unsqueeze(0);
    if (!block.padding.defined()) return aligned_mask(by_distance);
    return aligned_mask(by_distance.expand({block.rows, -1, -1, -1})).add_(block.padding);
  }

  // Neighbours of one shape are a rectangle as they lie.
  void split_by_shape() {
    const Ids query_at = offsets_of(queries_), key_at = offsets_of(keys_);
    for (size_t row = 0; row < queries_.size(); row++) {
      if (row > 0 && queries_[row] == queries_[row - 1] && keys_[row] == keys_[row - 1]) {
        blocks_.back().rows++;
      } else {
        blocks_.push_back({1, queries_[row], keys_[row], query_at[row], key_at[row]});
      }
    }
  }

  // A few rectangles, in which no row grows by much more than a quarter; sizes.ts counts on that. A row is
  // padded on the left with its own first token, so that not even an overflow reaches another row.
  void pad_by_length() {
    const Ids query_at = offsets_of(queries_), key_at = offsets_of(keys_);
    Ids order(keys_.size()), cell_of_query(query_at.back());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int64_t row) { return keys_[row]; });

    blocks_.clear();
    int64_t cell = 0;
    for (auto first = order.begin(), end = first; first != order.end(); first = end) {
      Block& block = blocks_.emplace_back(Block{0, 0, keys_[*first]});
      for (; end != order.end() && block.keys <= keys_[*end] + keys_[*end] / 4 + 32; end++) {
        block.rows++;
        block.queries = std::max(block.queries, queries_[*end]);
      }
      Ids query_cells, key_cells, is_padding;
      for (const int64_t row : std::span(first, end)) {
        for (int64_t i = queries_[row] - block.queries; i < queries_[row]; i++, cell++) {
          query_cells.push_back(query_at[row] + std::max<int64_t>(i, 0));
          if (i >= 0) cell_of_query[query_at[row] + i] = cell;
        }
        for (int64_t i = keys_[row] - block.keys; i < keys_[row]; i++) {
          key_cells.push_back(key_at[row] + std::max<int64_t>(i, 0));
          is_padding.push_back(i < 0);
        }
      }
      const auto [queries, keys, padded] = device_.upload_together(query_cells, key_cells, is_padding);
      block.query_cells = queries, block.key_cells = keys;
      if (keys_[*std::prev(end)] == block.keys) continue;  // any mask would rule out the quickest kernel
      const at::Tensor hidden = padded.view({block.rows, 1, 1, block.keys}) > 0;
      block.padding =
          aligned_mask(at::zeros(hidden.sizes(), device_.floats())).masked_fill_(hidden, -INFINITY);
    }
    cell_of_query_ = device_.upload(cell_of_query);
  }

  const Device& device_;
  const Ids queries_, keys_;
  const bool causal_;
  // These are made at first use, and serve every layer.
  at::Tensor query_offsets_, key_offsets_;
  std::vector<Block> blocks_;
  at::Tensor cell_of_query_;
};

}  // namespace

Attention packed_attention(const Device& device, Ids queries, Ids keys, bool causal) {
  return std::bind_front(&PackedRows::attend,
                         std::make_shared<PackedRows>(device, std::move(queries), std::move(keys), causal));
}

at::Tensor attend_dense(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                        const std::optional<at::Tensor>& mask, bool causal, double scale) {
  return at::scaled_dot_product_attention(q, k, v, mask, /*dropout_p=*/0, causal, scale);
}

at::Tensor aligned_mask(const at::Tensor& mask) {
  if (mask.is_cpu()) return mask;
  Ids sizes = mask.sizes().vec();
  sizes.back() = aligned(sizes.back());
  return at::empty(sizes, mask.options()).narrow(-1, 0, mask.size(-1)).copy_(mask);
}

at::Tensor bias_at(const at::Tensor& bias, const at::Tensor& distances) {
  const int64_t reach = bias.size(1) / 2;
  return bias.index_select(1, distances.clamp(-reach, reach) + reach);
}

at::Tensor is_hidden(const at::Tensor& distances, std::optional<int64_t> window) {
  return window ? (distances > 0) | (distances <= -*window) : distances > 0;
}

at::Tensor repeat_heads(const at::Tensor& x, int64_t heads) {
  return x.size(1) == heads ? x : x.repeat_interleave(heads / x.size(1), 1);
}

at::Tensor attention_weights(const AttentionInput& input, const at::Tensor& positions) {
  const at::Tensor keys = repeat_heads(input.k, input.q.size(1)).to(at::kFloat).permute({1, 2, 0});
  at::Tensor scores = input.q.to(at::kFloat).transpose(0, 1).bmm(keys).mul_(input.scale);
  if (positions.defined()) {
    const at::Tensor distances = at::arange(keys.size(2), positions.options()) - positions.unsqueeze(1);
    scores.masked_fill_(is_hidden(distances, input.window), -INFINITY);
  }
  return scores.softmax(2).mean(0);
}

void adopt_packed_kernel(Device& device, Kernel kernel, int64_t head_width) {
  // As a pass has them: rows of several shapes, fewer queries than keys, grouped heads, and views of one
  // product.
  const Ids queries{5, 1, 70, 3}, keys{5, 9, 140, 67};
  const at::Tensor product =
      at::arange(221 * 8 * head_width, device.floats().dtype(at::kFloat)).square().fmod(997).sin();
  const at::Tensor heads = product.to(device.floats()).view({221, 8, head_width});
  const at::Tensor q = heads.narrow(0, 0, 79).narrow(1, 0, 4), k = heads.narrow(1, 4, 2),
                   v = heads.narrow(1, 6, 2);
  const double scale = 2.4 / std::sqrt(head_width);  // so that a few keys stand out, at any width
  for (const bool causal : {false, true}) {
    PackedRows rows(device, queries, keys, causal);
    const at::Tensor gap = rows.packed(kernel, q, k, v, scale) - rows.plain({q, k, v, scale, {}, {}});
    const float error = device.download(gap.abs().max()).wait()[0];
    TORCH_CHECK(error < (q.scalar_type() == at::kBFloat16 ? 0.04 : 0.01), "it is off by ", error);
  }
  device.packed_kernels[head_width] = kernel;
}

}  // namespace sumscope
