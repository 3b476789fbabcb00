/* Stable sorts of row numbers, and order statistics. */
#ifndef MOEFLOW_SDK_SORT_H
#define MOEFLOW_SDK_SORT_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

typedef int (*mf_row_compare)(const void *user, uint32_t a, uint32_t b);

uint32_t *mf_row_numbers(mf_context *ctx, size_t count); /* 0, 1, 2, ... */
/* Linear on sorted rows. */
void mf_sort_rows(mf_context *ctx, uint32_t *rows, size_t count, mf_row_compare compare,
                  const void *user);
/* By `keys[row]`, ascending, in linear time. Sort by the least significant key first. */
void mf_sort_rows_by_key(mf_context *ctx, uint32_t *rows, size_t count, const int64_t *keys);
void mf_sort_ints(mf_context *ctx, int64_t *values, size_t count);

/* The quantile `fraction` (0 to 1) of ascending values, interpolated; MF_NULL_INT of none. */
int64_t mf_quantile_sorted(const int64_t *sorted, size_t count, double fraction);
/* These take values in any order and leave them alone. */
int64_t mf_median(mf_context *ctx, const int64_t *values, size_t count);
/* 1.4826 median absolute deviations: a standard deviation that a few outliers do not move. */
int64_t mf_robust_sigma(mf_context *ctx, const int64_t *values, size_t count);

MF_END_DECLS

#endif
