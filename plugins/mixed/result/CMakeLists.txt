moeflow_plugin(result PACKAGES json-c)
