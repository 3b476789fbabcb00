/* phase_instances.csv as an event table. No component publishes it: the csv emitter writes the file
 * straight from the spans. */
#ifndef SQL_INSTANCES_H
#define SQL_INSTANCES_H

#include <moeflow/sdk/general/call.h>

extern const mf_table_decl instances_shape;

/* In `prepare`. */
void instances_want_args(mf_context *ctx);
/* From spans that have phases. `rows` has some of the shape's columns. */
void instances_fill(mf_context *ctx, mf_table *rows);

#endif
