/* Where each phase's trace point stands in the kernel's source. */
#include "verdict.h"

#include <moeflow/sdk/timeline/timeline.h>

#define FILE_COLUMN "arg.begin_file"
#define LINE_COLUMN "arg.begin_line"

const mf_table_decl locations_table = {
    LOCATIONS_TABLE, "The opening trace point of each phase.", MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    MF_COLUMNS(MF_STR_COLUMN("phase", "The phase."), MF_STR_COLUMN("location", "As file:line."))};

mf_status want_locations(mf_context *ctx)
{
    mf_want_arg(ctx, FILE_COLUMN, "file", MF_STR, MF_ARG_FROM_BEGIN);
    mf_want_arg(ctx, LINE_COLUMN, "line", MF_INT, MF_ARG_FROM_BEGIN);
    return MF_OK;
}

mf_status find_locations(mf_context *ctx)
{
    if (!mf_node_get(mf_profile(ctx), "diagnosis"))
        return mf_skip(ctx, "the profile has no diagnosis");
    const mf_table *spans = mf_table_get(ctx, "spans");
    const mf_str *phases = mf_strs(ctx, spans, "phase");
    const mf_str *files = mf_find_strs(spans, FILE_COLUMN);
    const int64_t *lines = mf_find_ints(spans, LINE_COLUMN);
    mf_table *table = mf_table_create(ctx, &locations_table);
    bool *is_found = MF_NEW(ctx, bool, mf_string_count(ctx));
    for (size_t row = 0; files && lines && row < spans->row_count; row++) {
        if (is_found[phases[row]] || !phases[row] || lines[row] <= 0 || !*mf_text(ctx, files[row]))
            continue;
        is_found[phases[row]] = true;
        MF_APPEND(ctx, table, mf_cell_str(phases[row]),
                  mf_cell_text(
                      mf_format(ctx, "%s:%lld", mf_text(ctx, files[row]), (long long)lines[row])));
    }
    return MF_OK;
}

const char *phase_location(mf_context *ctx, mf_str phase)
{
    const mf_table *table = mf_table_get(ctx, LOCATIONS_TABLE);
    const mf_str *phases = mf_strs(ctx, table, "phase");
    for (size_t row = 0; row < table->row_count; row++) {
        if (phases[row] == phase)
            return mf_text(ctx, mf_strs(ctx, table, "location")[row]);
    }
    return NULL;
}
