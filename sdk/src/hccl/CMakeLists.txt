add_library(moeflow_sdk_hccl STATIC hccl.c)
target_link_libraries(moeflow_sdk_hccl PUBLIC moeflow_sdk)
