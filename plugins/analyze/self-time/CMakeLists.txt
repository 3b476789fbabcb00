moeflow_plugin(self-time)
