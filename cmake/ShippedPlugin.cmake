# moeflow_plugin(NAME [WHOLE] [PACKAGES pkg-config-module...] [LIBRARIES target...])
#
# Builds the C files of the current folder as one plugin. It gets the include paths of the ABI and
# the SDK and may leave no symbol undefined, so it cannot reach into the host. When a package is
# absent the plugin is left out. WHOLE optimizes across its files, for a plugin whose inner loops
# span several.
function(moeflow_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "WHOLE" "" "PACKAGES;LIBRARIES")
  set(target "plugin-${name}")
  if(plugin_PACKAGES)
    string(MAKE_C_IDENTIFIER "${target}" prefix)
    pkg_check_modules(${prefix} QUIET IMPORTED_TARGET ${plugin_PACKAGES})
    if(NOT ${prefix}_FOUND)
      message(WARNING "Plugin ${name} is left out: it needs the libraries ${plugin_PACKAGES}")
      return()
    endif()
    list(APPEND plugin_LIBRARIES PkgConfig::${prefix})
  endif()

  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(${target} MODULE ${sources})
  target_link_libraries(${target} PRIVATE ${plugin_LIBRARIES} moeflow_sdk)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME "${name}"
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${MOEFLOW_PLUGIN_DIR}")
  if(plugin_WHOLE AND CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # CMake's own property adds a flag that clang-tidy refuses.
    target_compile_options(${target} PRIVATE -flto)
    target_link_options(${target} PRIVATE -flto=auto)
  endif()
  if(NOT MOEFLOW_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  install(TARGETS ${target} LIBRARY DESTINATION "${MOEFLOW_PLUGIN_DIR}")
endfunction()
