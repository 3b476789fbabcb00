#include "run/attribution.h"

#include "host/copies.h"
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/stream.h>
#include <string.h>

#define MARK_COLUMN ".source"

void attribution_mark(const run *self, const source *from, store *partial)
{
    mf_table *findings = store_find(partial, MF_FINDINGS_TABLE);
    if (!findings || self->sources.count < 2)
        return;
    const size_t mark =
        table_add_column(findings, &(mf_column_decl)MF_INT_COLUMN(MARK_COLUMN, "", ""));
    for (size_t row = 0; row < findings->row_count; row++)
        findings->columns[mark].ints[row] = (int64_t)from->info.index;
}

static void name_sources(run *self, mf_str *title, mf_str *subject, int64_t first, size_t count)
{
    mf_context *ctx = self->ctx;
    const char *path = mf_text(
        ctx, mf_intern(ctx, mf_stream_name(copy_origin(self->sources.items[first].info.path))));
    const char *text = mf_text(ctx, *title);
    const char *members = mf_text(ctx, *subject);
    if (strstr(text, path) || strstr(members, "\"rank\": ") || count == self->sources.count)
        return;
    *title =
        mf_intern(ctx, count == 1 ? mf_tr(ctx, "%s (in %s)", text, path)
                                  : mf_tr(ctx, "%s (in %s and %zu more)", text, path, count - 1));
    if (count == 1 && members[0] == '{' && !strstr(members, "\"source\": "))
        *subject = mf_intern(ctx, mf_format(ctx, "{\"source\": %lld%s%s", (long long)first,
                                            members[1] == '}' ? "" : ", ", members + 1));
}

void attribution_fold(run *self)
{
    mf_context *ctx = self->ctx;
    mf_table *findings = store_find(&self->cross, MF_FINDINGS_TABLE);
    const int64_t *marks = mf_find_ints(findings, MARK_COLUMN);
    if (!marks)
        return;
    mf_buffer others = mf_buffer_create(ctx);
    for (size_t i = 0; i < findings->column_count; i++) {
        if (findings->columns[i].ints != marks)
            mf_put_list_item(&others, findings->columns[i].decl.name);
    }
    mf_buckets equal = mf_group_by(ctx, findings, mf_buffer_text(&others));
    mf_str *titles = (mf_str *)mf_find_strs(findings, "title");
    mf_str *subjects = (mf_str *)mf_find_strs(findings, "subject");
    uint32_t *first_rows = MF_NEW(ctx, uint32_t, equal.count);
    for (size_t i = 0; i < equal.count; i++) {
        const uint32_t row = first_rows[i] = *mf_bucket(&equal, i);
        if (titles && subjects && (uint64_t)marks[row] < self->sources.count)
            name_sources(self, &titles[row], &subjects[row], marks[row], mf_bucket_size(&equal, i));
    }
    mf_table_select(ctx, findings, first_rows, equal.count);
    table_remove_column(findings, MARK_COLUMN);
    mf_buckets_release(ctx, &equal);
}
