/* Sections that say "unknown" where the tables hold 0 for want of events. */
#ifndef HOST_OUTLINE_H
#define HOST_OUTLINE_H

#include <moeflow/sdk.h>

typedef struct outline {
    mf_context *ctx;
    uint32_t knowledge; /* of any trace */
    bool has_several;
} outline;

/* The columns, led by `source` when there are several traces. */
const char *with_source(const outline *self, const char *columns);
/* Shows the known columns of `table`, and names the others. `needed` is 0, or the knowledge without
 * any of which the whole table is unknown. */
void add_section(const outline *self, const mf_table_decl *table, uint32_t needed,
                 mf_section section);

#endif
