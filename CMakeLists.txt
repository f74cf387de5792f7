# Built by `sumscope setup` through cmake-js, which sets the CMAKE_JS_* variables.
cmake_minimum_required(VERSION 3.18)
project(sumscope LANGUAGES CXX)

set(LIBTORCH "" CACHE PATH "The folder that holds libtorch's include/ and lib/")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
string(APPEND CMAKE_CXX_FLAGS " $ENV{CXXFLAGS}") # cmake-js has replaced them with its own

# The model's TorchScript source is compiled into the addon as a string.
file(READ binding/models/bart.jit BART_SOURCE)
file(CONFIGURE OUTPUT generated/bart_source.h CONTENT "constexpr char kBartSource[] = R\"jit(@BART_SOURCE@)jit\";\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS binding/models/bart.jit)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS binding/*.cpp)
add_library(sumscope SHARED ${SOURCES})
set_target_properties(sumscope PROPERTIES PREFIX "" SUFFIX ".node")
# Most of the build is reading libtorch's headers, so read them twice, not once for each file.
set_target_properties(sumscope PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
target_compile_definitions(sumscope PRIVATE
  NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS NODE_ADDON_API_CPP_EXCEPTIONS_ALL NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_compile_options(sumscope PRIVATE -Wall -Wextra -ffp-contract=fast)
target_include_directories(sumscope PRIVATE binding ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(sumscope SYSTEM PRIVATE
  ${CMAKE_JS_INC} ${LIBTORCH}/include ${LIBTORCH}/include/torch/csrc/api/include)

# Linked by hand, since find_package(Torch) wants a CUDA toolkit. The CUDA half is loaded at run time.
find_library(TORCH_CPU torch_cpu PATHS ${LIBTORCH}/lib NO_DEFAULT_PATH REQUIRED)
find_library(C10 c10 PATHS ${LIBTORCH}/lib NO_DEFAULT_PATH REQUIRED)
target_link_libraries(sumscope PRIVATE ${TORCH_CPU} ${C10} ${CMAKE_DL_LIBS} ${CMAKE_JS_LIB})

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # at::parallel_for is inlined into its caller. The OpenMP runtime is the one that libtorch brings.
  target_compile_options(sumscope PRIVATE -fopenmp)
  # libtorch keeps pointers to our allocator and operator, so a worker thread's exit must not unload them.
  target_link_options(sumscope PRIVATE -Wl,-z,nodelete)
endif()
