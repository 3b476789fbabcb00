/* The commonest cases of the scanner, for the loops that cannot afford a call. */
#ifndef MOEFLOW_TRACE_JSON_INLINE_H
#define MOEFLOW_TRACE_JSON_INLINE_H

#include "json_kernels.h"

#include <moeflow/sdk/general/json.h>
#include <string.h>

#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define REPLACEMENT_CHARACTER 0xfffdU

/* Eight bytes, the first one lowest. */
static inline uint64_t load_word(const char *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* How many of a word's first bytes are digits. */
static inline unsigned leading_digit_count(uint64_t word)
{
    const uint64_t values = word ^ EVERY_BYTE('0');
    const uint64_t others = ((values + EVERY_BYTE(0x76)) | values) & EVERY_BYTE(0x80);
    return others == 0 ? 8 : (unsigned)__builtin_ctzll(others) / 8;
}

static inline const char *skip_digits(const char *at)
{
    unsigned count = 0;
    while ((count = leading_digit_count(load_word(at))) == 8)
        at += 8;
    return at + count;
}

static inline const char *skip_space(const mf_json_scanner *scanner, const char *at)
{
    if ((unsigned char)*at > ' ')
        return at;
    return (unsigned char)at[1] > ' ' && *at == ' ' ? at + 1 : scanner->kernels->skip_space(at);
}

/* Reads a string of plain ASCII, or a number without sign, leading zero or exponent, and returns
 * its end. NULL for any other value. */
static inline const char *scan_simple_value(const mf_json_scanner *scanner, const char *at,
                                            mf_json_value *value)
{
    if (*at == '"') {
        const char *stop = scanner->kernels->skip_plain_text(at + 1);
        *value = (mf_json_value){at + 1, (size_t)(stop - at - 1), MF_JSON_STRING, false};
        return *stop == '"' ? stop + 1 : NULL;
    }
    if (!is_digit(*at) || (*at == '0' && is_digit(at[1])))
        return NULL;
    const char *stop = skip_digits(at);
    if (*stop != ',') {
        if (*stop == '.' && is_digit(stop[1]))
            stop = skip_digits(stop + 1);
        if (*stop == '.' || *stop == 'e' || *stop == 'E' || *stop == '\0')
            return NULL;
    }
    *value = (mf_json_value){at, (size_t)(stop - at), MF_JSON_NUMBER, false};
    return stop;
}

typedef struct json_escape {
    size_t size_bytes; /* 0 when the text ends too early to tell */
    uint32_t code_point;
    uint32_t damage;
} json_escape;

/* The escape at a backslash. With `is_whole`, the string ends at `end`. */
json_escape mf_json_read_escape(const char *at, const char *end, bool is_whole);

#endif
