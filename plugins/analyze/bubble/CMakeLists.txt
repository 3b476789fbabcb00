moeflow_plugin(bubble)
