/* A rank appends its running totals again and again, as a block with a row for each layer and a
 * column for each of its slots. Only model_gen_config.json says how long a block is. */
#include "readers.h"

#include <math.h>
#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/general/lines.h>
#include <string.h>

#define PEEK_BYTES 65536
#define SEPARATORS ",;\t"
#define PADDING " \""

static bool parse_name(const char *path, const char **phase, int64_t *rank)
{
    static const char *const phases[] = {"decode", "prefill"};
    const char *name = mf_path_name(path);
    for (size_t i = 0; i < MF_COUNT_OF(phases); i++) {
        const size_t length = strlen(phases[i]);
        if (strncasecmp(name, phases[i], length) != 0 || name[length] != '_')
            continue;
        const char *digits = name + length + 1;
        const size_t digit_count = strspn(digits, "0123456789");
        *phase = phases[i];
        return strncasecmp(digits + digit_count, ".csv", strlen(".csv")) == 0 &&
               mf_parse_int(digits, digit_count, rank) && *rank < MAX_COLUMNS;
    }
    return false;
}

bool is_named_as_rank_csv(const char *path)
{
    return parse_name(path, &(const char *){0}, &(int64_t){0});
}

/* Also the line with which a spreadsheet names its separator. */
static bool is_blank(const mf_line *line)
{
    return strspn(line->text, SEPARATORS PADDING) == line->size_bytes ||
           (line->number == 1 && mf_starts_with(line->text, "sep="));
}

/* NaN unless it is a whole number. "1.200" and a quoted "1,200" may have a separator of thousands,
 * so they are none. */
static double parse_count(const char *field, size_t size_bytes)
{
    const char *end = field + size_bytes;
    int quote_balance = 0;
    for (; field < end && *field && strchr(PADDING, *field); field++)
        quote_balance += *field == '"';
    for (; field < end && end[-1] && strchr(PADDING, end[-1]); end--)
        quote_balance -= end[-1] == '"';
    int64_t count = 0;
    return quote_balance == 0 && !(end - field > 4 && end[-4] == '.') &&
                   mf_parse_int(field, (size_t)(end - field), &count)
               ? (double)count
               : NAN;
}

/* Returns how many fields the line has, up to MAX_COLUMNS + 1. */
static size_t parse_row(const mf_line *line, double *cells)
{
    const char *end = line->text + line->size_bytes;
    size_t count = 0;
    while (end > line->text && end[-1] && strchr(SEPARATORS PADDING, end[-1]))
        end--;
    for (const char *at = line->text; at < end && count <= MAX_COLUMNS; count++) {
        const size_t field_bytes = strcspn(at, SEPARATORS);
        cells[count] = parse_count(at, field_bytes);
        at += field_bytes + 1;
    }
    return count;
}

bool is_rank_csv(mf_context *ctx, const char *path)
{
    if (!is_named_as_rank_csv(path))
        return false;
    mf_lines *lines = mf_lines_peek(ctx, path, PEEK_BYTES);
    double *cells = MF_NEW(ctx, double, MAX_COLUMNS + 1);
    mf_line line;
    size_t count = 0;
    while (count == 0 && mf_lines_next(lines, &line))
        count = is_blank(&line) ? 0 : parse_row(&line, cells);
    mf_lines_close(lines);
    return count > 0 && !isnan(cells[0]);
}

static int64_t positive_or_null(mf_json_value config, const char *key)
{
    const int64_t value = mf_json_to_decimal(mf_json_get(config, key), 0);
    return value > 0 ? value : MF_NULL_INT;
}

/* With a folder for each node, the file may lie one level up. */
static mf_status read_config(mf_context *ctx, const char *path, matrix *out, size_t *block_rows)
{
    const char *folder = mf_path_folder(ctx, path);
    const char *config_path = mf_path_join(ctx, folder, CONFIG_FILE);
    if (!mf_is_file(config_path))
        config_path = mf_path_join(ctx, folder, "../" CONFIG_FILE);
    if (!mf_is_file(config_path))
        return MF_OK;
    mf_json_value config;
    MF_TRY(mf_json_load(ctx, config_path, &config));
    const int64_t layer_count = positive_or_null(config, "num_moe_layers");
    const char *placement = mf_json_to_text(ctx, mf_json_get(config, "eplb_expert_map_file"));
    out->stated_slots = positive_or_null(config, "num_of_experts");
    out->shared_rank_count = positive_or_null(config, "num_dangling_shared_experts");
    out->placement_file = placement && placement[0] ? mf_path_name(placement) : NULL;
    *block_rows = (size_t)MF_MAX(layer_count, 0);
    return check_limits(ctx, config_path, *block_rows, 1);
}

static mf_status check_row(mf_context *ctx, const char *path, const mf_line *line,
                           const double *cells, size_t count, const matrix *out)
{
    for (size_t i = 0; i < count; i++) {
        if (!(cells[i] >= 0)) {
            mf_hint(ctx, "give the file as the engine wrote it: whole numbers, and no header");
            return mf_fail(ctx, "%s:%zu: field %zu is no count of tokens", path, line->number,
                           i + 1);
        }
    }
    if (out->column_count == 0 || count == out->column_count)
        return check_limits(ctx, path, 1, count);
    mf_hint(ctx, "give the file as the engine wrote it");
    return mf_fail(ctx, "%s:%zu: the row has %zu field(s), but the first has %zu", path,
                   line->number, count, out->column_count);
}

/* Keeps the last whole block, followed by what there is of the next. */
static mf_status read_rows(mf_context *ctx, const char *path, mf_lines *lines, size_t block_rows,
                           matrix *out)
{
    double *cells = MF_NEW(ctx, double, MAX_COLUMNS + 1);
    for (mf_line line; mf_lines_next(lines, &line);) {
        if (is_blank(&line))
            continue;
        const size_t count = parse_row(&line, cells);
        if (!line.has_ending && count < out->column_count) {
            mf_warn(ctx, "%s:%zu: the file ends inside its last row, which is left out", path,
                    line.number);
            break;
        }
        MF_TRY(check_row(ctx, path, &line, cells, count, out));
        out->column_count = count;
        for (size_t i = 0; i < count; i++)
            *MF_PUSH(ctx, &out->cells) = cells[i];
        if (++out->layer_count == 2 * block_rows) {
            out->layer_count = block_rows;
            out->cells.count /= 2;
            memcpy(out->cells.items, out->cells.items + out->cells.count,
                   out->cells.count * sizeof(double));
        }
        if (block_rows == 0 && out->layer_count > MAX_LAYERS) {
            mf_hint(ctx, "put " CONFIG_FILE " beside it, whose num_moe_layers divides the rows");
            return mf_fail(ctx, "%s: over the limit of %d layers", path, MAX_LAYERS);
        }
    }
    return MF_OK;
}

mf_status read_rank_csv(mf_context *ctx, const char *path, matrix *out)
{
    size_t block_rows = 0;
    mf_lines *lines = NULL;
    out->kind = SLOT_TOKENS;
    out->rank_count = 1;
    parse_name(path, &out->phase, &out->first_rank);
    MF_TRY(read_config(ctx, path, out, &block_rows));
    MF_TRY(mf_lines_open(ctx, path, &lines));
    const mf_status status = read_rows(ctx, path, lines, block_rows, out);
    MF_TRY(mf_lines_close(lines));
    MF_TRY(status);
    if (out->layer_count > 0 && out->layer_count < block_rows)
        mf_note(ctx, "The %s files have %zu layers where model_gen_config.json states %zu.",
                out->phase, out->layer_count, block_rows);
    if (block_rows > 0 && out->layer_count > block_rows) {
        mf_warn(ctx, "%s: its last %zu row(s) are less than the %zu layers, and are left out", path,
                out->layer_count - block_rows, block_rows);
        out->layer_count = block_rows;
    }
    return MF_OK;
}
