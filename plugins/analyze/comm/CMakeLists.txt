moeflow_plugin(comm)
