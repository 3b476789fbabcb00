/* The results of an earlier analysis, by msprof or by the PyTorch profiler, in either form. */
#ifndef MOEFLOW_COMM_OPS_STORED_H
#define MOEFLOW_COMM_OPS_STORED_H

#include "collector.h"
#include <moeflow/sdk/timeline/selection.h>

typedef struct stored_results {
    collector *out;
    int64_t rank;
    mf_selection selection;
    traffic_sums families; /* the packets by step, group, family of ops and transport */
    size_t bad_count;      /* of entries that lack a figure */
} stored_results;

/* One entry's key. Packets come before the links, which take their packet sizes from them. */
typedef struct stored_key {
    const char *name;
    op_place place;
    mf_str family;
} stored_key;

stored_results stored_create(collector *out, int64_t rank);
/* `step` reads "step13" or "step"; it and `group` may be NULL. */
stored_key stored_key_of(stored_results *self, const char *name, const char *group,
                         const char *step);
/* What is not a known transport is MF_HCCL_SDMA. */
mf_hccl_transport stored_transport(const char *name);

void stored_add_op(stored_results *self, const stored_key *key, op_figures figures);
void stored_add_packets(stored_results *self, const stored_key *key, mf_hccl_transport transport,
                        int64_t packet_bytes, int64_t count, double time_ns);
/* Passes over the best and worst ops that a condensed matrix lists beside its sums. */
void stored_add_link(stored_results *self, const stored_key *key, int64_t src, int64_t dst,
                     traffic moved);

/* Either path may be NULL. */
mf_status read_stored_json(stored_results *self, const char *times_path, const char *matrix_path);
mf_status read_stored_database(stored_results *self, const char *path);

#endif
