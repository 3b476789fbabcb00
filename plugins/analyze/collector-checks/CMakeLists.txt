moeflow_plugin(collector-checks)
