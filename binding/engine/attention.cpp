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
  int64_t first_query = 0, first_key = 0;                     // where rows of one shape begin
  at::Tensor query_cells = {}, key_cells = {}, padding = {};  // for rows of several shapes: each cell's token
};

class PackedRows {
 public:
  PackedRows(const Device& device, Ids queries, Ids keys, bool causal)
      : device_(device), queries_(std::move(queries)), keys_(std::move(keys)), causal_(causal) {}

  at::Tensor attend(AttentionInput input) {
    if (input.window >= std::ranges::max(keys_)) input.window.reset();
    const auto& [q, k, v, scale, bias, window] = input;
    // The limits are those of both kernels, and of a launch's grid. Gradients need rows of one shape only.
    const bool fits = q.size(2) % 8 == 0 && q.size(2) <= 256 && queries_.size() < 65536;
    const bool recorded = q.requires_grad() || k.requires_grad() || v.requires_grad();
    if (device_.packed_kernel == Kernel::kNone || !fits || bias || window || recorded) return plain(input);
    return packed(device_.packed_kernel, q, k, v, scale);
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
    for (const Block& block : blocks_) {
      const auto rectangle = [&](const at::Tensor& x, const at::Tensor& cells, int64_t first,
                                 int64_t length) {
        const at::Tensor own =
            cells.defined() ? x.index_select(0, cells) : x.narrow(0, first, block.rows * length);
        return repeat_heads(own, input.q.size(1)).unflatten(0, {block.rows, length}).transpose(1, 2);
      };
      const at::Tensor q = rectangle(input.q, block.query_cells, block.first_query, block.queries);
      const at::Tensor k = rectangle(input.k, block.key_cells, block.first_key, block.keys);
      const at::Tensor v = rectangle(input.v, block.key_cells, block.first_key, block.keys);
      found.push_back(attend_block(block, q, k, v, input).transpose(1, 2).flatten(0, 1));
    }
    const at::Tensor cells = found.size() == 1 ? found[0] : at::cat(found);
    return cell_of_query_.defined() ? cells.index_select(0, cell_of_query_) : cells;
  }

 private:
  at::Tensor attend_block(const Block& block, const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                          const AttentionInput& input) const {
    const Bias& bias = input.bias;
    std::optional<at::Tensor> mask;
    if (block.padding.defined()) mask = block.padding;
    const bool plainly_causal = block.queries == block.keys && !mask && !input.window;
    if (!bias && (!causal_ || plainly_causal)) return attend_dense(q, k, v, mask, causal_, input.scale);

    // With the queries reversed, a score's distance depends on the sum of its two indices. So the mask is a
    // sliding view of one line, and takes no more memory than the row is long.
    const at::Tensor distances = at::arange(1 - block.keys, block.queries, q.options().dtype(at::kLong));
    at::Tensor line = bias ? bias_at(*bias, distances) : at::zeros({1, distances.size(0)}, q.options());
    if (causal_) line = line.masked_fill(is_hidden(distances, input.window), -INFINITY);
    const at::Tensor by_distance = line.unfold(1, block.keys, 1).unsqueeze(0);
    return attend_dense(q.flip(2), k, v, mask ? by_distance + *mask : by_distance, false, input.scale)
        .flip(2);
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

  // A few rectangles, each of rows within about twice one another's length. A row is padded on the left with
  // its own first token, so that not even an overflow reaches another row.
  void pad_by_length() {
    const Ids query_at = offsets_of(queries_), key_at = offsets_of(keys_);
    Ids order(keys_.size()), cell_of_query(query_at.back());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int64_t row) { return keys_[row]; });

    blocks_.clear();
    int64_t cell = 0;
    for (auto first = order.begin(), end = first; first != order.end(); first = end) {
      Block& block = blocks_.emplace_back(Block{0, 0, keys_[*first]});
      for (; end != order.end() && block.keys <= 2 * keys_[*end] + 64; end++) {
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
      block.padding = at::zeros({block.rows, 1, 1, block.keys}, device_.floats());
      block.padding.view(-1).masked_fill_(padded > 0, -INFINITY);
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

void check_kernel(const Device& device, Kernel kernel) {
  // As a pass has them: rows of several shapes, fewer queries than keys, grouped heads, and views of one
  // product.
  const Ids queries{5, 1, 70, 3}, keys{5, 9, 140, 67};
  const at::Tensor product =
      at::arange(221 * 8 * 64, device.floats().dtype(at::kFloat)).square().fmod(997).sin();
  const at::Tensor heads = product.to(device.floats()).view({221, 8, 64});
  const at::Tensor q = heads.narrow(0, 0, 79).narrow(1, 0, 4), k = heads.narrow(1, 4, 2),
                   v = heads.narrow(1, 6, 2);
  for (const bool causal : {false, true}) {
    PackedRows rows(device, queries, keys, causal);
    const at::Tensor gap = rows.packed(kernel, q, k, v, 0.3) - rows.plain({q, k, v, 0.3, {}, {}});
    const float error = device.download(gap.abs().max()).wait()[0];
    TORCH_CHECK(error < (q.scalar_type() == at::kBFloat16 ? 0.04 : 0.01), "it is off by ", error);
  }
}

}  // namespace

Attention packed_attention(const Device& device, Ids queries, Ids keys, bool causal) {
  return std::bind_front(&PackedRows::attend,
                         std::make_shared<PackedRows>(device, std::move(queries), std::move(keys), causal));
}

at::Tensor attend_dense(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                        const std::optional<at::Tensor>& mask, bool causal, double scale) {
  return at::scaled_dot_product_attention(q, k, v, mask, /*dropout_p=*/0, causal, scale);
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

void choose_packed_kernel(Device& device) {
  if (device.floats().dtype() != at::kFloat) {
    try {
      check_kernel(device, Kernel::kFlash);
      device.packed_kernel = Kernel::kFlash;
      return;
    } catch (const c10::Error&) {
      // Cards before Ampere have only the other one.
    }
  }
  check_kernel(device, Kernel::kEfficient);
  device.packed_kernel = Kernel::kEfficient;
}

}  // namespace sumscope
