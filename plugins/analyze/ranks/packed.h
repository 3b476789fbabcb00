/* Rows of integers as one text cell. A field takes only the digits that its range needs, so a
 * thousand ranks fit in the memory of the cross stage, which reads any value in place. */
#ifndef MOEFLOW_RANKS_PACKED_H
#define MOEFLOW_RANKS_PACKED_H

#include <moeflow/sdk.h>

#define PACKED_MAX_FIELDS 12

typedef struct packed {
    const char *rows;
    size_t count, row_bytes;
    int64_t bases[PACKED_MAX_FIELDS];
    uint8_t offsets[PACKED_MAX_FIELDS], widths[PACKED_MAX_FIELDS];
} packed;

/* `values` holds `row_count` rows of `field_count` values each. */
mf_str packed_create(mf_context *ctx, const int64_t *values, size_t row_count, size_t field_count);
/* Text that `packed_create` did not make has no rows. */
packed packed_open(const char *text, size_t field_count);
int64_t packed_at(const packed *self, size_t row, int field);

#endif
