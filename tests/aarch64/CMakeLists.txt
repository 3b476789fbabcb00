# What a cross build compiles and tests: the host, the scanner, the interval code and the main job.
if(NOT CMAKE_CROSSCOMPILING)
  return()
endif()
add_custom_target(emulated)
add_dependencies(emulated moeflow test-plugin-toy check-json-kernels test_json_scanner
                 test_chrome_trace test_intervals test_number)
foreach(plugin IN ITEMS chrome phase-map core-group union overlap bubble csv json)
  add_dependencies(emulated plugin-${plugin})
endforeach()

moeflow_python_test(aarch64/test_same_results test_same_results "${CMAKE_CURRENT_SOURCE_DIR}")
