moeflow_plugin(story)
