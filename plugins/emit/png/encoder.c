#include "encoder.h"

#include <moeflow/sdk/general/deflate.h>
#include <string.h>
#include <zlib.h>

#define CHUNK_BYTES 65536
/* Each byte minus the one above it: charts are mostly rows that repeat, and these become zeros. */
#define FILTER_UP 2

struct png_encoder {
    mf_buffer out;
    size_t width;
    uint32_t *row_above;
    uint8_t *filtered;
    mf_deflater *deflater;
    mf_buffer chunk;
};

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
    put_chunk(&encoder->out, "IDAT", (const uint8_t *)mf_buffer_text(&encoder->chunk),
              encoder->chunk.size_bytes);
    encoder->chunk.size_bytes = 0;
}

png_encoder *png_begin(mf_context *ctx, const char *file, size_t width, size_t height)
{
    png_encoder *encoder = MF_NEW(ctx, png_encoder, 1);
    encoder->out = mf_buffer_open(ctx, file, 0);
    encoder->width = width;
    encoder->row_above = MF_NEW(ctx, uint32_t, width);
    encoder->filtered = MF_NEW(ctx, uint8_t, 1 + 3 * width);
    encoder->deflater = mf_deflater_create(ctx, MF_DEFLATE_IMAGE);
    encoder->chunk = mf_buffer_create(ctx);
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
        mf_deflate(encoder->deflater, encoder->filtered, 1 + 3 * width, &encoder->chunk);
        if (encoder->chunk.size_bytes >= CHUNK_BYTES)
            flush_chunk(encoder);
        above = pixels + y * width;
    }
    memmove(encoder->row_above, above, width * sizeof *above);
}

mf_status png_end(png_encoder *encoder)
{
    mf_context *ctx = encoder->out.ctx;
    mf_deflater_finish(encoder->deflater, &encoder->chunk);
    flush_chunk(encoder);
    put_chunk(&encoder->out, "IEND", (const uint8_t *)"", 0);
    mf_buffer_close(&encoder->chunk);
    const mf_status status = mf_buffer_close(&encoder->out);
    mf_free(ctx, encoder->row_above);
    mf_free(ctx, encoder->filtered);
    mf_free(ctx, encoder);
    return status;
}
