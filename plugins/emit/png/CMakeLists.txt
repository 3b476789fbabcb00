moeflow_plugin(png PACKAGES pangocairo cairo-svg fontconfig zlib LIBRARIES moeflow_sdk_render)

# ISA-L compresses an image several times faster than zlib.
pkg_check_modules(ISAL QUIET IMPORTED_TARGET libisal)
if(TARGET plugin-png AND MOEFLOW_USE_ISAL AND ISAL_FOUND)
  target_link_libraries(plugin-png PRIVATE PkgConfig::ISAL)
  target_compile_definitions(plugin-png PRIVATE MOEFLOW_HAVE_ISAL)
endif()
