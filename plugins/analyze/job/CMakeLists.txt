moeflow_plugin(job)
