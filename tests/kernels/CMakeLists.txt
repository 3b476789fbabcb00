# The vector kernels of the JSON scanner, on this processor and, where the tools are, on aarch64.
set(kernel_sources "${CMAKE_CURRENT_SOURCE_DIR}/check_json_kernels.c"
                   "${PROJECT_SOURCE_DIR}/sdk/src/trace/json_kernels.c")
add_executable(check-json-kernels ${kernel_sources})
target_include_directories(check-json-kernels PRIVATE "${PROJECT_SOURCE_DIR}")
add_test(NAME kernels/native COMMAND check-json-kernels)

find_program(MOEFLOW_AARCH64_CC aarch64-linux-gnu-gcc)
find_program(MOEFLOW_AARCH64_EMULATOR NAMES qemu-aarch64 qemu-aarch64-static)
if(MOEFLOW_AARCH64_CC AND MOEFLOW_AARCH64_EMULATOR)
  add_test(NAME kernels/aarch64-build
           COMMAND "${MOEFLOW_AARCH64_CC}" -std=c11 -O2 -Wall -Wextra -Wconversion -Werror -static
                   -I "${PROJECT_SOURCE_DIR}" ${kernel_sources} -o check-aarch64)
  add_test(NAME kernels/aarch64 COMMAND "${MOEFLOW_AARCH64_EMULATOR}" check-aarch64)
  set_tests_properties(kernels/aarch64-build PROPERTIES FIXTURES_SETUP aarch64-kernels)
  set_tests_properties(kernels/aarch64 PROPERTIES FIXTURES_REQUIRED aarch64-kernels
                       PASS_REGULAR_EXPRESSION "neon: 0 wrong")
endif()
