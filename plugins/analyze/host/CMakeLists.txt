moeflow_plugin(host PACKAGES sqlite3 LIBRARIES moeflow_sdk_ascend)
