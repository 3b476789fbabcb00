/* Rows of integers in few bits, for what a job has by the million. Any row can be read at once, and
 * every value is exact, MF_NULL_INT too.
 *
 * Rows lie in blocks. A cell is its distance from the least of its column in the block, in as many
 * bits as the largest needs, so columns whose neighbours are alike gain most. Blocks stand alone:
 * the words of several sources, joined, hold their rows, joined. */
#ifndef MOEFLOW_SDK_DRAFT_PACKED_H
#define MOEFLOW_SDK_DRAFT_PACKED_H

#include <moeflow/sdk/general/tables.h>

MF_BEGIN_DECLS

enum { MF_PACKED_BLOCK_ROWS = 128, MF_PACKED_MAX_WIDTH = 8 };

/* The column of a table that holds packed rows. */
#define MF_PACKED_COLUMN(help) MF_INT_COLUMN("packed", "", (help))

/* A block is this head, a field for each column, the rows' bits, and a spare word. */
typedef struct mf_packed_head {
    uint16_t row_count, row_bits, width, word_count;
} mf_packed_head;

/* A cell lies within the 8 bytes from the one with its first bit. */
typedef struct mf_packed_field {
    uint64_t base;        /* plus a code; the code 0 is null */
    uint32_t first_bit;   /* of the first row's cell, from the head */
    uint32_t unused_bits; /* of 64 */
} mf_packed_field;

typedef struct mf_packed_block {
    const int64_t *words;
    size_t first_row;
} mf_packed_block;

/* Without rows when zeroed. */
typedef struct mf_packed {
    size_t row_count;
    mf_packed_block *blocks; /* the one that holds each MF_PACKED_BLOCK_ROWS-th row */
    int64_t *own_words;
} mf_packed;

typedef struct mf_packer {
    mf_context *ctx;
    size_t width, row_count;
    int64_t *cells; /* of the rows that are in no block yet */
    MF_VECTOR(int64_t) words;
} mf_packer;

/* For rows of `width` cells. */
mf_packer mf_packer_create(mf_context *ctx, size_t width);
void mf_packer_add(mf_packer *packer, const int64_t *row);
/* Adds rows of nulls until it has so many. */
void mf_packer_skip_to(mf_packer *packer, size_t row_count);
/* Either ends the packer. The first appends to a table whose only column is MF_PACKED_COLUMN. */
void mf_packer_publish(mf_packer *packer, const mf_table_decl *decl);
mf_packed mf_packer_finish(mf_packer *packer);

/* The rows of such a table, which may be absent. Words that are no blocks of `width` panic. */
mf_packed mf_packed_read(mf_context *ctx, const mf_table_decl *decl, size_t width);
/* Those of one source, if the table has the column `source`. */
mf_packed mf_packed_read_source(mf_context *ctx, const mf_table_decl *decl, size_t width,
                                size_t source);
void mf_packed_release(mf_context *ctx, mf_packed *packed);

typedef struct mf_packed_row {
    const int64_t *block;
    size_t skipped_bits;
} mf_packed_row;

static inline mf_packed_head mf_packed_head_of(const int64_t *block)
{
    mf_packed_head head;
    __builtin_memcpy(&head, block, sizeof head);
    return head;
}

static inline mf_packed_field mf_packed_field_of(const int64_t *block, size_t column)
{
    mf_packed_field field;
    __builtin_memcpy(&field, block + 1 + 2 * column, sizeof field);
    return field;
}

static inline mf_packed_row mf_packed_row_at(const mf_packed *packed, size_t row)
{
    mf_packed_block at = packed->blocks[row / MF_PACKED_BLOCK_ROWS];
    for (;;) {
        const mf_packed_head head = mf_packed_head_of(at.words);
        if (row - at.first_row < head.row_count) {
            const mf_packed_row found = {at.words, (row - at.first_row) * head.row_bits};
            return found;
        }
        at.words += head.word_count;
        at.first_row += head.row_count;
    }
}

static inline uint64_t mf_packed_code(mf_packed_row row, size_t column)
{
    const mf_packed_field field = mf_packed_field_of(row.block, column);
    const size_t bit = field.first_bit + row.skipped_bits;
    uint64_t bits = 0;
    __builtin_memcpy(&bits, (const char *)row.block + bit / 8, sizeof bits);
    return bits >> bit % 8 & UINT64_MAX >> field.unused_bits;
}

/* Of a cell that is not null. */
static inline int64_t mf_packed_number(mf_packed_row row, size_t column)
{
    return (int64_t)(mf_packed_field_of(row.block, column).base + mf_packed_code(row, column));
}

static inline int64_t mf_packed_cell(mf_packed_row row, size_t column)
{
    return mf_packed_code(row, column) == 0 ? MF_NULL_INT : mf_packed_number(row, column);
}

static inline int64_t mf_packed_at(const mf_packed *packed, size_t row, size_t column)
{
    return mf_packed_cell(mf_packed_row_at(packed, row), column);
}

MF_END_DECLS

#endif
