moeflow_plugin(png PACKAGES pangocairo zlib LIBRARIES moeflow_sdk_render)

# ISA-L compresses an image several times faster than zlib.
pkg_check_modules(png_isal QUIET IMPORTED_TARGET libisal)
if(TARGET plugin-png AND png_isal_FOUND)
  target_link_libraries(plugin-png PRIVATE PkgConfig::png_isal)
  target_compile_definitions(plugin-png PRIVATE MOEFLOW_HAVE_ISAL)
endif()
