// What JavaScript can ask of an engine. src/engine/addon.ts says what each takes and gives.
#pragma once

#include "arguments.h"
#include "jobs.h"

namespace sumscope {

// By name. Each reads its request at once, and leaves the work to the engine's thread.
extern const std::map<std::string, Work (*)(const Argument& request)> kOperations;

}  // namespace sumscope
