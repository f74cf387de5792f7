#include "engine/rows.h"

namespace sumscope {
namespace {

Row edited(const Row& row, const Edit& edit) {
  TORCH_CHECK(0 <= edit.from && edit.from <= edit.to && edit.to <= std::ssize(row.source),
              "an edit lies outside its source");
  Row result = row;
  const auto at = result.source.erase(result.source.begin() + edit.from, result.source.begin() + edit.to);
  if (edit.token) result.source.insert(at, *edit.token);
  if (edit.query) {
    result.positions = {row.positions.at(*edit.query)};
    result.tokens = {row.tokens.at(*edit.query)};
    result.prefix.resize(std::clamp<int64_t>(result.positions[0] + 1, 0, row.prefix.size()));
  }
  return result;
}

}  // namespace

std::vector<Row> apply_edits(const std::vector<EditedRow>& rows) {
  std::vector<Row> all;
  for (const auto& [row, edits] : rows) {
    if (edits.empty()) all.push_back(row);
    for (const Edit& edit : edits) all.push_back(edited(row, edit));
  }
  return all;
}

void check_row(const Model& model, const Row& row) {
  const int64_t source = row.source.size(), prefix = row.prefix.size();
  const bool apart = model.shape.encoder.has_value();
  const int64_t length = apart ? std::max(source, prefix) : source + prefix;
  TORCH_CHECK(source > 0, "a row needs a source");
  TORCH_CHECK(length <= model.shape.positions, "a row has ", length, " tokens, but the model takes ",
              model.shape.positions);
  TORCH_CHECK(!row.positions.empty() && row.tokens.size() == row.positions.size(),
              "a row needs positions, and one token for each");
  for (const int64_t position : row.positions) {
    TORCH_CHECK(position >= (apart ? 0 : -1) && position < prefix, "position ", position,
                " is outside a prefix of ", prefix);
  }
  for (const Ids* ids : {&row.source, &row.prefix, &row.tokens}) model.check_ids(*ids);
}

std::vector<Ids> column(const std::vector<Row>& rows, Ids Row::* field) {
  std::vector<Ids> values;
  for (const Row& row : rows) values.push_back(row.*field);
  return values;
}

Ids lengths_of(const std::vector<Ids>& lists) {
  Ids lengths;
  for (const Ids& list : lists) lengths.push_back(list.size());
  return lengths;
}

Ids concatenated(const std::vector<Ids>& lists) {
  Ids all;
  for (const Ids& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Ids padded_cells(const Ids& lengths, int64_t width) {
  Ids cells;
  int64_t start = 0;
  for (const int64_t length : lengths) {
    for (int64_t i = 0; i < width; i++) cells.push_back(start + std::min(i, length - 1));
    start += length;
  }
  return cells;
}

}  // namespace sumscope
