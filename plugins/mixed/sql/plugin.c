/* SQL on the tables: `moeflow query`, the rules of profiles, and the results as a database. */
#include "components.h"

MF_PLUGIN(MOEFLOW_VERSION, &query_in_source, &query_across_sources, &rules_in_source,
          &rules_across_sources, &sqlite_emitter)
