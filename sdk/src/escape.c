#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/text.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

size_t mf_utf8_char_size(const char *data, size_t size_bytes)
{
    const unsigned char *bytes = (const unsigned char *)data;
    if (size_bytes == 0)
        return 0;
    if (bytes[0] < 0x80)
        return 1;
    const size_t size = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || size > size_bytes)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    const bool is_overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return is_overlong || is_surrogate || code > 0x10ffff ? 0 : size;
}

/* Copies one character, or the replacement for a bad byte, and returns the bytes consumed. */
static size_t put_character(mf_buffer *buffer, const char *data, size_t size_bytes,
                            size_t *bad_count)
{
    const size_t size = *data == '\0' ? 0 : mf_utf8_char_size(data, size_bytes);
    if (size > 0) {
        mf_put_bytes(buffer, data, size);
        return size;
    }
    mf_put(buffer, REPLACEMENT_CHARACTER);
    ++*bad_count;
    return 1;
}

size_t mf_put_valid_utf8(mf_buffer *buffer, const char *data, size_t size_bytes)
{
    size_t bad_count = 0;
    for (size_t at = 0; at < size_bytes;)
        at += put_character(buffer, data + at, size_bytes - at, &bad_count);
    return bad_count;
}

void mf_put_json_string(mf_buffer *buffer, const char *text)
{
    if (!text) {
        mf_put(buffer, "null");
        return;
    }
    static const char escaped[] = "\"\\\n\r\t";
    size_t bad_count = 0;
    mf_put_char(buffer, '"');
    for (const char *end = text + strlen(text); text < end;) {
        const char *escape = strchr(escaped, *text);
        if (escape) {
            mf_put_bytes(buffer, (const char[]){'\\', "\"\\nrt"[escape - escaped]}, 2);
            text++;
        } else if ((unsigned char)*text < ' ') {
            mf_putf(buffer, "\\u%04x", (unsigned)*text++);
        } else {
            text += put_character(buffer, text, (size_t)(end - text), &bad_count);
        }
    }
    mf_put_char(buffer, '"');
}

/* Linux has thread names such as "->transport", which no spreadsheet can parse as a formula. */
static bool is_arrow_name(const char *text)
{
    return mf_starts_with(text, "->") && !strpbrk(text, "=+@(|!");
}

static bool looks_like_formula(const char *text)
{
    double number = 0;
    return text[0] != '\0' && text[1] != '\0' && strchr("=+-@\t\r", text[0]) &&
           !mf_parse_real(text, strlen(text), &number) && !is_arrow_name(text);
}

/* Copies `text` with `replacement` for each `quote`. */
static void put_quoted(mf_buffer *buffer, const char *text, char quote, const char *replacement)
{
    for (const char *next = NULL; (next = strchr(text, quote)) != NULL; text = next + 1) {
        mf_put_bytes(buffer, text, (size_t)(next - text));
        mf_put(buffer, replacement);
    }
    mf_put(buffer, text);
}

void mf_put_csv_field(mf_buffer *buffer, const char *text)
{
    const bool needs_quotes = strpbrk(text, ",\"\r\n") != NULL;
    if (needs_quotes)
        mf_put_char(buffer, '"');
    if (looks_like_formula(text))
        mf_put_char(buffer, '\'');
    put_quoted(buffer, text, '"', "\"\"");
    if (needs_quotes)
        mf_put_char(buffer, '"');
}

void mf_put_shell_word(mf_buffer *buffer, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+./,:@%=";
    if (text[0] != '\0' && text[strspn(text, plain)] == '\0') {
        mf_put(buffer, text);
        return;
    }
    /* A byte that is not UTF-8 is spelled out, so that the command stays text and still works. */
    mf_put_char(buffer, '\'');
    for (const char *end = text + strlen(text); text < end;) {
        const size_t size_bytes = mf_utf8_char_size(text, (size_t)(end - text));
        if (size_bytes == 0)
            mf_putf(buffer, "'$'\\x%02x''", (unsigned char)*text);
        else if (*text == '\'')
            mf_put(buffer, "'\\''");
        else
            mf_put_bytes(buffer, text, size_bytes);
        text += MF_MAX(size_bytes, 1);
    }
    mf_put_char(buffer, '\'');
}

const char *mf_shell_word(mf_context *ctx, const char *text)
{
    mf_buffer word = mf_buffer_create(ctx);
    mf_put_shell_word(&word, text);
    return mf_buffer_text(&word);
}

void mf_put_printable(mf_buffer *buffer, const char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        const unsigned char *bytes = (const unsigned char *)text;
        const size_t size = mf_utf8_char_size(text, (size_t)(end - text));
        const bool is_c1_control = size == 2 && bytes[0] == 0xc2 && bytes[1] < 0xa0;
        if (size == 0 || bytes[0] < ' ' || bytes[0] == 0x7f || is_c1_control) {
            mf_putf(buffer, "\\x%02x", bytes[0]);
            text++;
        } else {
            mf_put_bytes(buffer, text, size);
            text += size;
        }
    }
}
