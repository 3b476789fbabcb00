#include <errno.h>
#include <math.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>
#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "table files are little-endian");

#define MAGIC "moeflow tables\n"
#define MAGIC_BYTES (sizeof MAGIC - 1)
#define FORMAT_VERSION 1
#define MAX_NUMBER_BYTES 10
#define BLOCK_ROWS ((size_t)256)
#define MAX_DECIMALS 18
#define READ_BYTES ((size_t)64 * 1024)
#define STORED_FLAGS (MF_TABLE_CROSSES | MF_TABLE_RESULT | MF_TABLE_DISTINCT | MF_TABLE_UNSOURCED)

bool mf_table_is_private(const mf_table *table)
{
    return strchr(table->name, ':') != NULL;
}

typedef struct encoder {
    mf_buffer *out;
    mf_groups strings;
} encoder;

static char *write_number(char *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    return at;
}

static void put_number(encoder *self, uint64_t number)
{
    char *const start = mf_buffer_reserve(self->out, MAX_NUMBER_BYTES);
    self->out->size_bytes += (size_t)(write_number(start, number) - start);
}

/* Returns the string's number in the file. */
static uint32_t put_string(encoder *self, mf_str id)
{
    const size_t known_count = self->strings.count;
    const uint32_t number = mf_groups_add(&self->strings, MF_KEY(id));
    put_number(self, number);
    if (number == known_count) {
        const char *text = mf_text(self->out->ctx, id);
        put_number(self, strlen(text));
        mf_put(self->out, text);
    }
    return number;
}

static void put_text(encoder *self, const char *text)
{
    put_string(self, mf_intern(self->out->ctx, text ? text : ""));
}

static void put_ints(encoder *self, const int64_t *values, size_t count)
{
    uint64_t previous = 0;
    for (size_t first = 0; first < count; first += BLOCK_ROWS) {
        char *const start = mf_buffer_reserve(self->out, BLOCK_ROWS * MAX_NUMBER_BYTES);
        char *at = start;
        for (size_t row = first; row < MF_MIN(first + BLOCK_ROWS, count); row++) {
            const uint64_t step = (uint64_t)values[row] - previous;
            at = write_number(at, step << 1 ^ (0 - (step >> 63)));
            previous += step;
        }
        self->out->size_bytes += (size_t)(at - start);
    }
}

static void put_reals(encoder *self, const double *values, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        /* NaNs differ in their bits between machines. */
        const double value = isnan(values[row]) ? (double)NAN : values[row];
        mf_put_bytes(self->out, &value, sizeof value);
    }
}

static void put_strings(encoder *self, const mf_str *ids, size_t count)
{
    uint32_t number = 0;
    for (size_t row = 0; row < count; row++) {
        if (row > 0 && ids[row] == ids[row - 1])
            put_number(self, number);
        else
            number = put_string(self, ids[row]);
    }
}

static void put_cells(encoder *self, const mf_column *column, size_t row_count)
{
    if (column->decl.type == MF_INT)
        put_ints(self, column->ints, row_count);
    else if (column->decl.type == MF_REAL)
        put_reals(self, column->reals, row_count);
    else
        put_strings(self, column->strs, row_count);
}

static void put_table(encoder *self, const mf_table *table)
{
    put_text(self, table->name);
    put_text(self, table->help);
    put_number(self, table->flags & STORED_FLAGS);
    put_number(self, table->row_count);
    put_number(self, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        const mf_column *column = &table->columns[i];
        put_text(self, column->decl.name);
        put_text(self, column->decl.unit);
        put_text(self, column->decl.help);
        put_number(self, column->decl.type);
        put_number(self, column->decl.decimals);
        put_number(self, column->decl.flags);
        put_cells(self, column, table->row_count);
    }
}

void mf_put_tables(mf_buffer *buffer, const mf_table *const *tables, size_t table_count)
{
    encoder self = {buffer, mf_groups_create(buffer->ctx, 1)};
    mf_groups_add(&self.strings, MF_KEY(MF_NULL_STR));
    put_number(&self, table_count);
    for (size_t i = 0; i < table_count; i++)
        put_table(&self, tables[i]);
    mf_groups_release(&self.strings);
}

static int compare_names(const void *user, uint32_t a, uint32_t b)
{
    const mf_table *const *tables = (const mf_table *const *)user;
    return strcmp(tables[a]->name, tables[b]->name);
}

/* Whether a section, a chart or a sheet shows the table. */
static bool is_shown(mf_context *ctx, const mf_table *table, const mf_table *const *tables,
                     size_t table_count)
{
    const mf_str name = mf_intern(ctx, table->name);
    for (size_t i = 0; i < table_count; i++) {
        const mf_str *shown = mf_find_strs(tables[i], "table");
        for (size_t row = 0; shown && row < tables[i]->row_count; row++) {
            if (shown[row] == name)
                return true;
        }
    }
    return false;
}

void mf_put_table_file(mf_buffer *buffer, const mf_table *const *tables, size_t table_count)
{
    mf_context *ctx = buffer->ctx;
    uint32_t *by_name = mf_row_numbers(ctx, table_count);
    mf_sort_rows(ctx, by_name, table_count, compare_names, (const void *)tables);
    MF_VECTOR(const mf_table *) stored = {0};
    for (size_t i = 0; i < table_count; i++) {
        const mf_table *table = tables[by_name[i]];
        if (!mf_table_is_private(table) || is_shown(ctx, table, tables, table_count))
            *MF_PUSH(ctx, &stored) = table;
    }
    mf_buffer file = mf_buffer_create(ctx);
    mf_put(&file, MAGIC);
    mf_put_char(&file, FORMAT_VERSION);
    mf_put_tables(&file, stored.items, stored.count);
    const uint64_t checksum = mf_hash_bytes(file.data, file.size_bytes, 0);
    mf_put_bytes(buffer, file.data, file.size_bytes);
    mf_put_bytes(buffer, &checksum, sizeof checksum);
    mf_buffer_close(&file);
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
    self->left = (mf_bytes){self->left.data + size_bytes, self->left.size - size_bytes};
    return self->left.data - size_bytes;
}

static uint64_t take_number(decoder *self, uint64_t max)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const char *byte = take_bytes(self, 1);
        number |= byte ? (uint64_t)(*byte & 0x7f) << shift : 0;
        if (!byte || !(*byte & 0x80))
            break;
    }
    self->is_damaged |= number > max;
    return self->is_damaged ? 0 : number;
}

static mf_str take_string(decoder *self)
{
    const uint64_t number = take_number(self, self->strings.count);
    if (number == self->strings.count) {
        const uint64_t size_bytes = take_number(self, UINT64_MAX);
        const char *text = take_bytes(self, size_bytes);
        self->is_damaged |= text && memchr(text, '\0', size_bytes);
        *MF_PUSH(self->ctx, &self->strings) =
            self->is_damaged ? MF_NULL_STR : mf_intern_bytes(self->ctx, text, size_bytes);
    }
    return self->strings.items[number];
}

static const char *take_text(decoder *self)
{
    return mf_text(self->ctx, take_string(self));
}

static void take_cells(decoder *self, mf_column *column, size_t row_count)
{
    if (column->decl.type == MF_INT) {
        column->ints = MF_NEW(self->ctx, int64_t, row_count);
        uint64_t value = 0;
        for (size_t row = 0; row < row_count; row++) {
            const uint64_t number = take_number(self, UINT64_MAX);
            value += number >> 1 ^ (0 - (number & 1));
            column->ints[row] = (int64_t)value;
        }
    } else if (column->decl.type == MF_REAL) {
        column->reals = MF_NEW(self->ctx, double, row_count);
        const char *cells = take_bytes(self, row_count * sizeof(double));
        if (cells)
            memcpy(column->reals, cells, row_count * sizeof(double));
    } else {
        column->strs = MF_NEW(self->ctx, mf_str, row_count);
        for (size_t row = 0; row < row_count; row++)
            column->strs[row] = take_string(self);
    }
}

/* A cell takes a byte at least, so no count may exceed the bytes that are left. */
static mf_table take_table(decoder *self)
{
    mf_table table = {.struct_size = sizeof(mf_table)};
    table.name = take_text(self);
    table.help = take_text(self);
    table.flags = (uint32_t)take_number(self, STORED_FLAGS);
    table.row_count = take_number(self, MF_MAX_ROWS);
    const size_t column_count = take_number(self, self->left.size / MF_MAX(table.row_count, 1));
    table.columns = MF_NEW(self->ctx, mf_column, column_count);
    while (table.column_count < column_count && !self->is_damaged) {
        mf_column *column = &table.columns[table.column_count++];
        column->decl.name = take_text(self);
        column->decl.unit = take_text(self);
        column->decl.help = take_text(self);
        column->decl.type = (mf_type)take_number(self, MF_STR);
        column->decl.decimals = (uint32_t)take_number(self, MAX_DECIMALS);
        column->decl.flags = (uint32_t)take_number(self, UINT32_MAX);
        self->is_damaged |= column->decl.type < MF_INT;
        take_cells(self, column, table.row_count);
    }
    return table;
}

bool mf_parse_tables(mf_context *ctx, mf_bytes bytes, mf_stored_tables *tables)
{
    decoder self = {.ctx = ctx, .left = bytes};
    *tables = (mf_stored_tables){0};
    *MF_PUSH(ctx, &self.strings) = MF_NULL_STR;
    for (uint64_t count = take_number(&self, bytes.size); count > 0 && !self.is_damaged; count--) {
        const mf_table table = take_table(&self);
        *MF_PUSH(ctx, tables) = table;
    }
    mf_free(ctx, self.strings.items);
    return !self.is_damaged && self.left.size == 0;
}

static mf_status fail_as_damaged(mf_context *ctx, const char *path, const char *sign)
{
    mf_hint(ctx, "copy the folder again, or repeat the command that run.json records");
    return mf_fail(ctx, "%s is damaged: %s", path, sign);
}

static mf_status decode(mf_context *ctx, const char *path, mf_bytes file, mf_stored_tables *tables)
{
    uint64_t checksum = 0;
    if (file.size <= MAGIC_BYTES + sizeof checksum || memcmp(file.data, MAGIC, MAGIC_BYTES) != 0)
        return fail_as_damaged(ctx, path, "it does not start as a table file");
    const size_t checked_bytes = file.size - sizeof checksum;
    const int version = (unsigned char)file.data[MAGIC_BYTES];
    if (version != FORMAT_VERSION) {
        mf_hint(ctx, "use the moeflow version that run.json names, or analyze the profile again");
        return mf_fail(ctx, "%s has result format %d, and this moeflow reads format %d", path,
                       version, FORMAT_VERSION);
    }
    memcpy(&checksum, file.data + checked_bytes, sizeof checksum);
    if (checksum != mf_hash_bytes(file.data, checked_bytes, 0))
        return fail_as_damaged(ctx, path, "it was cut short or changed");
    const mf_bytes body = {file.data + MAGIC_BYTES + 1, checked_bytes - MAGIC_BYTES - 1};
    if (!mf_parse_tables(ctx, body, tables))
        return fail_as_damaged(ctx, path, "its tables do not fit its size");
    return MF_OK;
}

bool mf_is_table_file(const char *path)
{
    char start[MAGIC_BYTES] = "";
    FILE *file = mf_is_file(path) ? fopen(path, "rbe") : NULL;
    const bool is_read = file && fread(start, sizeof start, 1, file) == 1;
    if (file)
        (void)fclose(file);
    return is_read && memcmp(start, MAGIC, MAGIC_BYTES) == 0;
}

mf_status mf_read_table_file(mf_context *ctx, const char *path, mf_stored_tables *tables)
{
    *tables = (mf_stored_tables){0};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return mf_fail(ctx, "cannot read %s: %s", path, mf_errno_text(ctx, errno));
    mf_buffer bytes = mf_buffer_create(ctx);
    while (!feof(file) && !ferror(file))
        bytes.size_bytes += fread(mf_buffer_reserve(&bytes, READ_BYTES), 1, READ_BYTES, file);
    const mf_status status =
        ferror(file) ? mf_fail(ctx, "cannot read %s: %s", path, mf_errno_text(ctx, errno))
                     : decode(ctx, path, (mf_bytes){bytes.data, bytes.size_bytes}, tables);
    (void)fclose(file);
    mf_buffer_close(&bytes);
    return status;
}
