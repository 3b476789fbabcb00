#include "row_parser.h"
#include "start_watch.h"

#include <ctype.h>
#include <math.h>
#include <moeflow/sdk/draft/coarse_times.h>
#include <moeflow/sdk/draft/encoding.h>
#include <moeflow/sdk/general/csv_read.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/stream.h>
#include <string.h>
#include <strings.h>

#define PEEK_BYTES ((size_t)256 * 1024)
#define SHOWN_VALUE_BYTES 60

static const char separators[] = {',', ';', '\t'};

struct mf_csv {
    mf_context *ctx;
    const char *path;
    mf_lines *lines;
    row_parser row;
    mf_texts header;
    mf_status status;
    size_t line_number;
    size_t previous_field_count;
    size_t cut_line_number; /* 0 for none */
    size_t repaired_count, first_repaired_line_number;
    start_watch starts;
};

/* Whether `text` is the name from `name` to `name_end`, but for letter case and blanks. */
static bool is_same_name(const char *text, const char *name, const char *name_end)
{
    for (;; text++, name++) {
        text += strspn(text, " \t_");
        while (name < name_end && (*name == ' ' || *name == '_'))
            name++;
        if (name == name_end || *text == '\0')
            return name == name_end && *text == '\0';
        if (tolower((unsigned char)*text) != tolower((unsigned char)*name))
            return false;
    }
}

/* Searches the header, or the current row while there is no header yet. */
static int find_name(const mf_csv *csv, const char *names)
{
    const bool in_header = csv->header.count > 0;
    const int count = (int)(in_header ? csv->header.count : csv->row.fields.count);
    for (const char *name = names, *end = NULL;; name = end + 1) {
        end = name + strcspn(name, "|");
        for (int i = 0; i < count; i++) {
            if (is_same_name(in_header ? csv->header.items[i] : mf_csv_text(csv, i), name, end))
                return i;
        }
        if (*end == '\0')
            return MF_CSV_ABSENT;
    }
}

/* How many of the required columns the line has, and one that it lacks. */
static size_t count_columns(const mf_csv *csv, const mf_texts *required, const char **lacking)
{
    size_t count = 0;
    for (size_t i = required->count; i-- > 0;) {
        if (find_name(csv, required->items[i]) == MF_CSV_ABSENT)
            *lacking = required->items[i];
        else
            count++;
    }
    return count;
}

static bool split_line(mf_csv *csv, const mf_line *line, char separator)
{
    mf_row_parser_restart(&csv->row, separator);
    return mf_row_parser_feed(&csv->row, line) == ROW_WHOLE && csv->row.has_content;
}

/* The separator that gives the most fields. */
static char choose_separator(mf_csv *csv, const mf_line *line)
{
    char best = separators[0];
    size_t best_count = 0;
    for (size_t i = 0; i < sizeof separators; i++) {
        if (memchr(line->text, separators[i], line->size_bytes) &&
            split_line(csv, line, separators[i]) && csv->row.fields.count > best_count) {
            best = separators[i];
            best_count = csv->row.fields.count;
        }
    }
    return best;
}

static void keep_header(mf_csv *csv)
{
    for (int i = 0; i < (int)csv->row.fields.count; i++) {
        mf_buffer name = mf_buffer_create(csv->ctx);
        mf_put_valid_utf8(&name, mf_csv_text(csv, i), mf_csv_size(csv, i));
        *MF_PUSH(csv->ctx, &csv->header) = mf_buffer_text(&name);
    }
    csv->previous_field_count = csv->header.count;
}

/* On failure, `lacking` names a column that the line most like a header does not have. */
static bool find_header(mf_csv *csv, const char *required_columns, const char **lacking)
{
    const mf_texts required = mf_split(csv->ctx, required_columns, ',');
    size_t best_count = 0;
    mf_line line;
    while (mf_lines_next(csv->lines, &line)) {
        if (!split_line(csv, &line, choose_separator(csv, &line)))
            continue;
        const char *line_lacks = NULL;
        const size_t count = count_columns(csv, &required, &line_lacks);
        if (count > best_count || !*lacking || !line_lacks) {
            best_count = count;
            *lacking = line_lacks;
            csv->line_number = line.number;
        }
        if (!line_lacks)
            return true;
    }
    return false;
}

static mf_csv *create_csv(mf_context *ctx, const char *path, mf_lines *lines)
{
    mf_csv *csv = MF_NEW(ctx, mf_csv, 1);
    csv->ctx = ctx;
    csv->path = mf_stream_name(path);
    csv->lines = lines;
    mf_row_parser_init(ctx, &csv->row);
    return csv;
}

mf_status mf_csv_open(mf_context *ctx, const char *path, const char *required_columns, mf_csv **csv)
{
    mf_lines *lines = NULL;
    MF_TRY(mf_lines_open(ctx, path, &lines));
    *csv = create_csv(ctx, path, lines);
    const char *lacking = NULL;
    if (find_header(*csv, required_columns, &lacking)) {
        keep_header(*csv);
        return MF_OK;
    }
    const size_t line_number = (*csv)->line_number;
    const mf_status status = mf_csv_close(*csv);
    *csv = NULL;
    MF_TRY(status);
    mf_hint(ctx, "give the file as the tool wrote it, with its header row");
    if (!lacking)
        return mf_fail(ctx, "%s: the file has no header row", mf_stream_name(path));
    return mf_fail(ctx, "%s:%zu: the header has no column \"%.*s\"", mf_stream_name(path),
                   line_number, (int)strcspn(lacking, "|"), lacking);
}

bool mf_csv_has_columns(mf_context *ctx, const char *path, const char *required_columns)
{
    /* Most files of a walk are traces, which need no search for a header. */
    char *head = mf_peek_text(ctx, path, 256);
    const char first = head[strspn(head, " \t\r\n")];
    const bool is_json = first == '{' || (first == '[' && strchr(head, '{'));
    mf_free(ctx, head);
    if (is_json)
        return false;
    mf_csv *csv = create_csv(ctx, path, mf_lines_peek(ctx, path, PEEK_BYTES));
    const char *lacking = NULL;
    const bool is_found = find_header(csv, required_columns, &lacking);
    mf_csv_close(csv);
    return is_found;
}

mf_status mf_csv_close(mf_csv *csv)
{
    mf_context *ctx = csv->ctx;
    const mf_status lines_status = mf_lines_close(csv->lines);
    const mf_status status = csv->status != MF_OK ? csv->status : lines_status;
    if (status == MF_OK && csv->cut_line_number)
        mf_warn(ctx, "%s:%zu: the file ends inside its last row, which is left out", csv->path,
                csv->cut_line_number);
    if (status == MF_OK && csv->repaired_count)
        mf_warn(ctx, "%s:%zu: %zu field(s) are not UTF-8; U+FFFD stands for the bad bytes",
                csv->path, csv->first_repaired_line_number, csv->repaired_count);
    if (status == MF_OK && csv->starts.are_void)
        mf_start_watch_end(ctx, &csv->starts, csv->path,
                           mf_csv_column_name(csv, csv->starts.start));
    mf_row_parser_release(&csv->row);
    mf_free(ctx, csv);
    return status;
}

void mf_csv_watch_starts(mf_csv *csv, int start, int duration, bool *are_void)
{
    csv->starts = (start_watch){.start = start, .duration = duration};
    csv->starts.are_void = are_void;
}

int mf_csv_column(const mf_csv *csv, const char *names)
{
    return find_name(csv, names);
}

size_t mf_csv_column_count(const mf_csv *csv)
{
    return csv->header.count;
}

const char *mf_csv_column_name(const mf_csv *csv, int column)
{
    return (size_t)column < csv->header.count ? csv->header.items[column] : "";
}

void mf_csv_fail(mf_csv *csv, const char *format, ...)
{
    if (csv->status != MF_OK)
        return;
    va_list args;
    va_start(args, format);
    const char *cause = mf_vformat(csv->ctx, format, args);
    va_end(args);
    mf_hint(csv->ctx, "correct that line, or export the file again");
    csv->status = mf_fail(csv->ctx, "%s:%zu: %s", csv->path, csv->line_number, cause);
}

/* Files joined with `cat` have these, each perhaps with its byte-order mark. */
static bool repeats_header(const mf_csv *csv)
{
    if (csv->row.fields.count != csv->header.count ||
        !strstr(mf_csv_text(csv, 0), csv->header.items[0]))
        return false;
    for (size_t i = 1; i < csv->header.count; i++) {
        if (strcmp(mf_csv_text(csv, (int)i), csv->header.items[i]) != 0)
            return false;
    }
    return csv->header.count > 1;
}

/* Reads one row, blank or not. */
static bool read_row(mf_csv *csv)
{
    mf_line line = {0};
    if (!mf_lines_next(csv->lines, &line))
        return false;
    csv->line_number = line.number;
    row_state state = mf_row_parser_feed(&csv->row, &line);
    while (state == ROW_OPEN && mf_lines_next(csv->lines, &line))
        state = mf_row_parser_feed(&csv->row, &line);

    const bool is_short =
        csv->row.has_content &&
        csv->row.fields.count < MF_MIN(csv->previous_field_count, csv->header.count);
    if (state == ROW_FIELD_TOO_LONG)
        mf_csv_fail(csv, "a field is longer than %zu MiB, or its quote is never closed",
                    MF_CSV_MAX_FIELD_BYTES >> 20);
    else if (state == ROW_TOO_LARGE)
        mf_csv_fail(csv, "the row has more than %zu fields or %zu MiB", MF_CSV_MAX_FIELDS,
                    MF_MAX_LINE_BYTES >> 20);
    else if (state == ROW_OPEN && line.number > csv->line_number)
        mf_csv_fail(csv, "a quote is never closed");
    else if (state == ROW_OPEN || (is_short && !line.has_ending))
        csv->cut_line_number = csv->line_number;
    return csv->status == MF_OK && !csv->cut_line_number;
}

bool mf_csv_next(mf_csv *csv)
{
    while (csv->status == MF_OK && read_row(csv)) {
        if (csv->row.has_content && !repeats_header(csv)) {
            csv->previous_field_count = csv->row.fields.count;
            if (csv->starts.are_void)
                mf_start_watch_row(csv->ctx, &csv->starts, csv);
            return true;
        }
    }
    return false;
}

size_t mf_csv_line(const mf_csv *csv)
{
    return csv->line_number;
}

size_t mf_csv_field_count(const mf_csv *csv)
{
    return csv->row.fields.count;
}

const char *mf_csv_text(const mf_csv *csv, int column)
{
    const row_parser *row = &csv->row;
    return (size_t)column < row->fields.count ? row->bytes.data + row->fields.items[column].offset
                                              : "";
}

size_t mf_csv_size(const mf_csv *csv, int column)
{
    return (size_t)column < csv->row.fields.count ? csv->row.fields.items[column].size_bytes : 0;
}

bool mf_csv_is_missing(const mf_csv *csv, int column)
{
    const char *text = mf_csv_text(csv, column);
    if (*text != 'N' && *text != 'n')
        return mf_csv_size(csv, column) == 0;
    return !strcasecmp(text, "N/A") || !strcasecmp(text, "NA") || !strcasecmp(text, "NaN");
}

static bool is_plain_ascii(const char *text, size_t size_bytes)
{
    bool is_plain = true;
    for (size_t i = 0; i < size_bytes; i++)
        is_plain &= (signed char)text[i] > 0;
    return is_plain;
}

mf_str mf_csv_str(mf_csv *csv, int column)
{
    const char *text = mf_csv_text(csv, column);
    const size_t size_bytes = mf_csv_size(csv, column);
    if (size_bytes == 0)
        return MF_NULL_STR;
    if (is_plain_ascii(text, size_bytes))
        return mf_intern_bytes(csv->ctx, text, size_bytes);
    mf_buffer valid = mf_buffer_create(csv->ctx);
    if (mf_put_valid_utf8(&valid, text, size_bytes) > 0 && csv->repaired_count++ == 0)
        csv->first_repaired_line_number = csv->line_number;
    const mf_str id = mf_intern(csv->ctx, mf_buffer_text(&valid));
    mf_buffer_close(&valid);
    return id;
}

static void reject_number(mf_csv *csv, int column, const char *expected)
{
    if (mf_csv_is_missing(csv, column) || csv->status != MF_OK)
        return;
    const char *text = mf_csv_text(csv, column);
    mf_buffer shown = mf_buffer_create(csv->ctx);
    mf_put_valid_utf8(&shown, text, MF_MIN(mf_csv_size(csv, column), SHOWN_VALUE_BYTES));
    if (strchr(text, ','))
        mf_hint(csv->ctx, "write numbers with a decimal point and no thousands separator");
    mf_csv_fail(csv, "column \"%s\" holds \"%s\", which is not %s", mf_csv_column_name(csv, column),
                mf_buffer_text(&shown), expected);
}

int64_t mf_csv_int(mf_csv *csv, int column)
{
    int64_t value = MF_NULL_INT;
    if (!mf_parse_int(mf_csv_text(csv, column), mf_csv_size(csv, column), &value))
        reject_number(csv, column, "a whole number of 64 bits");
    return value;
}

int64_t mf_csv_decimal(mf_csv *csv, int column, int decimals)
{
    int64_t value = MF_NULL_INT;
    if (!mf_parse_decimal(mf_csv_text(csv, column), mf_csv_size(csv, column), decimals, &value))
        reject_number(csv, column, "a number in range");
    return value;
}

double mf_csv_real(mf_csv *csv, int column)
{
    double value = NAN;
    if (!mf_parse_real(mf_csv_text(csv, column), mf_csv_size(csv, column), &value))
        reject_number(csv, column, "a number");
    return value;
}
