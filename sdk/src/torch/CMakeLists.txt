pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
add_library(moeflow_sdk_torch STATIC pickle.c zip.c)
target_link_libraries(moeflow_sdk_torch PUBLIC moeflow_sdk_io PRIVATE PkgConfig::ZLIB)
