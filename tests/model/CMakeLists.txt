# Programs that write modelled traces, for the tests, the benchmarks and the demo.
find_package(ZLIB REQUIRED)

add_library(model-common STATIC common/program.c)
target_include_directories(model-common PUBLIC common)
target_link_libraries(model-common PUBLIC moeflow_sdk)

foreach(model IN ITEMS moe kineto)
  file(GLOB sources CONFIGURE_DEPENDS ${model}/*.c)
  add_executable(model-${model} ${sources})
  target_link_libraries(model-${model} PRIVATE model-common ZLIB::ZLIB)
  set_target_properties(model-${model} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/models")
endforeach()
