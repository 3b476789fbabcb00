moeflow_plugin(core-speed)
