moeflow_plugin(device)
