moeflow_plugin(sql PACKAGES sqlite3)
