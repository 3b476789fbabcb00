cmake_minimum_required(VERSION 3.18)
project(moeflow VERSION 1.1.0 LANGUAGES C)

option(BUILD_TESTING "Build the tests" ON)
option(MOEFLOW_MPI "Build --mpi where an MPI library is installed" ON)
option(MOEFLOW_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(MOEFLOW_UBSAN_TRAPS "Undefined behaviour stops with a stack, and no message" OFF)
option(MOEFLOW_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(BuildSettings)
include(ShippedPlugin)

add_subdirectory(sdk)
add_subdirectory(core)
add_subdirectory(plugins)

include(InstalledFiles)
include(SdkPackage)
include(Packages)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
