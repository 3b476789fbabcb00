/* The figures of one op, or of all, as msprof's results hold them. */
#ifndef MOEFLOW_COMM_FILES_FIGURES_H
#define MOEFLOW_COMM_FILES_FIGURES_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/vendor/hccl.h>

#define BUCKET_COUNT MF_HCCL_LOCAL
#define NS_PER_MS 1e6
#define BYTES_PER_MB 1e6
#define RATIO_DECIMALS 4
#define RATIO_SCALE 1e4

typedef struct volume {
    int64_t size_bytes;
    double time_ns;
} volume;

typedef struct packet_size {
    mf_hccl_transport bucket;
    int64_t size_bytes, count;
    double time_ns;
} packet_size;

typedef struct bucket {
    volume moved; /* that of SDMA includes HCCS, PCIE and SIO */
    int64_t packet_count, large_count;
} bucket;

typedef struct op_times {
    mf_hccl_times times;
    bucket buckets[BUCKET_COUNT];
    mf_groups size_keys;
    MF_VECTOR(packet_size) sizes; /* of all buckets, in order of first appearance */
} op_times;

typedef struct link_figures {
    int64_t src_rank, dst_rank;
    mf_hccl_transport transport; /* of its last transfer */
    volume moved;
} link_figures;

typedef struct op_matrix {
    mf_groups link_keys;
    MF_VECTOR(link_figures) links;
} op_matrix;

/* Each empties what may be zeroed or in use. */
void op_times_reset(mf_context *ctx, op_times *self);
void op_matrix_reset(mf_context *ctx, op_matrix *self);

void op_times_add_transfers(op_times *self, const mf_hccl_transfers *transfers);
/* For the total, which has no start, and no sizes in its SDMA bucket. */
void op_times_add_op(op_times *total, const op_times *op);
void op_matrix_add_transfers(op_matrix *self, const mf_hccl_transfers *transfers);

double idle_ns(const mf_hccl_times *times);
/* Rounded to RATIO_DECIMALS, and 0 where the divisor is. */
double rounded_ratio(double part, double whole);
double bandwidth_gb_s(volume moved);
/* NULL for a link of unknown kind. */
const char *link_transport_name(const link_figures *link);

#endif
