#include <moeflow/sdk/lines.h>
#include <moeflow/sdk/stream.h>
#include <moeflow/sdk/text.h>
#include <string.h>

#define BLOCK_BYTES ((size_t)64 * 1024)
#define REPLACEMENT_CHARACTER 0xfffdU

typedef enum text_encoding { UTF8, UTF16_LITTLE, UTF16_BIG } text_encoding;

struct mf_lines {
    mf_context *ctx;
    const char *path;
    mf_stream *stream; /* NULL for a peek */
    bool has_ended, has_failed;
    text_encoding encoding;
    uint32_t high_surrogate; /* waiting for its partner, or 0 */
    unsigned char *block;
    mf_buffer text; /* UTF-8 */
    size_t start;   /* of the next line in `text` */
    size_t next_lf; /* no LF lies between `start` and here */
    size_t line_count;
};

static void put_code_point(mf_buffer *text, uint32_t code)
{
    static const unsigned char lead_marks[] = {0x00, 0xc0, 0xe0, 0xf0};
    const int tail_count = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    mf_put_char(text, (char)(lead_marks[tail_count] | code >> (6 * tail_count)));
    for (int tail = tail_count - 1; tail >= 0; tail--)
        mf_put_char(text, (char)(0x80 | (code >> (6 * tail) & 0x3f)));
}

static void put_utf16_unit(mf_lines *lines, uint32_t unit)
{
    const bool is_high = unit >> 10 == 0x36;
    const bool is_low = unit >> 10 == 0x37;
    const uint32_t high = lines->high_surrogate;
    lines->high_surrogate = is_high ? unit : 0;
    if (high && is_low) {
        put_code_point(&lines->text, 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)));
        return;
    }
    if (high)
        put_code_point(&lines->text, REPLACEMENT_CHARACTER);
    if (!is_high)
        put_code_point(&lines->text, is_low ? REPLACEMENT_CHARACTER : unit);
}

static void put_block(mf_lines *lines, const unsigned char *data, size_t size_bytes)
{
    if (lines->encoding == UTF8) {
        mf_put_bytes(&lines->text, data, size_bytes);
        return;
    }
    const size_t high_byte = lines->encoding == UTF16_LITTLE;
    for (size_t i = 0; i + 1 < size_bytes; i += 2)
        put_utf16_unit(lines, (uint32_t)data[i + high_byte] << 8 | data[i + 1 - high_byte]);
}

static void put_first_block(mf_lines *lines, size_t size_bytes)
{
    static const char *const marks[] = {
        [UTF8] = "\xef\xbb\xbf", [UTF16_LITTLE] = "\xff\xfe", [UTF16_BIG] = "\xfe\xff"};
    size_t mark_bytes = 0;
    for (size_t i = 0; i < MF_COUNT_OF(marks); i++) {
        if (size_bytes >= strlen(marks[i]) && !memcmp(lines->block, marks[i], strlen(marks[i]))) {
            lines->encoding = (text_encoding)i;
            mark_bytes = strlen(marks[i]);
        }
    }
    put_block(lines, lines->block + mark_bytes, size_bytes - mark_bytes);
}

static mf_lines *create_lines(mf_context *ctx, const char *path, size_t block_bytes)
{
    mf_lines *lines = MF_NEW(ctx, mf_lines, 1);
    lines->ctx = ctx;
    lines->path = mf_stream_name(path);
    lines->block = mf_realloc(ctx, NULL, block_bytes, 1);
    lines->text = mf_buffer_create(ctx);
    mf_buffer_reserve(&lines->text, 1);
    return lines;
}

static size_t read_block(mf_lines *lines)
{
    const size_t size_bytes = mf_stream_read(lines->stream, lines->block, BLOCK_BYTES);
    lines->has_ended = size_bytes < BLOCK_BYTES;
    return size_bytes;
}

mf_status mf_lines_open(mf_context *ctx, const char *path, mf_lines **lines)
{
    mf_stream *stream = NULL;
    MF_TRY(mf_stream_open(ctx, path, &stream));
    *lines = create_lines(ctx, path, BLOCK_BYTES);
    (*lines)->stream = stream;
    put_first_block(*lines, read_block(*lines));
    return MF_OK;
}

mf_lines *mf_lines_peek(mf_context *ctx, const char *path, size_t size_bytes)
{
    mf_lines *lines = create_lines(ctx, path, size_bytes);
    lines->has_ended = true;
    put_first_block(lines, mf_stream_peek(ctx, path, lines->block, size_bytes));
    if (memchr(lines->text.data, '\0', MF_MIN(lines->text.size_bytes, 1024)))
        lines->text.size_bytes = 0;
    return lines;
}

/* The offset of the first CR or LF from `from`, or the size of the text. */
static size_t find_line_end(mf_lines *lines, size_t from)
{
    const char *data = lines->text.data;
    const size_t lf_from = MF_MAX(from, lines->next_lf);
    const char *lf = memchr(data + lf_from, '\n', lines->text.size_bytes - lf_from);
    lines->next_lf = lf ? (size_t)(lf - data) : lines->text.size_bytes;
    const char *cr = memchr(data + from, '\r', lines->next_lf - from);
    return cr ? (size_t)(cr - data) : lines->next_lf;
}

/* Drops the lines that were read, and adds a block. */
static void refill(mf_lines *lines)
{
    mf_buffer *text = &lines->text;
    if (lines->start > 0)
        memmove(text->data, text->data + lines->start, text->size_bytes - lines->start);
    text->size_bytes -= lines->start;
    lines->next_lf -= lines->start;
    lines->start = 0;
    put_block(lines, lines->block, read_block(lines));
}

bool mf_lines_next(mf_lines *lines, mf_line *line)
{
    mf_buffer *text = &lines->text;
    size_t end = find_line_end(lines, lines->start);
    /* The byte after a CR must be at hand too, to tell CR from CRLF. */
    while (end + 1 >= text->size_bytes && !lines->has_ended &&
           end - lines->start <= MF_MAX_LINE_BYTES) {
        const size_t searched_bytes = end - lines->start;
        refill(lines);
        end = find_line_end(lines, searched_bytes);
    }
    if (end - lines->start > MF_MAX_LINE_BYTES)
        lines->has_failed = true;
    if (lines->has_failed || lines->start == text->size_bytes)
        return false;

    const bool has_ending = end < text->size_bytes;
    const bool is_crlf = end + 1 < text->size_bytes && !memcmp(text->data + end, "\r\n", 2);
    if (!has_ending)
        mf_buffer_reserve(text, 1);
    text->data[end] = '\0';
    *line =
        (mf_line){text->data + lines->start, end - lines->start, ++lines->line_count, has_ending};
    lines->start = end + has_ending + is_crlf;
    return true;
}

static mf_status close_stream(mf_lines *lines)
{
    mf_context *ctx = lines->ctx;
    const mf_stream_damage damage = mf_stream_damage_of(lines->stream);
    MF_TRY(mf_stream_close(lines->stream));
    if (lines->has_failed) {
        mf_hint(ctx, "check that it is a text file");
        return mf_fail(ctx, "%s:%zu: the line is longer than %zu MiB", lines->path,
                       lines->line_count + 1, MF_MAX_LINE_BYTES >> 20);
    }
    if (damage != MF_STREAM_INTACT)
        mf_warn(ctx, "%s: the compressed data %s; only %zu line(s) could be read", lines->path,
                damage == MF_STREAM_CUT ? "ends early" : "is corrupt", lines->line_count);
    return MF_OK;
}

mf_status mf_lines_close(mf_lines *lines)
{
    const mf_status status = lines->stream ? close_stream(lines) : MF_OK;
    mf_buffer_close(&lines->text);
    mf_free(lines->ctx, lines->block);
    mf_free(lines->ctx, lines);
    return status;
}
