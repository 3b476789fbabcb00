/* Finding and checking the tokens of JSON. */
#include "json_inline.h"

#include <strings.h>

#define MAX_UTF8_BYTES 4

mf_json_scanner mf_json_scanner_create(const char *window, size_t size_bytes)
{
    return (mf_json_scanner){
        .at = window, .end = window + size_bytes, .kernels = mf_json_kernels_at(0)};
}

mf_json_scanner mf_json_scan_buffer(mf_buffer *buffer)
{
    memset(mf_buffer_reserve(buffer, MF_JSON_PADDING_BYTES), 0, MF_JSON_PADDING_BYTES);
    return mf_json_scanner_create(buffer->data, buffer->size_bytes);
}

char mf_json_peek(mf_json_scanner *scanner)
{
    scanner->at = skip_space(scanner, scanner->at);
    return *scanner->at;
}

static mf_json_result fail_at(mf_json_scanner *scanner, const char *at)
{
    scanner->at = at;
    return at >= scanner->end ? MF_JSON_INCOMPLETE : MF_JSON_INVALID;
}

static bool is_cut_character(const char *at, const char *end)
{
    if (end - at >= MAX_UTF8_BYTES)
        return false;
    while (at < end && (unsigned char)*at >= 0x80)
        at++;
    return at == end;
}

/* The size of the character that stopped the kernel; 0 when the window may have cut it. */
static size_t special_character_size(mf_json_scanner *scanner, const char *at,
                                     mf_json_value *string)
{
    if (*at == '\\') {
        const json_escape escape = mf_json_read_escape(at, scanner->end, false);
        scanner->damage |= escape.damage;
        string->needs_decoding = true;
        return escape.size_bytes;
    }
    if (*at != '\0' && (unsigned char)*at < ' ') {
        scanner->damage |= MF_JSON_CONTROL_BYTE;
        return 1;
    }
    const size_t size_bytes = *at ? mf_utf8_char_size(at, (size_t)(scanner->end - at)) : 0;
    if (size_bytes > 0 || is_cut_character(at, scanner->end))
        return size_bytes;
    scanner->damage |= MF_JSON_BAD_UNICODE;
    string->needs_decoding = true;
    return 1;
}

mf_json_result mf_json_string_piece(mf_json_scanner *scanner, mf_json_value *piece)
{
    const char *at = scanner->at;
    *piece = (mf_json_value){.text = at, .kind = MF_JSON_STRING};
    for (size_t step = 1; step > 0; at += step) {
        at = scanner->kernels->skip_plain_text(at);
        step = *at == '"' ? 0 : special_character_size(scanner, at, piece);
    }
    const bool is_closed = *at == '"';
    piece->size_bytes = (size_t)(at - piece->text);
    scanner->at = at + is_closed;
    return is_closed ? MF_JSON_OK : MF_JSON_INCOMPLETE;
}

static bool is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

static bool is_non_finite(const char *word, size_t size_bytes)
{
    if (size_bytes == 3)
        return strncasecmp(word, "inf", 3) == 0 || strncasecmp(word, "nan", 3) == 0;
    return size_bytes == 8 && strncasecmp(word, "infinity", 8) == 0;
}

static mf_json_result scan_word(mf_json_scanner *scanner, mf_json_value *value)
{
    const char *start = scanner->at;
    const char *word = start + (*start == '-' || *start == '+');
    const char *stop = word;
    while (is_letter(*stop))
        stop++;
    if (stop == scanner->end)
        return MF_JSON_INCOMPLETE;
    *value = (mf_json_value){start, (size_t)(stop - start), MF_JSON_NULL, false};
    if (mf_json_is(value, "true") || mf_json_is(value, "false"))
        value->kind = MF_JSON_BOOL;
    else if (is_non_finite(word, (size_t)(stop - word)))
        scanner->damage |= MF_JSON_NON_FINITE;
    else if (!mf_json_is(value, "null"))
        return fail_at(scanner, start);
    scanner->at = stop;
    return MF_JSON_OK;
}

static mf_json_result scan_number(mf_json_scanner *scanner, mf_json_value *value)
{
    const char *start = scanner->at;
    const char *digits = start + (*start == '-');
    const char *at = skip_digits(digits);
    scanner->is_lax |= *digits == '0' && at - digits > 1;
    if (*at == '.') {
        if (!is_digit(*++at))
            return fail_at(scanner, at);
        at = skip_digits(at);
    }
    if (*at == 'e' || *at == 'E') {
        at += at[1] == '+' || at[1] == '-' ? 2 : 1;
        if (!is_digit(*at))
            return fail_at(scanner, at);
        at = skip_digits(at);
    }
    *value = (mf_json_value){start, (size_t)(at - start), MF_JSON_NUMBER, false};
    scanner->at = at;
    return at == scanner->end ? MF_JSON_INCOMPLETE : MF_JSON_OK;
}

static inline mf_json_result scan_scalar(mf_json_scanner *scanner, mf_json_value *value)
{
    const char *at = scanner->at;
    const char *stop = scan_simple_value(scanner, at, value);
    if (stop) {
        scanner->at = stop;
        return MF_JSON_OK;
    }
    if (*at == '"') {
        scanner->at++;
        return mf_json_string_piece(scanner, value);
    }
    return is_digit(at[*at == '-']) ? scan_number(scanner, value) : scan_word(scanner, value);
}

/* Reads the opening bracket or the comma before an item, or else the closing bracket. */
static inline mf_json_result next_item(mf_json_scanner *scanner, char lead, char closing)
{
    const char *at = skip_space(scanner, scanner->at);
    if (*at == lead) {
        at = skip_space(scanner, at + 1);
        if (*at == closing && lead == ',')
            scanner->is_lax = true;
    } else if (lead != ',' || *at != closing) {
        return fail_at(scanner, at);
    }
    const bool is_closed = *at == closing;
    scanner->at = at + is_closed;
    return is_closed ? MF_JSON_CLOSED : MF_JSON_OK;
}

mf_json_result mf_json_next_item(mf_json_scanner *scanner, bool is_first)
{
    const mf_json_result result = next_item(scanner, is_first ? '[' : ',', ']');
    return result == MF_JSON_OK && scanner->at == scanner->end ? MF_JSON_INCOMPLETE : result;
}

mf_json_result mf_json_next_key(mf_json_scanner *scanner, bool is_first, mf_json_value *key)
{
    mf_json_result result = next_item(scanner, is_first ? '{' : ',', '}');
    if (result != MF_JSON_OK)
        return result;
    if (*scanner->at != '"')
        return fail_at(scanner, scanner->at);
    result = scan_scalar(scanner, key);
    if (result != MF_JSON_OK)
        return result;
    const char *at = skip_space(scanner, scanner->at);
    if (*at != ':')
        return fail_at(scanner, at);
    scanner->at = skip_space(scanner, at + 1);
    return MF_JSON_OK;
}

static mf_json_result skip_container(mf_json_scanner *scanner)
{
    bool is_object[MF_JSON_MAX_DEPTH];
    size_t depth = 0;
    mf_json_value ignored;
    for (;;) {
        bool is_first = *scanner->at == '{' || *scanner->at == '[';
        if (is_first && depth == MF_JSON_MAX_DEPTH)
            return MF_JSON_TOO_DEEP;
        if (is_first)
            is_object[depth++] = *scanner->at == '{';
        mf_json_result result = is_first ? MF_JSON_OK : scan_scalar(scanner, &ignored);
        if (result != MF_JSON_OK)
            return result;
        for (; depth > 0; depth--, is_first = false) {
            result = is_object[depth - 1] ? mf_json_next_key(scanner, is_first, &ignored)
                                          : next_item(scanner, is_first ? '[' : ',', ']');
            if (result != MF_JSON_CLOSED)
                break;
        }
        if (depth == 0)
            return MF_JSON_OK;
        if (result != MF_JSON_OK)
            return result;
    }
}

mf_json_result mf_json_next_value(mf_json_scanner *scanner, mf_json_value *value)
{
    const char first = mf_json_peek(scanner);
    if (first != '{' && first != '[')
        return scan_scalar(scanner, value);
    const char *start = scanner->at;
    const mf_json_result result = skip_container(scanner);
    *value = (mf_json_value){start, (size_t)(scanner->at - start),
                             first == '{' ? MF_JSON_OBJECT : MF_JSON_ARRAY, false};
    return result;
}
