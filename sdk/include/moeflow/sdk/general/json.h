/* The JSON scanner for large files. Link moeflow_sdk_trace.
 *
 * It reads a window of text in place and allocates nothing. When a value runs past the window it
 * says so, and the caller tries again with more. It accepts the damage that real producers write,
 * and reports it. A comma before ] or } is not damage. */
#ifndef MOEFLOW_SDK_JSON_H
#define MOEFLOW_SDK_JSON_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

/* A window is followed by this many readable bytes, of which the first is 0. */
#define MF_JSON_PADDING_BYTES 64
#define MF_JSON_MAX_DEPTH 256

typedef enum mf_json_result {
    MF_JSON_OK = 0,
    MF_JSON_CLOSED,     /* the object or array has no more items */
    MF_JSON_INCOMPLETE, /* the window ends too early to tell */
    MF_JSON_INVALID,
    MF_JSON_TOO_DEEP
} mf_json_result;

typedef enum mf_json_kind {
    MF_JSON_ABSENT = 0,
    MF_JSON_NULL, /* also a bare inf or nan */
    MF_JSON_BOOL,
    MF_JSON_NUMBER,
    MF_JSON_STRING,
    MF_JSON_ARRAY,
    MF_JSON_OBJECT
} mf_json_kind;

enum mf_json_damage {
    MF_JSON_BAD_UNICODE = 1,  /* invalid UTF-8, a lone surrogate or a NUL: read as U+FFFD */
    MF_JSON_CONTROL_BYTE = 2, /* raw in a string: kept */
    MF_JSON_BAD_ESCAPE = 4,   /* kept with its backslash */
    MF_JSON_NON_FINITE = 8    /* a bare inf or nan: read as null */
};

/* Points into the window. */
typedef struct mf_json_value {
    const char *text; /* as written; a string's is what stands between its quotes */
    size_t size_bytes;
    mf_json_kind kind;
    bool needs_decoding; /* a string whose text is not yet its value */
} mf_json_value;

typedef struct mf_json_scanner {
    const char *at; /* after MF_JSON_INVALID, the place of the fault */
    const char *end;
    uint32_t damage; /* the mf_json_damage bits of all that was scanned */
    const struct mf_json_kernels *kernels;
    bool is_lax; /* it passed what strict JSON forbids: a comma before ] or }, or a leading zero */
} mf_json_scanner;

mf_json_scanner mf_json_scanner_create(const char *window, size_t size_bytes);
/* The same on what a buffer without a file holds, which it pads. */
mf_json_scanner mf_json_scan_buffer(mf_buffer *buffer);

/* The next byte that is not white space, which is left unread; 0 at the end of the window. */
char mf_json_peek(mf_json_scanner *scanner);
/* Reads and checks one whole value. A number that touches the window's end is incomplete. */
mf_json_result mf_json_next_value(mf_json_scanner *scanner, mf_json_value *value);
/* Reads up to the value of an object's next member, or past its closing brace. The scanner stands
 * before the opening brace for the first member, and after the previous value for the others. */
mf_json_result mf_json_next_key(mf_json_scanner *scanner, bool is_first, mf_json_value *key);
/* The same for an array. */
mf_json_result mf_json_next_item(mf_json_scanner *scanner, bool is_first);
/* Inside a string: reads past its closing quote. When the result is MF_JSON_INCOMPLETE, `piece`
 * holds the whole characters that were read, so a string of any size can be read in pieces. */
mf_json_result mf_json_string_piece(mf_json_scanner *scanner, mf_json_value *piece);

/* Whether the value is written as `text`. Escapes are not decoded. */
bool mf_json_is(const mf_json_value *value, const char *text);
/* A string's value as UTF-8 without NUL bytes, or any other value as it is written. */
void mf_json_put_text(mf_buffer *buffer, const mf_json_value *value);
/* The value as valid JSON on one line, with its damage repaired. Its window must still exist. */
void mf_json_put_value(mf_buffer *buffer, const mf_json_value *value);
/* As `mf_parse_decimal` and `mf_parse_int`, of a number or a string that holds one. */
bool mf_json_decimal(const mf_json_value *value, int decimals, int64_t *result);
bool mf_json_int(const mf_json_value *value, int64_t *result);

MF_END_DECLS

#endif
