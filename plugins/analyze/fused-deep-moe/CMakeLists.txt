moeflow_plugin(fused-deep-moe)
