/* What the host was doing while a device was idle. */
#ifndef TIMELINE_GAPS_H
#define TIMELINE_GAPS_H

#include "trace.h"

/* Adds `host_code` to the table `idle_gaps`. */
extern const mf_table_decl gap_code_table;

/* For each of these rows of `device_gaps`, the label of the deepest Python frame, or else of the
 * deepest span, that covers it or at least most of it, on the thread that was late. Null without
 * one. */
mf_str *covering_code(const trace *source, const row_list *gaps);
void name_listed_gaps(const trace *source);

#endif
