pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
add_library(moeflow_sdk_deflate STATIC deflate.c)
target_link_libraries(moeflow_sdk_deflate PUBLIC moeflow_sdk PRIVATE PkgConfig::ZLIB)

# ISA-L compresses several times faster than zlib.
option(MOEFLOW_USE_ISAL "Use ISA-L for gzip and PNG where it is installed" ON)
pkg_check_modules(ISAL QUIET IMPORTED_TARGET libisal)
if(MOEFLOW_USE_ISAL AND ISAL_FOUND)
  target_link_libraries(moeflow_sdk_deflate PRIVATE PkgConfig::ISAL)
  target_compile_definitions(moeflow_sdk_deflate PRIVATE MOEFLOW_HAVE_ISAL)
endif()
