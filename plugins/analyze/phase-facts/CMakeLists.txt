moeflow_plugin(phase-facts)
