/* CSV files, streamed row by row. Link moeflow_sdk_csv.
 *
 *     mf_csv *csv = NULL;
 *     MF_TRY(mf_csv_open(ctx, path, "Name|Op Name,Duration(us)", &csv));
 *     const int name = mf_csv_column(csv, "Name|Op Name");
 *     const int duration = mf_csv_column(csv, "Duration(us)");
 *     while (mf_csv_next(csv))
 *         MF_APPEND(ctx, table, mf_cell_str(mf_csv_str(csv, name)),
 *                   mf_cell_int(mf_csv_decimal(csv, duration, 3)));
 *     return mf_csv_close(csv);
 *
 * Encodings and line ends are those of lines.h. Fields are separated by commas, semicolons or
 * tabs, and lose the blanks around them. Blank rows and repeats of the header are passed over.
 * The first failure ends the rows and is returned by `mf_csv_close`, so reads need no check. */
#ifndef MOEFLOW_SDK_CSV_READ_H
#define MOEFLOW_SDK_CSV_READ_H

#include <moeflow/sdk/general/call.h>

/* A longer field, or a row with more fields or more than MF_MAX_LINE_BYTES, fails the file. */
#define MF_CSV_MAX_FIELD_BYTES ((size_t)1 << 20)
#define MF_CSV_MAX_FIELDS ((size_t)65536)
/* The index of a column that the file lacks. Its fields read as empty. */
#define MF_CSV_ABSENT (-1)

MF_BEGIN_DECLS

typedef struct mf_csv mf_csv;

/* The header is the first line that has all of `required_columns`, which are comma-separated
 * names as for `mf_csv_column`; lines above it are passed over. With NULL it is the first line
 * that is not blank. */
mf_status mf_csv_open(mf_context *ctx, const char *path, const char *required_columns,
                      mf_csv **csv);
/* For probes: whether such a header is in the first 256 KiB. It leaves no message. */
bool mf_csv_has_columns(mf_context *ctx, const char *path, const char *required_columns);
/* Returns the first failure. Warns of a last row that was cut off and of repaired text. */
mf_status mf_csv_close(mf_csv *csv);

/* The column with the first of the `|`-separated names that the header has, whatever its letter
 * case, blanks and underscores, or MF_CSV_ABSENT. */
int mf_csv_column(const mf_csv *csv, const char *names);
size_t mf_csv_column_count(const mf_csv *csv);
const char *mf_csv_column_name(const mf_csv *csv, int column); /* lasts for the call */

/* Moves to the next row; false at the end, and after a failure. */
bool mf_csv_next(mf_csv *csv);
size_t mf_csv_line(const mf_csv *csv); /* where the row starts, from 1 */
/* A row may have fewer or more fields than the header. Those it lacks read as empty. */
size_t mf_csv_field_count(const mf_csv *csv);

/* The bytes of a field, with a NUL after them, valid until the next row. */
MF_NONNULL_RESULT const char *mf_csv_text(const mf_csv *csv, int column);
size_t mf_csv_size(const mf_csv *csv, int column);
/* Empty, or N/A, NA or NaN in any letter case. */
bool mf_csv_is_missing(const mf_csv *csv, int column);
/* Interned as valid UTF-8; null when empty. */
mf_str mf_csv_str(mf_csv *csv, int column);

/* Numbers as in number.h; null when missing. Any other text fails the file. */
int64_t mf_csv_int(mf_csv *csv, int column);
int64_t mf_csv_decimal(mf_csv *csv, int column, int decimals);
double mf_csv_real(mf_csv *csv, int column);

/* Fails the file with "PATH:LINE: " and the text, unless it has failed already. */
void mf_csv_fail(mf_csv *csv, const char *format, ...) MF_PRINTF(2, 3);

MF_END_DECLS

#endif
