pkg_check_modules(CORE_PACKAGES REQUIRED IMPORTED_TARGET yaml-0.1 json-c)
find_library(LTDL_LIBRARY ltdl REQUIRED)

file(GLOB core_sources CONFIGURE_DEPENDS */*.c)
add_library(moeflow_core STATIC ${core_sources})
target_include_directories(moeflow_core PUBLIC .)
target_compile_definitions(moeflow_core PRIVATE MOEFLOW_PLUGIN_DIR="${MOEFLOW_PLUGIN_DIR}"
                                                MOEFLOW_DATA_DIR="${MOEFLOW_DATA_DIR}")
target_link_libraries(moeflow_core PUBLIC moeflow_sdk
                      PRIVATE PkgConfig::CORE_PACKAGES ${LTDL_LIBRARY} ${CMAKE_DL_LIBS})

add_executable(moeflow main.c)
target_link_libraries(moeflow PRIVATE moeflow_core)
set_target_properties(moeflow PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS moeflow RUNTIME DESTINATION bin)
