cmake_minimum_required(VERSION 3.18)
project(moeflow VERSION 0.1.0 LANGUAGES C)

option(BUILD_TESTING "Build the tests" ON)
option(MOEFLOW_MPI "Build --mpi where an MPI library is installed" ON)
option(MOEFLOW_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(MOEFLOW_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(BuildSettings)
include(ShippedPlugin)

add_subdirectory(sdk)
add_subdirectory(core)
add_subdirectory(plugins)

# The build tree has the layout of an installation, so the binary finds its data in one way.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/config" "${PROJECT_BINARY_DIR}/${MOEFLOW_DATA_DIR}" SYMBOLIC)
install(DIRECTORY config/ DESTINATION "${MOEFLOW_DATA_DIR}")

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
