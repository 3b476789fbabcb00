moeflow_plugin(union)
