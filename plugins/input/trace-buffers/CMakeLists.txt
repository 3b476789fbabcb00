moeflow_plugin(trace-buffers PACKAGES zlib LIBRARIES moeflow_sdk_trace)
