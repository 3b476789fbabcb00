moeflow_plugin(overlap)
