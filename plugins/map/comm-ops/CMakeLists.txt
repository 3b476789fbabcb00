moeflow_plugin(comm-ops PACKAGES sqlite3 LIBRARIES moeflow_sdk_ascend moeflow_sdk_hccl)
