#include <errno.h>
#include <iconv.h>
#include <moeflow/sdk/draft/encoding.h>
#include <moeflow/sdk/general/lines.h>
#include <moeflow/sdk/general/stream.h>
#include <moeflow/sdk/general/text.h>
#include <string.h>

#define BLOCK_BYTES ((size_t)64 * 1024)
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
#define UTF16_UNIT_BYTES 2

struct mf_lines {
    mf_context *ctx;
    const char *path;
    mf_stream *stream; /* NULL for a peek */
    bool has_ended, has_failed;
    const char *encoding; /* NULL for UTF-8 */
    iconv_t converter;    /* NULL for UTF-8, and when the system lacks one */
    char *block;
    size_t held_bytes; /* at the start of `block`: a character that the last read cut in two */
    mf_buffer text;    /* UTF-8 */
    size_t start;      /* of the next line in `text` */
    size_t next_lf;    /* no LF lies between `start` and here */
    size_t line_count;
};

static void put_converted(mf_lines *lines, char *data, size_t size_bytes)
{
    while (size_bytes > 0) {
        size_t room_bytes = 2 * size_bytes;
        char *const start = mf_buffer_reserve(&lines->text, room_bytes);
        char *end = start;
        const bool is_bad =
            iconv(lines->converter, &data, &size_bytes, &end, &room_bytes) == (size_t)-1 &&
            errno == EILSEQ;
        lines->text.size_bytes += (size_t)(end - start);
        if (!is_bad)
            break;
        mf_put(&lines->text, REPLACEMENT_CHARACTER);
        data += UTF16_UNIT_BYTES;
        size_bytes -= UTF16_UNIT_BYTES;
    }
    memmove(lines->block, data, size_bytes);
    lines->held_bytes = size_bytes;
}

static void put_block(mf_lines *lines, char *data, size_t size_bytes)
{
    if (lines->converter)
        put_converted(lines, data, size_bytes);
    else if (!lines->encoding)
        mf_put_bytes(&lines->text, data, size_bytes);
}

static void put_first_block(mf_lines *lines, size_t size_bytes)
{
    const mf_byte_order_mark mark = mf_find_mark(lines->block, size_bytes);
    lines->encoding = mark.encoding;
    lines->converter = mark.encoding ? iconv_open("UTF-8", mark.encoding) : NULL;
    if ((intptr_t)lines->converter == -1)
        lines->converter = NULL;
    put_block(lines, lines->block + mark.size_bytes, size_bytes - mark.size_bytes);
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
    const size_t held_bytes = lines->held_bytes;
    const size_t size_bytes = held_bytes + mf_stream_read(lines->stream, lines->block + held_bytes,
                                                          BLOCK_BYTES - held_bytes);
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

static mf_lines *peek(mf_context *ctx, const char *path, size_t size_bytes)
{
    mf_lines *lines = create_lines(ctx, path, size_bytes);
    lines->has_ended = true;
    put_first_block(lines, mf_stream_peek(ctx, path, lines->block, size_bytes));
    if (lines->converter)
        iconv_close(lines->converter);
    lines->converter = NULL;
    return lines;
}

char *mf_peek_text(mf_context *ctx, const char *path, size_t size_bytes)
{
    mf_lines *lines = peek(ctx, path, size_bytes);
    char *text = mf_copy_text(ctx, lines->text.data, lines->text.size_bytes);
    mf_lines_close(lines);
    return text;
}

mf_lines *mf_lines_peek(mf_context *ctx, const char *path, size_t size_bytes)
{
    mf_lines *lines = peek(ctx, path, size_bytes);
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
    if (lines->encoding && !lines->converter) {
        mf_hint(ctx, "save it as UTF-8");
        return mf_fail(ctx, "%s: this system's iconv cannot read %s", lines->path, lines->encoding);
    }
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
    if (lines->converter)
        iconv_close(lines->converter);
    mf_buffer_close(&lines->text);
    mf_free(lines->ctx, lines->block);
    mf_free(lines->ctx, lines);
    return status;
}
