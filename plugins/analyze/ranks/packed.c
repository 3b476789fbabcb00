/* Layout, in base-64 digits, least significant first: the row count; for each field its width and
 * its lowest value; then the rows, each value as its distance from that lowest. */
#include "packed.h"

#include <string.h>

#define DIGIT_BITS 6
#define DIGIT_MASK 63U
#define ZERO_DIGIT '0'
#define WORD_DIGITS 11

static void put_digits(mf_buffer *out, uint64_t value, size_t width)
{
    char *digits = mf_buffer_reserve(out, width);
    for (size_t i = 0; i < width; i++, value >>= DIGIT_BITS)
        digits[i] = (char)(ZERO_DIGIT + (value & DIGIT_MASK));
    out->size_bytes += width;
}

static uint64_t read_digits(const char *digits, size_t width)
{
    uint64_t value = 0;
    while (width-- > 0)
        value = value << DIGIT_BITS | ((unsigned)(digits[width] - ZERO_DIGIT) & DIGIT_MASK);
    return value;
}

mf_str packed_create(mf_context *ctx, const int64_t *values, size_t row_count, size_t field_count)
{
    mf_buffer out = mf_buffer_create(ctx);
    packed layout = {0};
    put_digits(&out, row_count, WORD_DIGITS);
    for (size_t field = 0; field < field_count; field++) {
        int64_t lowest = row_count > 0 ? values[field] : 0;
        int64_t highest = lowest;
        for (size_t row = 0; row < row_count; row++) {
            lowest = MF_MIN(lowest, values[row * field_count + field]);
            highest = MF_MAX(highest, values[row * field_count + field]);
        }
        for (uint64_t range = (uint64_t)highest - (uint64_t)lowest; range > 0; range >>= DIGIT_BITS)
            layout.widths[field]++;
        layout.bases[field] = lowest;
        put_digits(&out, layout.widths[field], 1);
        put_digits(&out, (uint64_t)lowest, WORD_DIGITS);
    }
    for (size_t row = 0; row < row_count; row++) {
        for (size_t field = 0; field < field_count; field++)
            put_digits(&out, (uint64_t)*values++ - (uint64_t)layout.bases[field],
                       layout.widths[field]);
    }
    const mf_str text = mf_intern_bytes(ctx, out.data, out.size_bytes);
    mf_buffer_close(&out);
    return text;
}

packed packed_open(const char *text, size_t field_count)
{
    const size_t size_bytes = strlen(text);
    const size_t header_bytes = WORD_DIGITS + field_count * (1 + WORD_DIGITS);
    if (size_bytes < header_bytes)
        return (packed){0};
    packed self = {.rows = text + header_bytes, .count = read_digits(text, WORD_DIGITS)};
    for (size_t field = 0; field < field_count; field++) {
        const char *header = text + WORD_DIGITS + field * (1 + WORD_DIGITS);
        self.offsets[field] = (uint8_t)self.row_bytes;
        self.widths[field] = (uint8_t)MF_MIN(read_digits(header, 1), WORD_DIGITS);
        self.bases[field] = (int64_t)read_digits(header + 1, WORD_DIGITS);
        self.row_bytes += self.widths[field];
    }
    const bool fits =
        self.count <= MF_MAX_ROWS && self.count * self.row_bytes == size_bytes - header_bytes;
    return fits ? self : (packed){0};
}

int64_t packed_at(const packed *self, size_t row, int field)
{
    const char *digits = self->rows + row * self->row_bytes + self->offsets[field];
    return (int64_t)((uint64_t)self->bases[field] + read_digits(digits, self->widths[field]));
}
