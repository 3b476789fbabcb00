/* Sums over the rows of the joined tables, for the cross stage. */
#ifndef DEVICE_SUMS_H
#define DEVICE_SUMS_H

#include "parts.h"

/* Null cells add nothing. */
int64_t sum_rows(const int64_t *cells, const uint32_t *rows, size_t count);
int64_t sum_column(mf_context *ctx, const mf_table *table, const char *column);

typedef struct named_sum {
    mf_str name;
    int64_t sum;
} named_sum;

typedef MF_VECTOR(named_sum) named_sums;

/* The positive sums of `column` for each text in `name_column`, largest first. None without the
 * table. */
named_sums largest_sums(mf_context *ctx, const char *table, const char *name_column,
                        const char *column);

#endif
