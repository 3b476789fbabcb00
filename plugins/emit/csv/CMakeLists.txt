moeflow_plugin(csv)
