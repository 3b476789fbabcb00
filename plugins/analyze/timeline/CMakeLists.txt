moeflow_plugin(timeline)
