moeflow_plugin(experts)
