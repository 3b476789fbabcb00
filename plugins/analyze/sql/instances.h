/* phase_instances.csv as an event table. No component publishes it: the csv emitter writes the file
 * straight from the spans. So its rows come from the spans, or from the file of a result folder. */
#ifndef SQL_INSTANCES_H
#define SQL_INSTANCES_H

#include <moeflow/sdk/call.h>

extern const mf_table_decl instances_shape;

/* In `prepare`. */
void instances_want_args(mf_context *ctx);
/* Whether the call's source has the rows. */
bool instances_exist(mf_context *ctx);
/* `rows` has some of the shape's columns. */
mf_status instances_fill(mf_context *ctx, mf_table *rows);

#endif
