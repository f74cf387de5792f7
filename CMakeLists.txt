# Built by `sumscope setup` through cmake-js, which sets the CMAKE_JS_* variables.
cmake_minimum_required(VERSION 3.18)
project(sumscope LANGUAGES CXX)

set(LIBTORCH "" CACHE PATH "The folder that holds libtorch's include/ and lib/")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
string(APPEND CMAKE_CXX_FLAGS " $ENV{CXXFLAGS}") # cmake-js has replaced them with its own

# The TorchScript sources are compiled into the addon as strings, by their files' names.
file(GLOB_RECURSE SCRIPTS CONFIGURE_DEPENDS binding/*.jit)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SCRIPTS})
foreach(script IN LISTS SCRIPTS)
  get_filename_component(name ${script} NAME_WE)
  file(READ ${script} text)
  string(APPEND ENTRIES "{\"${name}\", R\"jit(${text})jit\"},\n")
endforeach()
file(CONFIGURE OUTPUT scripts.cpp @ONLY CONTENT
  "#include \"engine/scripts.h\"\nconst std::map<std::string, std::string> sumscope::kScripts = {@ENTRIES@};\n")
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/scripts.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS binding/*.cpp)
add_library(sumscope SHARED ${SOURCES} ${CMAKE_CURRENT_BINARY_DIR}/scripts.cpp)
set_target_properties(sumscope PROPERTIES PREFIX "" SUFFIX ".node")
# Most of the build is reading libtorch's headers, so read them twice, not once for each file.
set_target_properties(sumscope PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)
target_compile_definitions(sumscope PRIVATE
  NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS NODE_ADDON_API_CPP_EXCEPTIONS_ALL NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_compile_options(sumscope PRIVATE -Wall -Wextra -ffp-contract=fast)
target_include_directories(sumscope PRIVATE binding)
target_include_directories(sumscope SYSTEM PRIVATE
  ${CMAKE_JS_INC} ${LIBTORCH}/include ${LIBTORCH}/include/torch/csrc/api/include)

# Linked by hand, since find_package(Torch) wants a CUDA toolkit. The CUDA half is loaded at run time.
find_library(TORCH_CPU torch_cpu PATHS ${LIBTORCH}/lib NO_DEFAULT_PATH REQUIRED)
find_library(C10 c10 PATHS ${LIBTORCH}/lib NO_DEFAULT_PATH REQUIRED)
target_link_libraries(sumscope PRIVATE ${TORCH_CPU} ${C10} ${CMAKE_DL_LIBS} ${CMAKE_JS_LIB})

# Set-up puts a link to libtorch's lib/ beside the addon, so that one build works wherever libtorch lies.
set_target_properties(sumscope PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/libtorch")

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # at::parallel_for is inlined into its caller. The OpenMP runtime is the one that libtorch brings.
  target_compile_options(sumscope PRIVATE -fopenmp)
elseif(APPLE)
  # Node-API's symbols come from the Node that loads the addon.
  target_link_options(sumscope PRIVATE "SHELL:-undefined dynamic_lookup")
endif()
