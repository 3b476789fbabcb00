moeflow_plugin(csv LIBRARIES moeflow_render)
