#include "encoder.h"

#include <string.h>
#include <zlib.h>
#ifdef MOEFLOW_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

#define CHUNK_BYTES 65536
/* Each byte minus the one above it: charts are mostly rows that repeat, and these become zeros. */
#define FILTER_UP 2

struct png_encoder {
    mf_buffer out;
    size_t width;
    uint32_t *row_above;
    uint8_t *filtered;
    uint8_t chunk[CHUNK_BYTES];
#ifdef MOEFLOW_HAVE_ISAL
    struct isal_zstream stream;
    uint8_t level_memory[ISAL_DEF_LVL1_SMALL];
#else
    z_stream stream;
#endif
};

#ifdef MOEFLOW_HAVE_ISAL
static bool start_deflate(png_encoder *encoder)
{
    isal_deflate_init(&encoder->stream);
    encoder->stream.gzip_flag = IGZIP_ZLIB;
    encoder->stream.level = 1;
    encoder->stream.level_buf = encoder->level_memory;
    encoder->stream.level_buf_size = sizeof encoder->level_memory;
    return true;
}

/* True when the input is used up and, after the last of it, the stream is complete. */
static bool run_deflate(png_encoder *encoder, bool is_last)
{
    encoder->stream.end_of_stream = is_last;
    if (isal_deflate(&encoder->stream) != COMP_OK)
        mf_panic(encoder->out.ctx, "cannot compress an image");
    return is_last ? encoder->stream.internal_state.state == ZSTATE_END
                   : encoder->stream.avail_in == 0;
}
#else
static bool start_deflate(png_encoder *encoder)
{
    return deflateInit2(&encoder->stream, 1, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) == Z_OK;
}

static bool run_deflate(png_encoder *encoder, bool is_last)
{
    if (deflate(&encoder->stream, is_last ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_END)
        return deflateEnd(&encoder->stream) == Z_OK;
    return !is_last && encoder->stream.avail_in == 0;
}
#endif

static void store_big_endian(uint8_t *out, size_t value)
{
    for (int i = 0; i < 4; i++)
        out[i] = (uint8_t)(value >> (24 - 8 * i));
}

static void put_chunk(mf_buffer *out, const char *type, const uint8_t *data, size_t size_bytes)
{
    uint8_t number[4];
    store_big_endian(number, size_bytes);
    mf_put_bytes(out, number, sizeof number);
    mf_put(out, type);
    mf_put_bytes(out, data, size_bytes);
    store_big_endian(number, crc32(crc32(0, (const Bytef *)type, 4), data, (uInt)size_bytes));
    mf_put_bytes(out, number, sizeof number);
}

static void flush_chunk(png_encoder *encoder)
{
    if (encoder->stream.next_out)
        put_chunk(&encoder->out, "IDAT", encoder->chunk, CHUNK_BYTES - encoder->stream.avail_out);
    encoder->stream.next_out = encoder->chunk;
    encoder->stream.avail_out = CHUNK_BYTES;
}

static void compress_filtered(png_encoder *encoder, size_t size_bytes, bool is_last)
{
    encoder->stream.next_in = encoder->filtered;
    encoder->stream.avail_in = (uint32_t)size_bytes;
    do {
        if (encoder->stream.avail_out == 0)
            flush_chunk(encoder);
    } while (!run_deflate(encoder, is_last));
}

png_encoder *png_begin(mf_context *ctx, const char *file, size_t width, size_t height)
{
    png_encoder *encoder = MF_NEW(ctx, png_encoder, 1);
    encoder->out = mf_buffer_open(ctx, file, 0);
    encoder->width = width;
    encoder->row_above = MF_NEW(ctx, uint32_t, width);
    encoder->filtered = MF_NEW(ctx, uint8_t, 1 + 3 * width);
    if (!start_deflate(encoder))
        mf_panic(ctx, "out of memory");
    uint8_t header[13] = {[8] = 8, [9] = 2}; /* 8 bits for each of red, green and blue */
    store_big_endian(header, width);
    store_big_endian(header + 4, height);
    mf_put(&encoder->out, "\x89PNG\r\n\x1a\n");
    put_chunk(&encoder->out, "IHDR", header, sizeof header);
    return encoder;
}

static void filter_row(uint8_t *out, const uint32_t *row, const uint32_t *above, size_t width)
{
    enum { BLOCK = 8 };
    *out++ = FILTER_UP;
    memset(out, 0, 3 * width);
    for (size_t start = 0; start < width; start += BLOCK) {
        if (start + BLOCK <= width && memcmp(row + start, above + start, BLOCK * sizeof *row) == 0)
            continue;
        for (size_t x = start; x < MF_MIN(start + BLOCK, width); x++) {
            out[3 * x] = (uint8_t)((row[x] >> 16) - (above[x] >> 16));
            out[3 * x + 1] = (uint8_t)((row[x] >> 8) - (above[x] >> 8));
            out[3 * x + 2] = (uint8_t)(row[x] - above[x]);
        }
    }
}

void png_add_rows(png_encoder *encoder, const uint32_t *pixels, size_t row_count)
{
    const size_t width = encoder->width;
    const uint32_t *above = encoder->row_above;
    for (size_t y = 0; y < row_count; y++) {
        filter_row(encoder->filtered, pixels + y * width, above, width);
        compress_filtered(encoder, 1 + 3 * width, false);
        above = pixels + y * width;
    }
    memmove(encoder->row_above, above, width * sizeof *above);
}

mf_status png_end(png_encoder *encoder)
{
    mf_context *ctx = encoder->out.ctx;
    compress_filtered(encoder, 0, true);
    flush_chunk(encoder);
    put_chunk(&encoder->out, "IEND", encoder->chunk, 0);
    const mf_status status = mf_buffer_close(&encoder->out);
    mf_free(ctx, encoder->row_above);
    mf_free(ctx, encoder->filtered);
    mf_free(ctx, encoder);
    return status;
}
