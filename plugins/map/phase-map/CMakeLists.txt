moeflow_plugin(phase-map LIBRARIES moeflow_sdk_pattern)
