#include "row_parser.h"

#include <moeflow/sdk/csv_read.h>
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

row_state mf_row_parser_feed(row_parser *row, const mf_line *line)
{
    if (row->state != ROW_OPEN) {
        row->fields.count = row->bytes.size_bytes = 0;
        row->has_content = false;
        row->state = ROW_OPEN;
    }
    line->text[line->size_bytes] = '\n';
    csv_parse(&row->parser, line->text, line->size_bytes + 1, add_field, end_row, row);
    line->text[line->size_bytes] = '\0';
    if (csv_error(&row->parser) != CSV_SUCCESS)
        row->state = ROW_FIELD_TOO_LONG;
    return row->state;
}
