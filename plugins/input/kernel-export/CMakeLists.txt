moeflow_plugin(kernel-export PACKAGES sqlite3 LIBRARIES moeflow_sdk_launches)
