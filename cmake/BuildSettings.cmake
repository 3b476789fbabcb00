# Language, warnings and layout for every target of the project.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Relative to the installation prefix, which the binary finds from its own path.
set(MOEFLOW_PLUGIN_DIR lib/moeflow/plugins)
set(MOEFLOW_DATA_DIR share/moeflow)
set(MOEFLOW_RELAY_DIR lib/moeflow)
set(MOEFLOW_BUNDLE_DIR lib/moeflow/bundled)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 MOEFLOW_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
                    -Wno-missing-field-initializers -ffp-contract=off
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
add_link_options(LINKER:--as-needed)
if(MOEFLOW_WERROR)
  add_compile_options(-Werror)
endif()
if(MOEFLOW_SANITIZE)
  # The build type of `./dev test`: quick to compile, with line numbers for the reports.
  set(CMAKE_C_FLAGS_SANITIZE "-O1 -g1")
  set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -g1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # Clang takes NULL + 0, the end of an empty vector, for an overflow.
  add_compile_options("$<$<C_COMPILER_ID:Clang>:-fno-sanitize=pointer-overflow>")
  add_link_options(-fsanitize=address,undefined)
  # The checks are the same. Their messages are 26 MB that every run relocates and scans for leaks.
  # Elsewhere a trap is SIGTRAP, which tests raise on purpose.
  if(MOEFLOW_UBSAN_TRAPS AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_compile_options(-fsanitize-undefined-trap-on-error)
    add_link_options(-fsanitize-undefined-trap-on-error)
  endif()
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
