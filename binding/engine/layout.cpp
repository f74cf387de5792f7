#include "engine/layout.h"

#include <cmath>

namespace sumscope {

Packed pack(const std::vector<Ids>& rows, const Device& device) {
  const int64_t count = rows.size();
  int64_t longest = 0;
  for (const Ids& row : rows) longest = std::max(longest, std::ssize(row));

  // Padding repeats the first token. It is masked out, and being finite it cannot bring a NaN with it.
  Ids ids, positions, gather, spread(count * longest, 0);
  std::vector<float> mask(count * longest, -INFINITY);
  for (int64_t row = 0; row < count; row++) {
    for (int64_t position = 0; position < std::ssize(rows[row]); position++) {
      const int64_t cell = row * longest + position;
      spread[cell] = ids.size();
      mask[cell] = 0;
      gather.push_back(cell);
      ids.push_back(rows[row][position]);
      positions.push_back(position);
    }
  }

  Layout layout{count};
  if (ids.size() < spread.size()) {
    layout.spread = device.upload(spread);
    layout.gather = device.upload(gather);
    layout.mask = device.upload(at::tensor(mask)).to(device.floats()).view({count, 1, 1, longest});
  }
  return {device.upload(ids), device.upload(positions), layout};
}

}  // namespace sumscope
