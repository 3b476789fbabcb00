pkg_check_modules(CORE_PACKAGES REQUIRED IMPORTED_TARGET yaml-0.1 json-c)
find_library(LTDL_LIBRARY ltdl REQUIRED)

file(GLOB core_sources CONFIGURE_DEPENDS */*.c)
add_library(moeflow_core STATIC ${core_sources})
target_include_directories(moeflow_core PUBLIC .)
target_compile_definitions(moeflow_core PRIVATE MOEFLOW_PLUGIN_DIR="${MOEFLOW_PLUGIN_DIR}"
                                                MOEFLOW_DATA_DIR="${MOEFLOW_DATA_DIR}"
                                                MOEFLOW_RELAY_PATH="${MOEFLOW_RELAY_DIR}/moeflow-mpi"
                                                MOEFLOW_UNPACK_PATH="${MOEFLOW_RELAY_DIR}/moeflow-unpack")
target_link_libraries(moeflow_core PUBLIC moeflow_sdk
                      PRIVATE moeflow_sdk_io PkgConfig::CORE_PACKAGES ${LTDL_LIBRARY} ${CMAKE_DL_LIBS})

add_executable(moeflow main.c)
# The sanitizer has to see allocations itself.
if(NOT MOEFLOW_SANITIZE)
  target_sources(moeflow PRIVATE allocator.c)
endif()
target_link_libraries(moeflow PRIVATE moeflow_core)
set_target_properties(moeflow PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS moeflow RUNTIME DESTINATION bin)

# A program of its own, so that only a run with an archive loads libarchive and all that it needs.
pkg_check_modules(LIBARCHIVE QUIET IMPORTED_TARGET libarchive)
if(LIBARCHIVE_FOUND)
  add_executable(moeflow-unpack unpack_main.c)
  target_link_libraries(moeflow-unpack PRIVATE PkgConfig::LIBARCHIVE)
  set_target_properties(moeflow-unpack PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${MOEFLOW_RELAY_DIR}")
  install(TARGETS moeflow-unpack RUNTIME DESTINATION "${MOEFLOW_RELAY_DIR}")
else()
  message(WARNING "Archives are left out: they need the library libarchive")
endif()

if(MOEFLOW_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MOEFLOW_MPI AND MPI_C_FOUND)
  add_executable(moeflow-mpi mpi_relay.c)
  target_link_libraries(moeflow-mpi PRIVATE MPI::MPI_C)
  # A cluster's MPI is seldom in the loader's default path.
  set_target_properties(moeflow-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${MOEFLOW_RELAY_DIR}")
  # MPI libraries keep memory until the process ends, which the sanitizer would report.
  if(MOEFLOW_SANITIZE)
    target_compile_options(moeflow-mpi PRIVATE -fno-sanitize=address)
    target_link_options(moeflow-mpi PRIVATE -fno-sanitize=address)
  endif()
  install(TARGETS moeflow-mpi RUNTIME DESTINATION "${MOEFLOW_RELAY_DIR}" COMPONENT mpi)
elseif(MOEFLOW_MPI)
  message(WARNING "--mpi is left out: it needs an MPI library, such as Open MPI")
endif()
