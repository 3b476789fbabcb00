moeflow_plugin(summary-csv LIBRARIES moeflow_sdk_csv)
