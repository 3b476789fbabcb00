#ifndef SELECT_COMPONENTS_H
#define SELECT_COMPONENTS_H

#include <moeflow/plugin.h>

extern const mf_table_decl selection_counts_table;
extern const mf_component select_mapper, select_analyzer;

#endif
