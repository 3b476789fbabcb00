moeflow_plugin(select)
