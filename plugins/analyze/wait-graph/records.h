/* What crosses from a source: each worker's threads and streams as lanes of stretches.
 *
 * A stretch is work without a wait in it. It follows the stretch before it in its lane, may wait
 * for one more, and may end in a call of an exchange. Its mix splits it into parts, each with a
 * label. Rows, mixes and labels are numbered within their source. The enumerations give the
 * columns. */
#ifndef WAIT_GRAPH_RECORDS_H
#define WAIT_GRAPH_RECORDS_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/packed.h>

extern const mf_table_decl lanes_table, stretches_table, mixes_table, parts_table, labels_table,
    steps_table, work_table, peer_waits_table, call_savings_table, empty_graphs_table;

#define RECORD_TABLES                                                                              \
    &lanes_table, &stretches_table, &mixes_table, &parts_table, &labels_table, &steps_table,       \
        &work_table, &peer_waits_table, &call_savings_table, &empty_graphs_table

/* clang-format off */
#define RECORD_NEEDS                                                                               \
    {"wait-graph:lanes", NULL, MF_NEED_OPTIONAL},                                                  \
    {"wait-graph:stretches", NULL, MF_NEED_OPTIONAL},                              \
    {"wait-graph:mixes", NULL, MF_NEED_OPTIONAL}, {"wait-graph:parts", NULL, MF_NEED_OPTIONAL},    \
    {"wait-graph:labels", NULL, MF_NEED_OPTIONAL},  \
    {"wait-graph:steps", NULL, MF_NEED_OPTIONAL}, {"wait-graph:work", NULL, MF_NEED_OPTIONAL},     \
    {"wait-graph:peer_waits", NULL, MF_NEED_OPTIONAL},                                             \
    {"wait-graph:call_savings", NULL, MF_NEED_OPTIONAL},                                           \
    {"wait-graph:empty_graphs", NULL, MF_NEED_OPTIONAL}
/* clang-format on */

enum stretch_cell {
    STRETCH_END, /* before any call */
    STRETCH_LENGTH,
    STRETCH_MIX,
    STRETCH_AFTER, /* the stretch of another lane that it waits for, or null */
    STRETCH_CALL,  /* the call that follows it, or null */
    STRETCH_WIDTH
};
enum { PART_LABEL, PART_TIME };

/* The source stage. */
mf_status record_source(mf_context *ctx);

#endif
