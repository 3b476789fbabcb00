# libcsv ships no pkg-config file.
find_path(LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(LIBCSV_LIBRARY csv REQUIRED)

add_library(moeflow_sdk_csv STATIC csv_read.c lines.c row_parser.c start_watch.c)
target_include_directories(moeflow_sdk_csv PRIVATE "${LIBCSV_INCLUDE_DIR}")
target_link_libraries(moeflow_sdk_csv PUBLIC moeflow_sdk_io PRIVATE "${LIBCSV_LIBRARY}")
