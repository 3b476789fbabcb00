/* The wanted args of spans. Until the spans are paired and sorted they wait as packed records, at
 * about a third of the size of their columns. */
#ifndef MOEFLOW_TRACE_SPAN_ARGS_H
#define MOEFLOW_TRACE_SPAN_ARGS_H

#include <moeflow/sdk/timeline/timeline_builder.h>

/* A record is named by its offset in a buffer, plus 1. */
#define NO_ARGS 0U
/* A tag, and up to ten bytes of seven bits each. */
#define PACKED_ARG_BYTES 11
#define END_OF_ARGS_TAG 0
#define JOINED_ARGS_TAG 1
#define FIRST_COLUMN_TAG 2

typedef struct arg_column {
    const char *name; /* NULL for a private one; those come last */
    uint32_t key;
    mf_type type;
    uint32_t flags;
    const struct arg_column *next_of_key;
} arg_column;

/* The first keys are those of metadata events. */
enum { ARG_KEY_NAME, ARG_KEY_LABELS, ARG_KEY_SORT_INDEX };

typedef struct arg_plan {
    mf_texts keys;
    const arg_column **first_of_key;
    size_t column_count, wanted_count;
    arg_column *columns;
    const arg_column *duration_rest; /* or NULL */
} arg_plan;

mf_status mf_arg_plan_create(mf_context *ctx, arg_plan *plan);
void mf_arg_plan_keep(mf_context *ctx, arg_plan *plan, const mf_private_arg *args, size_t count);

/* A cell of any type as bits that are small for common values, and 0 for null. */
static inline uint64_t int_arg_bits(int64_t value)
{
    return ((uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0)) + 1;
}
uint64_t mf_real_arg_bits(const char *text, size_t size_bytes);

/* Writes one arg of a record, which END_OF_ARGS_TAG ends. */
static inline char *pack_arg(char *out, const arg_plan *plan, const arg_column *column,
                             uint64_t bits)
{
    *out++ = (char)(FIRST_COLUMN_TAG + (column - plan->columns));
    for (; bits >= 0x80; bits >>= 7)
        *out++ = (char)(bits | 0x80);
    *out++ = (char)bits;
    return out;
}

/* The name of the record that would be written next. */
uint32_t mf_next_args(const mf_buffer *records);
/* The record of a begin and an end together. */
uint32_t mf_join_args(mf_buffer *records, uint32_t begin_args, uint32_t end_args);
void mf_unpack_private_args(const arg_plan *plan, const mf_buffer *records, uint32_t args,
                            mf_cell *cells);
/* Adds the columns that any row has a value for. */
void mf_unpack_args(const arg_plan *plan, const mf_buffer *records, const uint32_t *args_of_row,
                    mf_table *spans);

#endif
