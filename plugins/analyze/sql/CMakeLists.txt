moeflow_plugin(sql PACKAGES sqlite3 LIBRARIES moeflow_sdk_render)
