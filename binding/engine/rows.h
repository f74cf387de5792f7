#pragma once

#include "engine/model.h"

namespace sumscope {

// For this source and this prefix, how likely is tokens[i] after positions[i] of the prefix? Each i is a
// "query". A model without an encoder reads the prefix after the source, so there position -1 is the source's
// last token.
struct Row {
  Ids source, prefix, positions, tokens;
};

// Makes one row of another: [from, to) of the source gives way to `token`, and only `query` is asked.
struct Edit {
  int64_t from, to;
  std::optional<int64_t> token, query;
};

// A row, or if there are edits, a row for each.
struct EditedRow {
  Row row;
  std::vector<Edit> edits;
};

std::vector<Row> apply_edits(const std::vector<EditedRow>& rows);

// Throws unless the model can read the row, and every position lies in it.
void check_row(const Model& model, const Row& row);

// One field of every row, and its lengths.
std::vector<Ids> column(const std::vector<Row>& rows, Ids Row::* field);
Ids lengths_of(const std::vector<Ids>& lists);
Ids concatenated(const std::vector<Ids>& lists);

// For packed rows of these lengths, the token in each cell of a rectangle that is `width` wide. A short row
// repeats its own last token, so that not even an overflow reaches another document.
Ids padded_cells(const Ids& lengths, int64_t width);

}  // namespace sumscope
