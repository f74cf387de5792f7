#pragma once

#include "engine/beams.h"
#include "engine/pass.h"

namespace sumscope {

struct Generated {
  std::vector<Ids> summaries;  // without the start token, a forced first token and the closing one
  at::Tensor states;  // [all their tokens, width]: teacher-forced, as `states` in scoring.h gives them
};

// Searches for all the sources at once. `opening` is what the decoder reads before a summary in the pass
// that gives the states. That pass is made here because the sources are already encoded.
Generated generate(const Model& model, const std::vector<Ids>& sources, const Search& search,
                   const Ids& opening, Control& control);

}  // namespace sumscope
