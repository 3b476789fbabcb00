moeflow_plugin(chrome-json LIBRARIES moeflow_sdk_trace)
