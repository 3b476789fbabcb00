moeflow_plugin(task-graph LIBRARIES moeflow_sdk_pattern)
