moeflow_plugin(wait-chain)
