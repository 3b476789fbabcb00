#include "row_parser.h"

#include <moeflow/sdk/general/csv_read.h>
#include <stdlib.h>
#include <string.h>

/* libcsv keeps a closing quote in its buffer until it sees what follows. */
#define FIELD_BUFFER_BYTES (MF_CSV_MAX_FIELD_BYTES + 1)

/* libcsv asks for a whole buffer at once, so a second request is for a field past the limit. */
static void *allocate_once(void *block, size_t size_bytes)
{
    return block ? NULL : malloc(size_bytes);
}

static void start_parser(row_parser *row, char separator)
{
    csv_init(&row->parser, CSV_REPALL_NL);
    csv_set_delim(&row->parser, (unsigned char)separator);
    csv_set_blk_size(&row->parser, FIELD_BUFFER_BYTES);
    csv_set_realloc_func(&row->parser, allocate_once);
    row->state = ROW_WHOLE;
}

void mf_row_parser_init(mf_context *ctx, row_parser *row)
{
    *row = (row_parser){.bytes = mf_buffer_create(ctx)};
    start_parser(row, ',');
}

void mf_row_parser_release(row_parser *row)
{
    csv_free(&row->parser);
    mf_free(row->bytes.ctx, row->fields.items);
    mf_buffer_close(&row->bytes);
}

void mf_row_parser_restart(row_parser *row, char separator)
{
    if (row->state == ROW_WHOLE) {
        csv_set_delim(&row->parser, (unsigned char)separator);
        return;
    }
    csv_free(&row->parser);
    start_parser(row, separator);
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static void add_field(void *data, size_t size_bytes, void *user)
{
    row_parser *row = user;
    mf_buffer *bytes = &row->bytes;
    const char *text = data;
    for (; size_bytes > 0 && is_blank(*text); size_bytes--)
        text++;
    while (size_bytes > 0 && is_blank(text[size_bytes - 1]))
        size_bytes--;
    if (row->fields.count == MF_CSV_MAX_FIELDS ||
        bytes->size_bytes + size_bytes > MF_MAX_LINE_BYTES) {
        row->state = ROW_TOO_LARGE;
        return;
    }
    if (bytes->capacity_bytes - bytes->size_bytes <= size_bytes)
        mf_buffer_reserve(bytes, size_bytes + 1);
    *MF_PUSH(bytes->ctx, &row->fields) =
        (field_place){(uint32_t)bytes->size_bytes, (uint32_t)size_bytes};
    memcpy(bytes->data + bytes->size_bytes, text, size_bytes);
    bytes->data[bytes->size_bytes + size_bytes] = '\0';
    bytes->size_bytes += size_bytes + 1;
    row->has_content |= size_bytes > 0;
}

static void end_row(int terminator, void *user)
{
    (void)terminator;
    row_parser *row = user;
    if (row->state == ROW_OPEN)
        row->state = ROW_WHOLE;
}

/* The first `wanted` from `at`, a word at a time. One must come, and a word of room after it. */
static inline char *find_byte(char *at, char wanted)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first byte is the lowest");
    const uint64_t ones = 0x0101010101010101U;
    for (;; at += sizeof ones) {
        uint64_t word = 0;
        memcpy(&word, at, sizeof word);
        word ^= ones * (unsigned char)wanted;
        const uint64_t zeros = (word - ones) & ~word & ones << 7;
        if (zeros != 0)
            return at + __builtin_ctzll(zeros) / 8;
    }
}

/* Undoes the quoting of the field at `start` in place. Returns the byte after its closing quote,
 * or NULL when the line ends first. */
static char *unquote(char *start, const char *line_end, char **text_end)
{
    *text_end = start;
    for (char *at = start + 1; at < line_end; at++) {
        if (*at == '"' && *++at != '"')
            return at;
        *(*text_end)++ = *at;
    }
    return NULL;
}

/* Nearly every line is a whole row whose quotes enclose whole fields. Cutting that in place gives
 * the fields that libcsv does. With libcsv alone, `./dev bench kernels` takes 1.7 times the
 * processor time and misses its target. False leaves the line to libcsv. */
static bool split_regular_line(row_parser *row, const mf_line *line)
{
    if (line->size_bytes >= MF_CSV_MAX_FIELDS)
        return false;
    const char separator = (char)csv_get_delim(&row->parser);
    char *const first = mf_buffer_reserve(&row->bytes, line->size_bytes + 2 * sizeof(uint64_t));
    char *const line_end = mempcpy(first, line->text, line->size_bytes);
    memset(line_end, separator, 2 * sizeof(uint64_t));
    for (char *start = first, *next = NULL; start <= line_end; start = next + 1) {
        char *end = NULL;
        const bool is_quoted = *start == '"';
        next = is_quoted ? unquote(start, line_end, &end) : (end = find_byte(start, separator));
        if (!next || *next != separator)
            return false;
        while (start < end && is_blank(*start))
            start++;
        while (start < end && is_blank(end[-1]))
            end--;
        if (!is_quoted && *start == '"')
            return false;
        *end = '\0';
        *MF_PUSH(row->bytes.ctx, &row->fields) =
            (field_place){(uint32_t)(start - first), (uint32_t)(end - start)};
        row->has_content |= end > start;
    }
    return true;
}

static void begin_row(row_parser *row)
{
    row->fields.count = row->bytes.size_bytes = 0;
    row->has_content = false;
    row->state = ROW_OPEN;
}

row_state mf_row_parser_feed(row_parser *row, const mf_line *line)
{
    if (row->state != ROW_OPEN) {
        begin_row(row);
        if (split_regular_line(row, line))
            return row->state = ROW_WHOLE;
        begin_row(row);
    }
    line->text[line->size_bytes] = '\n';
    csv_parse(&row->parser, line->text, line->size_bytes + 1, add_field, end_row, row);
    line->text[line->size_bytes] = '\0';
    if (csv_error(&row->parser) != CSV_SUCCESS)
        row->state = ROW_FIELD_TOO_LONG;
    return row->state;
}
