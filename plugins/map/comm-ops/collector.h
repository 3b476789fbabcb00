/* Fills the mapper's tables, from tasks or from stored results alike. */
#ifndef MOEFLOW_COMM_OPS_COLLECTOR_H
#define MOEFLOW_COMM_OPS_COLLECTOR_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/vendor/ascend.h>
#include <moeflow/sdk/vendor/hccl.h>

extern const mf_table_decl source_comm_ops_table;
extern const mf_table_decl source_comm_links_table;
extern const mf_table_decl source_comm_packets_table;
extern const mf_table_decl source_comm_stalls_table;

/* Where an op ran. */
typedef struct op_place {
    int64_t rank, step;
    mf_str group; /* the hash, where it is known */
    const mf_ascend_group *members;
    const char *op_name;
} op_place;

typedef struct op_figures {
    int64_t start_ns, elapse_ns, transit_ns, wait_ns, sync_ns, size_bytes;
    const char *plane_rule;
} op_figures;

typedef struct traffic {
    mf_hccl_transport transport;
    int64_t size_bytes;
    double time_ns;
    double packet_count; /* 0 when unknown; an estimate in stored links */
} traffic;

/* Sums by key, in order of first appearance. */
typedef struct traffic_sums {
    mf_groups keys;
    MF_VECTOR(traffic) sums;
} traffic_sums;

typedef struct collector {
    mf_context *ctx;
    const mf_ascend_profile *profile;
    mf_table *ops;
    traffic_sums links, packets;
    traffic_sums unaligned; /* with the keys of `packets` */
    mf_groups group_ids;
    MF_VECTOR(const mf_ascend_group *) groups; /* by `group_ids` */
} collector;

/* Empties the tables. */
collector collector_create(mf_context *ctx, const mf_ascend_profile *profile);
op_place collector_place(collector *self, int64_t rank, int64_t step, mf_str group,
                         const char *op_name);
void collector_add_op(collector *self, const op_place *place, mf_str name,
                      const op_figures *figures);
/* The ranks count within the group. */
void collector_add_link(collector *self, const op_place *place, int64_t src, int64_t dst,
                        const traffic *moved);
/* Packets of one size. */
void collector_add_packets(collector *self, const op_place *place, const traffic *moved);
void collector_finish(collector *self);

traffic *traffic_sums_add(traffic_sums *self, const int64_t *key, const traffic *moved);
/* "allreduce" of "hcom_allReduce__538_0_1" and of "allreduce-total". */
mf_str kind_of_op(mf_context *ctx, const char *name);
/* Null for NaN, and never beyond the range of int64. */
int64_t rounded(double value);

#endif
