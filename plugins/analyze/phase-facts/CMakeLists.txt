moeflow_plugin(phase-facts LIBRARIES moeflow_sdk_render)
