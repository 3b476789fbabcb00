/* Each check reads a source into a small table, and reports on the rows of all sources. */
#ifndef ASCEND_CHECKS_CHECKS_H
#define ASCEND_CHECKS_CHECKS_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/vendor/ascend.h>

/* settings.c */
extern const mf_table_decl settings_table;
void read_settings(mf_context *ctx, const mf_ascend_profile *profile);
void report_settings(mf_context *ctx);

/* clock.c, from the samples of clock_samples.c. */
typedef struct clock_sample {
    int64_t time_ns, device;
    double mhz; /* from then on */
} clock_sample;

typedef MF_VECTOR(clock_sample) clock_samples;

clock_samples read_clock_samples(mf_context *ctx, const mf_ascend_profile *profile);
/* 0 when the profile does not say. */
double read_rated_mhz(mf_context *ctx, const mf_ascend_profile *profile);

extern const mf_table_decl clocks_table;
void weigh_clocks(mf_context *ctx, const mf_ascend_profile *profile);
void report_clocks(mf_context *ctx);

/* transfers.c */
extern const mf_table_decl stalls_table, long_ops_table, alignment_table;
void read_transfers(mf_context *ctx);
void report_stalls(mf_context *ctx);
void report_alignment(mf_context *ctx);

#endif
