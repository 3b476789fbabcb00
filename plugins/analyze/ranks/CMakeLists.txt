moeflow_plugin(ranks)
