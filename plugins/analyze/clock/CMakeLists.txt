moeflow_plugin(clock)
