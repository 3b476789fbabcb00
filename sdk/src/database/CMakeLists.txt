# Without SQLite this library is absent, and so are the plugins that list the package.
pkg_check_modules(SDK_SQLITE QUIET IMPORTED_TARGET sqlite3)
if(SDK_SQLITE_FOUND)
  add_library(moeflow_sdk_database STATIC database.c)
  target_link_libraries(moeflow_sdk_database PUBLIC moeflow_sdk PkgConfig::SDK_SQLITE)
endif()
