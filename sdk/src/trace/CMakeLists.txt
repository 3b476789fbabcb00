file(GLOB trace_sources CONFIGURE_DEPENDS *.c)
add_library(moeflow_sdk_trace STATIC ${trace_sources})
target_link_libraries(moeflow_sdk_trace PUBLIC moeflow_sdk_io)
