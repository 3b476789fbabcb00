/* `profiles coverage`: the pattern_coverage table, for a terminal. */
#include "columns.h"
#include "components.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/profile.h>

#define SHOWN_UNMAPPED_NAMES 20

static const char *cell(mf_context *ctx, const mf_table *table, const char *column, size_t row)
{
    mf_buffer text = mf_buffer_create(ctx);
    mf_put_cell(&text, mf_column_find(table, column), row);
    return mf_buffer_text(&text);
}

static long long sum_of(const mf_table *table, const char *column)
{
    const int64_t *cells = mf_find_ints(table, column);
    int64_t sum = 0;
    for (size_t row = 0; cells && row < table->row_count; row++)
        sum = mf_add_ns(sum, cells[row] == MF_NULL_INT ? 0 : cells[row]);
    return sum;
}

/* `columns` name the table's, and head the listing. Returns how many rows have the status. */
static size_t add_patterns(mf_context *ctx, mf_texts *cells, const mf_table *coverage,
                           const char *status, const char *columns)
{
    const mf_texts names = mf_split(ctx, columns, ',');
    size_t count = 0;
    add_cells(ctx, cells, names.items, names.count);
    for (size_t row = 0; row < coverage->row_count; row++) {
        if (!mf_equal(cell(ctx, coverage, "status", row), status))
            continue;
        count++;
        for (size_t i = 0; i < names.count; i++)
            *MF_PUSH(ctx, cells) = cell(ctx, coverage, names.items[i], row);
    }
    return count;
}

static void put_group(mf_buffer *out, const char *heading, size_t count, const mf_texts *cells,
                      const char *alignments)
{
    mf_putf(out, "\n%s\n", heading);
    if (count > 0)
        put_columns(out, cells, alignments);
}

static void put_patterns(mf_buffer *out, const mf_table *coverage)
{
    mf_context *ctx = out->ctx;
    mf_texts used = {0};
    mf_texts shadowed = {0};
    mf_texts unmatched = {0};
    size_t count =
        add_patterns(ctx, &used, coverage, "used", "taken,matched,total_us,phase,pattern");
    put_group(out, mf_tr(ctx, "Patterns in use: %zu", count), count, &used, "rrrll");
    count = add_patterns(ctx, &shadowed, coverage, "shadowed", "place,matched,pattern,shadowed_by");
    put_group(out, mf_tr(ctx, "Patterns that are shadowed by stronger ones: %zu", count), count,
              &shadowed, "lrll");
    count = add_patterns(ctx, &unmatched, coverage, "unmatched", "place,phase,pattern");
    put_group(out, mf_tr(ctx, "Patterns that never match: %zu", count), count, &unmatched, "lll");
}

static void put_unmapped(mf_buffer *out, const mf_table *unmapped)
{
    mf_context *ctx = out->ctx;
    const mf_buckets names = mf_group_by(ctx, unmapped, "normalized_name");
    int64_t *counts = MF_NEW(ctx, int64_t, names.count);
    int64_t *negated_totals_ns = MF_NEW(ctx, int64_t, names.count);
    for (size_t name = 0; name < names.count; name++) {
        for (size_t i = 0; i < mf_bucket_size(&names, name); i++) {
            const uint32_t row = mf_bucket(&names, name)[i];
            counts[name] += mf_ints(ctx, unmapped, "count")[row];
            negated_totals_ns[name] =
                mf_add_ns(negated_totals_ns[name], -mf_ints(ctx, unmapped, "total_us")[row]);
        }
    }
    uint32_t *order = mf_row_numbers(ctx, names.count);
    mf_sort_rows_by_key(ctx, order, names.count, negated_totals_ns);
    mf_texts cells = {0};
    ADD_ROW(ctx, &cells, "count", "total", "name");
    for (size_t i = 0; i < MF_MIN(names.count, SHOWN_UNMAPPED_NAMES); i++) {
        const char *const row[] = {
            mf_format(ctx, "%lld", (long long)counts[order[i]]),
            mf_duration_text(ctx, -negated_totals_ns[order[i]]),
            cell(ctx, unmapped, "normalized_name", mf_bucket(&names, order[i])[0])};
        add_cells(ctx, &cells, row, MF_COUNT_OF(row));
    }
    put_group(out, mf_tr(ctx, "Names that no pattern maps: %zu", names.count), names.count, &cells,
              "rrl");
    if (names.count > SHOWN_UNMAPPED_NAMES)
        mf_putf(
            out, "%s\n",
            mf_tr(ctx,
                  "These are the %d longest; unmapped_summary.csv of `moeflow analyze` has all.",
                  SHOWN_UNMAPPED_NAMES));
}

static void put_json(mf_buffer *out, const mf_table *coverage)
{
    mf_put_char(out, '[');
    for (size_t row = 0; coverage && row < coverage->row_count; row++) {
        for (size_t i = 0; i < coverage->column_count; i++) {
            const mf_column *column = &coverage->columns[i];
            mf_putf(out, "%s\"%s\": ", i > 0 ? ", " : row > 0 ? ",\n {" : "{", column->decl.name);
            if (column->decl.type == MF_STR)
                mf_put_json_string(out, out->ctx->host->text(out->ctx, column->strs[row]));
            else
                mf_put_cell(out, column, row);
        }
        mf_put_char(out, '}');
    }
    mf_put(out, "]\n");
}

static void put_totals(mf_buffer *out, const char *profiles, long long taken, long long unmapped)
{
    mf_context *ctx = out->ctx;
    const long long all = sum_of(mf_table_find(ctx, "sources"), "intervals");
    mf_putf(out, "%s\n",
            mf_tr(ctx, "The patterns of %s map %lld of %lld interval(s).", profiles, taken, all));
    if (all > taken + unmapped)
        mf_putf(out, "%s\n",
                mf_tr(ctx, "%lld interval(s) are ignored or get the default phase.",
                      all - taken - unmapped));
}

mf_status print_coverage(mf_context *ctx)
{
    const mf_table *coverage = mf_table_find(ctx, "pattern_coverage");
    const mf_table *unmapped = mf_table_find(ctx, "unmapped_summary");
    const mf_profiles profiles = mf_profiles_in_use(ctx);
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t i = 0; i < profiles.count; i++) {
        mf_put_list_item(&names, "");
        mf_put_printable(&names, mf_profile_name(profiles.items[i]));
    }
    if (profiles.count == 0) {
        mf_hint(ctx, "give a trace with intervals");
        return mf_fail(ctx, "the input has no names to try patterns on");
    }
    mf_buffer out = mf_buffer_open(ctx, "", MF_FILE_STDOUT);
    if (mf_option_bool(ctx, "json")) {
        put_json(&out, coverage);
        return mf_buffer_close(&out);
    }
    if (!coverage) {
        mf_putf(&out, "%s\n",
                mf_tr(ctx,
                      "Profile %s has no patterns. Name another with --profile, or draft one with "
                      "`moeflow profiles new`.",
                      mf_buffer_text(&names)));
        return mf_buffer_close(&out);
    }
    put_totals(&out, mf_buffer_text(&names), sum_of(coverage, "taken"), sum_of(unmapped, "count"));
    put_patterns(&out, coverage);
    if (unmapped)
        put_unmapped(&out, unmapped);
    return mf_buffer_close(&out);
}
