moeflow_plugin(wait-graph LIBRARIES moeflow_sdk_pattern)
