moeflow_plugin(source-quotes)
