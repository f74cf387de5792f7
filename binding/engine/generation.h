#pragma once

#include "engine/beams.h"
#include "engine/kept_sources.h"

namespace sumscope {

struct Generated {
  std::vector<Ids> tokens;  // for each source, all that was written: forced tokens and the end token too
  at::Tensor states;        // [all those tokens, width]: the state that predicted each
};

// Searches for all the sources at once. A step makes one upload, and waits for the device once.
Generated generate(const Model& model, const std::vector<Ids>& sources, const Search& search,
                   const Reading& reading, KeptSources& kept, Control& control);

}  // namespace sumscope
