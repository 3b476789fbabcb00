moeflow_plugin(llm-prompt LIBRARIES moeflow_render)
