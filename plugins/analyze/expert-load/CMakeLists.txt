moeflow_plugin(expert-load)
