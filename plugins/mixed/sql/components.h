#ifndef SQL_COMPONENTS_H
#define SQL_COMPONENTS_H

#include <moeflow/plugin.h>

extern const mf_component query_in_source, query_across_sources;
extern const mf_component rules_in_source, rules_across_sources;
extern const mf_component sqlite_emitter;

#endif
