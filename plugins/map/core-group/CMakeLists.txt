moeflow_plugin(core-group LIBRARIES moeflow_sdk_pattern)
