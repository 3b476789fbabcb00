pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
add_library(moeflow_sdk_pattern STATIC pattern.c phase_rules.c catalogue.c catalogue_load.c
            selectors.c)
target_link_libraries(moeflow_sdk_pattern PUBLIC moeflow_sdk PRIVATE PkgConfig::PCRE2)
