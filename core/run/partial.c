/* Layout, in little-endian 64-bit words: the magic, the version, the table count, the tables, and
 * a hash of all before it.
 *
 *   table:  name, help, flags, row count, column count, columns
 *   column: name, unit, help, type, decimals, flags, one word or one string per row
 *   string: a number; 0 is null, and the first use of a number is followed by size and bytes */
#include "run/partial.h"

#include "host/string_pool.h"
#include <errno.h>
#include <moeflow/sdk.h>
#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "partials are little-endian");

#define PARTIAL_MAGIC 0x776f6c66656f6d89U /* "\x89moeflow" */
#define PARTIAL_VERSION 1
#define WORD_BYTES sizeof(uint64_t)

typedef struct encoder {
    mf_buffer out;
    mf_groups strings;
} encoder;

static void put_word(encoder *self, uint64_t word)
{
    mf_put_bytes(&self->out, &word, sizeof word);
}

static void put_string(encoder *self, mf_str id)
{
    const size_t known_count = self->strings.count;
    const uint32_t number = mf_groups_add(&self->strings, MF_KEY(id));
    put_word(self, number);
    if (number == known_count) {
        put_word(self, strlen(string_text(id)));
        mf_put(&self->out, string_text(id));
    }
}

static void put_table(encoder *self, const mf_table *table)
{
    put_string(self, string_intern(table->name));
    put_string(self, string_intern(table->help));
    put_word(self, table->flags);
    put_word(self, table->row_count);
    put_word(self, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        const mf_column *column = &table->columns[i];
        put_string(self, string_intern(column->decl.name));
        put_string(self, string_intern(column->decl.unit));
        put_string(self, string_intern(column->decl.help));
        put_word(self, column->decl.type);
        put_word(self, column->decl.decimals);
        put_word(self, column->decl.flags);
        for (size_t row = 0; column->strs && row < table->row_count; row++)
            put_string(self, column->strs[row]);
        if (!column->strs)
            mf_put_bytes(&self->out, column->ints ? (void *)column->ints : (void *)column->reals,
                         table->row_count * WORD_BYTES);
    }
}

mf_buffer partial_encode(mf_context *ctx, const store *tables)
{
    encoder self = {mf_buffer_create(ctx), mf_groups_create(ctx, 1)};
    mf_groups_add(&self.strings, MF_KEY(MF_NULL_STR));
    put_word(&self, PARTIAL_MAGIC);
    put_word(&self, PARTIAL_VERSION);
    put_word(&self, tables->count);
    for (size_t i = 0; i < tables->count; i++)
        put_table(&self, tables->tables[i]);
    put_word(&self, mf_hash_bytes(self.out.data, self.out.size_bytes, 0));
    mf_groups_release(&self.strings);
    return self.out;
}

/* Once it is damaged it reads zeros, so that only loops need to check. */
typedef struct decoder {
    mf_context *ctx;
    mf_bytes left;
    bool is_damaged;
    MF_VECTOR(mf_str) strings;
} decoder;

static const char *take_bytes(decoder *self, uint64_t size_bytes)
{
    self->is_damaged |= size_bytes > self->left.size;
    if (self->is_damaged)
        return NULL;
    const char *taken = self->left.data;
    self->left = (mf_bytes){taken + size_bytes, self->left.size - size_bytes};
    return taken;
}

static uint64_t take_word(decoder *self)
{
    uint64_t word = 0;
    const char *bytes = take_bytes(self, sizeof word);
    if (bytes)
        memcpy(&word, bytes, sizeof word);
    return word;
}

static mf_str take_string(decoder *self)
{
    const uint64_t number = take_word(self);
    if (number == self->strings.count) {
        const uint64_t size_bytes = take_word(self);
        const char *text = take_bytes(self, size_bytes);
        *MF_PUSH(self->ctx, &self->strings) =
            text ? string_intern_bytes(text, size_bytes) : MF_NULL_STR;
    }
    self->is_damaged |= number >= self->strings.count;
    return self->is_damaged ? MF_NULL_STR : self->strings.items[number];
}

static void take_column(decoder *self, mf_table *table)
{
    mf_column_decl decl = {0};
    decl.name = string_text(take_string(self));
    decl.unit = string_text(take_string(self));
    decl.help = string_text(take_string(self));
    const uint64_t type = take_word(self);
    decl.decimals = (uint32_t)take_word(self);
    decl.flags = (uint32_t)take_word(self);
    self->is_damaged |=
        type < MF_INT || type > MF_STR || table->row_count > self->left.size / WORD_BYTES;
    if (self->is_damaged)
        return;
    decl.type = (mf_type)type;
    const size_t index = table_add_column(table, &decl);
    const mf_column *column = &table->columns[index];
    for (size_t row = 0; column->strs && row < table->row_count; row++)
        column->strs[row] = take_string(self);
    const char *cells = column->strs ? NULL : take_bytes(self, table->row_count * WORD_BYTES);
    if (cells)
        memcpy(column->ints ? (void *)column->ints : (void *)column->reals, cells,
               table->row_count * WORD_BYTES);
}

static mf_table *take_table(decoder *self)
{
    mf_table_decl decl = {0};
    decl.name = string_text(take_string(self));
    decl.help = string_text(take_string(self));
    decl.flags = (uint32_t)take_word(self);
    const uint64_t row_count = take_word(self);
    const uint64_t column_count = take_word(self);
    mf_table *table = table_create(&decl);
    self->is_damaged |= row_count > MF_MAX_ROWS;
    table_resize(table, self->is_damaged ? 0 : row_count);
    for (uint64_t i = 0; i < column_count && !self->is_damaged; i++)
        take_column(self, table);
    return table;
}

mf_status partial_decode(mf_context *ctx, mf_bytes encoded, store *tables)
{
    decoder self = {.ctx = ctx, .left = encoded};
    if (take_word(&self) != PARTIAL_MAGIC)
        return mf_fail(ctx, "not a moeflow partial");
    const uint64_t version = take_word(&self);
    if (version != PARTIAL_VERSION)
        return mf_fail(ctx, "a partial of format %llu, where this moeflow reads format %d",
                       (unsigned long long)version, PARTIAL_VERSION);
    const uint64_t hash = mf_hash_bytes(encoded.data, encoded.size - WORD_BYTES, 0);
    if (memcmp(&hash, encoded.data + encoded.size - WORD_BYTES, WORD_BYTES) != 0)
        return mf_fail(ctx, "the partial is damaged: its checksum is wrong");
    *MF_PUSH(ctx, &self.strings) = MF_NULL_STR;
    for (uint64_t count = take_word(&self); count > 0 && !self.is_damaged; count--)
        store_add(tables, take_table(&self));
    mf_free(ctx, self.strings.items);
    if (self.is_damaged || self.left.size != WORD_BYTES)
        return mf_fail(ctx, "the partial is damaged: its tables do not fit its size");
    return MF_OK;
}

mf_status partial_save(mf_context *ctx, const store *tables, const char *path)
{
    mf_buffer encoded = partial_encode(ctx, tables);
    FILE *file = fopen(path, "wbe");
    bool is_saved = file && fwrite(encoded.data, encoded.size_bytes, 1, file) == 1;
    is_saved = file && fclose(file) == 0 && is_saved;
    const int error_number = errno;
    mf_buffer_close(&encoded);
    return is_saved ? MF_OK
                    : mf_fail(ctx, "cannot write %s: %s", path, mf_errno_text(ctx, error_number));
}

mf_status partial_load(mf_context *ctx, const char *path, store *tables)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return mf_fail(ctx, "cannot read %s: %s", path, mf_errno_text(ctx, errno));
    mf_buffer encoded = mf_buffer_create(ctx);
    for (size_t size_bytes = 1; size_bytes > 0; encoded.size_bytes += size_bytes)
        size_bytes = fread(mf_buffer_reserve(&encoded, BUFSIZ), 1, BUFSIZ, file);
    (void)fclose(file);
    const mf_status status =
        partial_decode(ctx, (mf_bytes){encoded.data, encoded.size_bytes}, tables);
    mf_buffer_close(&encoded);
    return status == MF_OK ? MF_OK : mf_fail(ctx, "cannot use %s", path);
}
