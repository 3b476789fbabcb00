/* Rows of text in aligned columns, for a terminal. */
#ifndef PROFILES_COLUMNS_H
#define PROFILES_COLUMNS_H

#include <moeflow/sdk/general/text.h>

/* `cells` holds the rows one after the other. `alignments` has an l or an r for each column. */
void put_columns(mf_buffer *out, const mf_texts *cells, const char *alignments);
void add_cells(mf_context *ctx, mf_texts *cells, const char *const *added, size_t count);
#define ADD_ROW(ctx, cells, ...)                                                                   \
    add_cells((ctx), (cells), (const char *const[]){__VA_ARGS__},                                  \
              sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))

/* The rows after the first as JSON objects, with the first row's cells as their keys. */
void put_rows_as_json(mf_buffer *out, const mf_texts *cells, size_t column_count);

#endif
