/* The lines of a text file, streamed. Link moeflow_sdk_csv.
 *
 * The file may be compressed (see stream.h), start with a byte-order mark, be UTF-16 with such a
 * mark, and end its lines with LF, CRLF or CR. */
#ifndef MOEFLOW_SDK_LINES_H
#define MOEFLOW_SDK_LINES_H

#include <moeflow/sdk/general/call.h>

/* A longer line fails the file. */
#define MF_MAX_LINE_BYTES ((size_t)16 << 20)

MF_BEGIN_DECLS

typedef struct mf_lines mf_lines;

typedef struct mf_line {
    char *text; /* without its line end, followed by a NUL; valid until the next line is read */
    size_t size_bytes;
    size_t number;   /* from 1 */
    bool has_ending; /* only the last line of a file can lack it */
} mf_line;

mf_status mf_lines_open(mf_context *ctx, const char *path, mf_lines **lines);
/* For probes: the lines in the first `size_bytes` of a regular file. It leaves no message, and has
 * no lines for what cannot be read or is not text. */
MF_NONNULL_RESULT mf_lines *mf_lines_peek(mf_context *ctx, const char *path, size_t size_bytes);
/* False at the end, and after a failure. */
bool mf_lines_next(mf_lines *lines, mf_line *line);
/* Fails when reading did. Warns of compressed data that is cut or corrupt. */
mf_status mf_lines_close(mf_lines *lines);

MF_END_DECLS

#endif
