moeflow_plugin(llm-prompt LIBRARIES moeflow_sdk_render)
