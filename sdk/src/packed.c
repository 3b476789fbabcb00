#include <moeflow/sdk/draft/packed.h>
#include <moeflow/sdk/draft/search.h>
#include <string.h>

_Static_assert(sizeof(mf_packed_head) == 8 && sizeof(mf_packed_field) == 16, "they fill words");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bits are counted from the lowest");

/* A longer cell fits 8 bytes only from a byte's first bit. Its block then has whole bytes. */
enum { MAX_UNALIGNED_BITS = 57 };

static size_t first_cell_bit(size_t width)
{
    return 8 * (sizeof(mf_packed_head) + width * sizeof(mf_packed_field));
}

static size_t word_count_of(mf_packed_head head)
{
    return (first_cell_bit(head.width) + (size_t)head.row_count * head.row_bits + 63) / 64 + 1;
}

mf_packer mf_packer_create(mf_context *ctx, size_t width)
{
    if (width == 0 || width > MF_PACKED_MAX_WIDTH)
        mf_panic(ctx, "a packed row has 1 to %d cells", MF_PACKED_MAX_WIDTH);
    return (mf_packer){ctx, width, .cells = MF_NEW(ctx, int64_t, width * MF_PACKED_BLOCK_ROWS)};
}

static uint64_t code_of(int64_t cell, uint64_t base)
{
    return cell == MF_NULL_INT ? 0 : (uint64_t)cell - base;
}

static mf_packed_field fit_field(const int64_t *cells, size_t count)
{
    int64_t least = INT64_MAX, most = MF_NULL_INT;
    for (size_t i = 0; i < count; i++) {
        least = cells[i] == MF_NULL_INT ? least : MF_MIN(least, cells[i]);
        most = MF_MAX(most, cells[i]);
    }
    const uint64_t base = (uint64_t)least - 1;
    return (mf_packed_field){base,
                             .unused_bits = (uint32_t)__builtin_clzll(code_of(most, base) | 1)};
}

static mf_packed_head fit_block(const mf_packer *self, size_t row_count, mf_packed_field *fields)
{
    bool needs_bytes = false;
    for (size_t column = 0; column < self->width; column++) {
        fields[column] = fit_field(self->cells + column * MF_PACKED_BLOCK_ROWS, row_count);
        needs_bytes |= 64 - fields[column].unused_bits > MAX_UNALIGNED_BITS;
    }
    mf_packed_head head = {(uint16_t)row_count, 0, (uint16_t)self->width};
    for (mf_packed_field *field = fields; field < fields + self->width; field++) {
        field->first_bit = (uint32_t)first_cell_bit(self->width) + head.row_bits;
        field->unused_bits -= needs_bytes ? field->unused_bits % 8 : 0;
        head.row_bits = (uint16_t)(head.row_bits + 64 - field->unused_bits);
    }
    head.word_count = (uint16_t)word_count_of(head);
    return head;
}

static int64_t *add_words(mf_packer *self, size_t count)
{
    while (self->words.count + count > self->words.capacity)
        self->words.items =
            mf_grow(self->ctx, self->words.items, &self->words.capacity, sizeof(int64_t));
    self->words.count += count;
    return memset(self->words.items + self->words.count - count, 0, count * sizeof(int64_t));
}

static void add_block(mf_packer *self, size_t row_count)
{
    mf_packed_field fields[MF_PACKED_MAX_WIDTH] = {0};
    const mf_packed_head head = fit_block(self, row_count, fields);
    uint64_t *word = (uint64_t *)add_words(self, head.word_count);
    memcpy(word, &head, sizeof head);
    memcpy(word + 1, fields, self->width * sizeof *fields);
    word += first_cell_bit(self->width) / 64;
    uint64_t bits = 0;
    for (size_t row = 0, bit_count = 0; row < row_count; row++) {
        for (size_t column = 0; column < self->width; column++) {
            const uint64_t code =
                code_of(self->cells[column * MF_PACKED_BLOCK_ROWS + row], fields[column].base);
            const size_t room = 64 - bit_count;
            bits |= code << bit_count;
            bit_count += 64 - fields[column].unused_bits;
            if (bit_count >= 64) {
                *word++ = bits;
                bits = code >> 1 >> (room - 1);
                bit_count -= 64;
            }
        }
    }
    *word = bits;
}

void mf_packer_add(mf_packer *packer, const int64_t *row)
{
    const size_t place = packer->row_count++ % MF_PACKED_BLOCK_ROWS;
    for (size_t column = 0; column < packer->width; column++)
        packer->cells[column * MF_PACKED_BLOCK_ROWS + place] = row[column];
    if (place + 1 == MF_PACKED_BLOCK_ROWS)
        add_block(packer, MF_PACKED_BLOCK_ROWS);
}

void mf_packer_skip_to(mf_packer *packer, size_t row_count)
{
    while (packer->row_count < row_count) {
        int64_t nulls[MF_PACKED_MAX_WIDTH];
        for (size_t column = 0; column < MF_PACKED_MAX_WIDTH; column++)
            nulls[column] = MF_NULL_INT;
        mf_packer_add(packer, nulls);
    }
}

static void add_last_block(mf_packer *self)
{
    if (self->row_count % MF_PACKED_BLOCK_ROWS > 0)
        add_block(self, self->row_count % MF_PACKED_BLOCK_ROWS);
    mf_free(self->ctx, self->cells);
}

void mf_packer_publish(mf_packer *packer, const mf_table_decl *decl)
{
    add_last_block(packer);
    mf_table *table = mf_table_create(packer->ctx, decl);
    const size_t first = table->row_count;
    mf_table_resize(packer->ctx, table, first + packer->words.count);
    if (packer->words.count > 0)
        memcpy(table->columns[0].ints + first, packer->words.items,
               packer->words.count * sizeof(int64_t));
    mf_free(packer->ctx, packer->words.items);
}

/* Whether every cell of the block can be read within `word_count` words. */
static bool is_block(const int64_t *words, size_t word_count, size_t width)
{
    const mf_packed_head head = mf_packed_head_of(words);
    if (head.width != width || head.row_count == 0 || head.row_count > MF_PACKED_BLOCK_ROWS ||
        head.word_count != word_count_of(head) || head.word_count > word_count)
        return false;
    size_t bit = first_cell_bit(width);
    for (size_t column = 0; column < width; column++) {
        const mf_packed_field field = mf_packed_field_of(words, column);
        if (field.first_bit != bit || field.unused_bits >= 64)
            return false;
        bit += 64 - field.unused_bits;
    }
    return bit == first_cell_bit(width) + head.row_bits;
}

static mf_packed index_blocks(mf_context *ctx, const int64_t *words, size_t first, size_t end,
                              size_t width)
{
    MF_VECTOR(mf_packed_block) blocks = {0};
    size_t row_count = 0;
    for (size_t at = first; at < end; at += mf_packed_head_of(words + at).word_count) {
        if (!is_block(words + at, end - at, width))
            mf_panic(ctx, "a table does not hold packed rows of %zu cells", width);
        const mf_packed_block next = {words + at, row_count};
        row_count += mf_packed_head_of(next.words).row_count;
        if (blocks.count * MF_PACKED_BLOCK_ROWS < row_count)
            *MF_PUSH(ctx, &blocks) = next;
    }
    return (mf_packed){row_count, blocks.items};
}

mf_packed mf_packer_finish(mf_packer *packer)
{
    add_last_block(packer);
    mf_packed made =
        index_blocks(packer->ctx, packer->words.items, 0, packer->words.count, packer->width);
    made.own_words = packer->words.items;
    return made;
}

mf_packed mf_packed_read(mf_context *ctx, const mf_table_decl *decl, size_t width)
{
    const mf_table *table = mf_table_find(ctx, decl->name);
    return table ? index_blocks(ctx, mf_ints(ctx, table, "packed"), 0, table->row_count, width)
                 : (mf_packed){0};
}

mf_packed mf_packed_read_source(mf_context *ctx, const mf_table_decl *decl, size_t width,
                                size_t source)
{
    const mf_table *table = mf_table_find(ctx, decl->name);
    if (!table)
        return (mf_packed){0};
    const int64_t *sources = mf_ints(ctx, table, "source");
    return index_blocks(ctx, mf_ints(ctx, table, "packed"),
                        mf_count_below(sources, table->row_count, (int64_t)source),
                        mf_count_below(sources, table->row_count, (int64_t)source + 1), width);
}

void mf_packed_release(mf_context *ctx, mf_packed *packed)
{
    mf_free(ctx, packed->blocks);
    mf_free(ctx, packed->own_words);
    *packed = (mf_packed){0};
}
