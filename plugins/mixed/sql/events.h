/* Event tables, such as spans, for SQL that runs in the cross stage.
 *
 * They end with their source, so a step's source stage sends on the columns that its SQL names,
 * as private tables of the step `owner`. */
#ifndef SQL_EVENTS_H
#define SQL_EVENTS_H

#include "schema.h"
#include "words.h"

/* For the `produces` of a component that sends. */
extern const mf_table_decl sent_tables;

/* In `prepare`: asks inputs for each "arg.KEY" among the words. */
void events_want_args(mf_context *ctx, const sql_words *words);
mf_status events_send(mf_context *ctx, const char *owner, const sql_words *words);
/* Adds every event table. Those that `words` do not name have their columns and no row. */
void events_receive(mf_context *ctx, const char *owner, sql_schema *schema);

#endif
