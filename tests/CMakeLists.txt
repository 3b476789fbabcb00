# Every list here is a glob: a new test is a new file.
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
pkg_check_modules(TEST_JSONC REQUIRED IMPORTED_TARGET json-c)
# The distribution's Python comes before a version manager's shim.
find_program(MOEFLOW_PYTHON python3 HINTS /usr/bin REQUIRED)

# Unit tests: one Check program per test_*.c. The other C files there are shared by all of them.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB unit_support CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_support EXCLUDE REGEX "/test_[^/]*$")
add_library(unit-settings INTERFACE)
target_link_libraries(unit-settings INTERFACE moeflow_core ${MOEFLOW_SDK_TARGETS} PkgConfig::CHECK
                      PkgConfig::TEST_JSONC)
target_include_directories(unit-settings INTERFACE unit model/common "${PROJECT_SOURCE_DIR}")
target_compile_definitions(unit-settings INTERFACE MOEFLOW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(unit_support)
  add_library(unit-support STATIC ${unit_support})
  target_link_libraries(unit-support PUBLIC unit-settings)
endif()
foreach(source IN LISTS unit_tests)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:unit-support> unit-settings)
  add_test(NAME unit/${name} COMMAND ${name})
  set_tests_properties(unit/${name} PROPERTIES TIMEOUT 600 ENVIRONMENT CK_DEFAULT_TIMEOUT=120)
endforeach()

# Plugins that only tests load: one per C file.
file(GLOB test_plugins CONFIGURE_DEPENDS plugins/*.c)
foreach(source IN LISTS test_plugins)
  get_filename_component(name "${source}" NAME_WE)
  add_library(test-plugin-${name} MODULE "${source}")
  target_link_libraries(test-plugin-${name} PRIVATE moeflow_sdk)
  set_target_properties(test-plugin-${name} PROPERTIES PREFIX "" OUTPUT_NAME "${name}"
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-plugins")
endforeach()

# End-to-end tests: one Python module per test_*.py.
function(moeflow_python_test name module folder)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "|" emulator)
  add_test(NAME ${name}
           COMMAND "${MOEFLOW_PYTHON}" -B "${PROJECT_SOURCE_DIR}/tests/e2e/run_module.py" ${module})
  set(environment "MOEFLOW_BUILD_DIR=${PROJECT_BINARY_DIR}" "MOEFLOW_EMULATOR=${emulator}"
                  "PYTHONPATH=${folder}")
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

file(GLOB e2e_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(source IN LISTS e2e_tests)
  get_filename_component(name "${source}" NAME_WE)
  moeflow_python_test(e2e/${name} ${name} "${CMAKE_CURRENT_SOURCE_DIR}/e2e")
endforeach()

# The longest start first, also where CTest has no times of an earlier run.
set_tests_properties(e2e/test_package e2e/test_timeline e2e/test_plugins e2e/test_diff
                     e2e/test_wait_graph PROPERTIES COST 100)

file(GLOB part_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part_list IN LISTS part_lists)
  get_filename_component(part_folder "${part_list}" DIRECTORY)
  add_subdirectory("${part_folder}")
endforeach()
