# What the emitters of reports share.
pkg_check_modules(render_json REQUIRED IMPORTED_TARGET GLOBAL json-c)
file(GLOB render_sources CONFIGURE_DEPENDS *.c)
add_library(moeflow_sdk_render STATIC ${render_sources})
target_link_libraries(moeflow_sdk_render PUBLIC moeflow_sdk PkgConfig::render_json)
