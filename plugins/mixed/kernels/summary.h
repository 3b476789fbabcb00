/* The cross stage: the kernels of all sources together, and the parts of the report. */
#ifndef KERNELS_SUMMARY_H
#define KERNELS_SUMMARY_H

#include "kernel.h"
#include "settings.h"

/* The sections follow those of the steps that find the slow rank and stage. */
enum {
    ORDER_SAVINGS = MF_ORDER_EVIDENCE + 79,
    ORDER_L1,
    ORDER_L2,
    ORDER_ROOFLINE,
    ORDER_RUNS,
    ORDER_L3,
    ORDER_ROOFS
};

typedef struct summary {
    mf_context *ctx;
    const settings *asked;
    const mf_table *captures; /* a row for each source that was rated */
    size_t run_count;
    bool are_repeats; /* the sources are runs of one job, not its ranks */
    bool are_pieces;  /* each captured other kernels of one run, so their times add up */

    const kernel *parts;   /* each kernel of each source */
    mf_buckets parts_of;   /* by pooled kernel */
    kernel *kernels;       /* pooled */
    const uint32_t *order; /* of `kernels`, the most time to save first */

    mf_groups partitions;
    int64_t *partition_ns; /* the time of all launches in each */
    mf_launches samples;
    mf_groups sample_keys; /* source and row */
} summary;

/* A kernel with all that its finding and its section say. */
typedef struct explained {
    const kernel *kernel;
    verdict verdict;
    mf_tool tool;
    bool has_sample;
    mf_launch sample; /* its typical launch; all null without one */
} explained;

summary summary_create(mf_context *ctx, const settings *asked);
/* The mean over the sources, or their sum when they are pieces. */
int64_t per_run_ns(const summary *of, int64_t total_ns);
/* Of the time of its partition. */
double share_of_time(const summary *of, mf_str partition, int64_t time_ns);
explained explain(const summary *of, size_t place);
/* In a larger report, sections that say little but "unknown" go among the details. */
int section_order(mf_context *ctx, const settings *asked, int order);
/* A section that leaves out those of its columns that are all empty. */
void report_filled_section(mf_context *ctx, const mf_table *table, mf_section section);

const char *bound_word(mf_context *ctx, bound limit); /* in the run's language */
/* Whole sentences. */
const char *verdict_sentence(const summary *of, const explained *top);
const char *evidence_sentence(const summary *of, const explained *top);
mf_texts remark_sentences(const summary *of, const explained *top);
const char *advice_sentence(const summary *of, const explained *top);
/* Whether its compute figure is mcu's own, uncorrected. Its last remark then says so. */
bool lacks_tensor_work(const explained *top);
/* How to get evidence from that tool. */
const char *capture_advice(mf_context *ctx, mf_tool tool);

extern const mf_table_decl bounds_table, partitions_table, ranking_table, sections_table,
    variation_table, gemm_table;

void report_bounds(const summary *of);  /* L1 */
void report_ranking(const summary *of); /* L2 */
void report_details(const summary *of); /* L3 */
void report_findings(const summary *of);
void report_caveats(const summary *of);
void report_variation(const summary *of);
void report_rooflines(const summary *of);
/* These need no bounds. */
double kernel_share_of_wall(mf_context *ctx);
void report_savings(mf_context *ctx, const settings *asked);
void report_largest_stage(mf_context *ctx, const settings *asked);
void report_shape_notes(mf_context *ctx, const settings *asked);
/* For --gemm: the answer that needs no capture. */
void report_gemm(mf_context *ctx, const settings *asked, const cost_rule *rule);
/* Draws the roofs of one device and partition, and marks the ridges of the types in `used_peaks`,
 * which has a bit for each. Returns the bandwidth that it drew, in GB/s, or NaN. */
double report_roofs(mf_context *ctx, const mf_table *roofs, const char *file, mf_str device_name,
                    mf_str partition, unsigned used_peaks);
void report_roofline_plot(mf_context *ctx, const char *file, const char *title, const char *text,
                          const char *table);
void report_roofs_section(mf_context *ctx, const settings *asked, const mf_table *roofs,
                          const char *text);
/* What to pass, for a device that is unknown; `name` may be NULL. */
const char *device_advice(mf_context *ctx, const settings *asked, const char *name);

#endif
