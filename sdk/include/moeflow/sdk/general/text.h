/* Building text, writing it to output files, and keeping users' text plain in each format. */
#ifndef MOEFLOW_SDK_TEXT_H
#define MOEFLOW_SDK_TEXT_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* Text that grows in the call's memory or, when opened on a file, drains into it. */
typedef struct mf_buffer {
    mf_context *ctx;
    mf_file *file;
    char *data;
    size_t size_bytes, capacity_bytes;
} mf_buffer;

mf_buffer mf_buffer_create(mf_context *ctx);
/* On a file of the output folder. `flags` are those of `mf_file_spec`. */
mf_buffer mf_buffer_open(mf_context *ctx, const char *name, uint32_t flags);
mf_buffer mf_buffer_open_spec(mf_context *ctx, const mf_file_spec *spec);
/* Writes what is left to the file, and frees the buffer. */
mf_status mf_buffer_close(mf_buffer *buffer);
/* What a buffer without a file holds, valid until it next changes. */
MF_NONNULL_RESULT const char *mf_buffer_text(mf_buffer *buffer);
/* Room for `size_bytes` more. Write there, then add what was written to `size_bytes`. */
MF_NONNULL_RESULT char *mf_buffer_reserve(mf_buffer *buffer, size_t size_bytes);

void mf_put(mf_buffer *buffer, const char *text);
void mf_put_bytes(mf_buffer *buffer, const void *data, size_t size_bytes);
void mf_put_char(mf_buffer *buffer, char byte);
void mf_putf(mf_buffer *buffer, const char *format, ...) MF_PRINTF(2, 3);
void mf_put_int(mf_buffer *buffer, int64_t value);
void mf_put_decimal(mf_buffer *buffer, int64_t value, unsigned decimals);
void mf_put_real(mf_buffer *buffer, double value);
/* Adds `item` to a comma-separated list. */
void mf_put_list_item(mf_buffer *buffer, const char *item);

/* A quoted JSON string, or null for NULL. Bytes that are not UTF-8 become U+FFFD. */
void mf_put_json_string(mf_buffer *buffer, const char *text);
/* A CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
void mf_put_csv_field(mf_buffer *buffer, const char *text);
/* One word of a shell command, quoted when it has to be. */
void mf_put_shell_word(mf_buffer *buffer, const char *text);
const char *mf_shell_word(mf_context *ctx, const char *text);
/* For a terminal: control characters are spelled out as \xNN. */
void mf_put_printable(mf_buffer *buffer, const char *text);
/* `data` with U+FFFD for each NUL and each byte that is not UTF-8. Returns how many there were. */
size_t mf_put_valid_utf8(mf_buffer *buffer, const char *data, size_t size_bytes);

/* The length of the UTF-8 character at `data`, or 0 when there is no valid one. */
size_t mf_utf8_char_size(const char *data, size_t size_bytes);

bool mf_equal(const char *a, const char *b); /* NULL equals only NULL */
bool mf_starts_with(const char *text, const char *prefix);
bool mf_ends_with(const char *text, const char *suffix);
/* Orders runs of digits by their value: "rank2" before "rank10". */
int mf_compare_natural(const char *a, const char *b);

typedef MF_VECTOR(const char *) mf_texts;
void mf_sort_texts(mf_texts *texts); /* by mf_compare_natural */
/* The trimmed, non-empty items of a list, in the call's memory. NULL has none. */
mf_texts mf_split(mf_context *ctx, const char *list, char separator);
bool mf_list_contains(const char *comma_separated, const char *item);
/* The candidate that `name` most likely misspells, or NULL when none is near. */
const char *mf_nearest_name(const char *name, const mf_texts *candidates);

MF_END_DECLS

#endif
