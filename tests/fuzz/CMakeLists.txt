# The fuzz targets. Every build replays their seeds and past findings; `./dev fuzz` searches.
option(MOEFLOW_FUZZ "Build the fuzzer; needs clang, and -fsanitize=fuzzer-no-link in CMAKE_C_FLAGS" OFF)

find_package(ZLIB REQUIRED)
add_library(fuzz-targets OBJECT session.c targets.c)
target_link_libraries(fuzz-targets PUBLIC moeflow_core moeflow_sdk_trace ZLIB::ZLIB)
target_compile_definitions(fuzz-targets PRIVATE FUZZ_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")

# The host finds its plugins from a program that is one folder deep.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fuzz")
add_executable(fuzz-replay replay.c)
target_link_libraries(fuzz-replay PRIVATE fuzz-targets)

if(MOEFLOW_FUZZ)
  add_executable(fuzz-search search.c)
  target_link_libraries(fuzz-search PRIVATE fuzz-targets)
  target_link_options(fuzz-search PRIVATE -fsanitize=fuzzer LINKER:--wrap=_exit)
  # The plugins report their coverage to it.
  set_target_properties(fuzz-search PROPERTIES ENABLE_EXPORTS ON)
endif()
