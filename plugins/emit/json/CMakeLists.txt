moeflow_plugin(json LIBRARIES moeflow_render)
