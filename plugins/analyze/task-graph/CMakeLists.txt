moeflow_plugin(task-graph)
