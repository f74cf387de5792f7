#pragma once

#include <map>
#include <string>

namespace sumscope {

// The text of each .jit file, by its name. CMakeLists.txt writes the definition.
extern const std::map<std::string, std::string> kScripts;

}  // namespace sumscope
