/* Lines into the fields of one row, as libcsv reads them. */
#ifndef SDK_CSV_ROW_PARSER_H
#define SDK_CSV_ROW_PARSER_H

#include <csv.h>
#include <moeflow/sdk/general/lines.h>
#include <moeflow/sdk/general/text.h>

typedef struct field_place {
    uint32_t offset, size_bytes;
} field_place;

typedef enum row_state {
    ROW_WHOLE,
    ROW_OPEN, /* inside a quoted field, which goes on in the next line */
    ROW_FIELD_TOO_LONG,
    ROW_TOO_LARGE
} row_state;

typedef struct row_parser {
    struct csv_parser parser;
    row_state state;
    bool has_content;
    mf_buffer bytes; /* of the fields, each followed by a NUL */
    MF_VECTOR(field_place) fields;
} row_parser;

void mf_row_parser_init(mf_context *ctx, row_parser *row);
void mf_row_parser_release(row_parser *row);
/* Forgets an unfinished row. */
void mf_row_parser_restart(row_parser *row, char separator);
/* Starts a new row unless the last one is open. */
row_state mf_row_parser_feed(row_parser *row, const mf_line *line);

#endif
