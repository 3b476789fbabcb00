moeflow_plugin(gpu-tracers PACKAGES sqlite3
               LIBRARIES moeflow_sdk_trace moeflow_sdk_database moeflow_sdk_csv moeflow_sdk_pattern)
