/* Where nothing was checked, the report must not say that nothing was found. */
#include "work.h"

#include <moeflow/sdk/timeline/profile.h>

enum { MAX_LISTED_CATEGORIES = 12 };

static const char *list_categories(const timeline *line)
{
    mf_buffer list = mf_buffer_create(line->ctx);
    bool *is_seen = MF_NEW(line->ctx, bool, line->string_count);
    for (size_t span = 0, count = 0; span < line->span_count && count <= MAX_LISTED_CATEGORIES;
         span++) {
        const char *cat = is_seen[line->cats[span]] ? NULL : mf_text(line->ctx, line->cats[span]);
        is_seen[line->cats[span]] = true;
        if (cat)
            mf_put_list_item(&list, count++ == MAX_LISTED_CATEGORIES ? "..."
                                    : *cat ? mf_format(line->ctx, "%.60s", cat)
                                           : mf_tr(line->ctx, "(none)"));
    }
    return mf_buffer_text(&list);
}

/* A graph of tasks on cores has an analysis of its own. */
static bool has_dependencies(const timeline *line)
{
    const mf_table *links = mf_table_find(line->ctx, "links");
    return links && links->row_count > 0 &&
           mf_type_of_link(&line->roles, mf_strs(line->ctx, links, "cat")[0]) == MF_LINK_DEPENDENCY;
}

bool report_unrecognised(const timeline *line)
{
    mf_context *ctx = line->ctx;
    const mf_node *profile = mf_profile(ctx);
    const bool is_of_framework =
        line->has_host_roles || mf_find_ints(line->spans, "arg.correlation");
    if (!is_of_framework &&
        (!profile || !mf_equal(mf_profile_name(profile), "generic") || has_dependencies(line)))
        return false;
    mf_finding finding =
        mf_finding_create(ctx, "data.no_device_work", is_of_framework ? MF_MEDIUM : MF_INFO);
    mf_finding_subject_text(&finding, "path", ctx->source->path);
    finding.title = mf_tr(
        ctx, "No device work was recognised, so no cause was looked for. The categories are: %s",
        list_categories(line));
    mf_finding_evidence(
        &finding, "sources",
        mf_tr(ctx, "No span of %s is a kernel, a copy or a collective.", ctx->source->path));
    finding.advice = is_of_framework
                         ? mf_tr(ctx, "Record the device's activity too. If one of these "
                                      "categories holds the kernels, rename it to \"kernel\".")
                         : mf_tr(ctx, "The tables still sum its spans by name. For diagnoses, give "
                                      "a profile with --profile.");
    mf_finding_add(ctx, &finding);
    return true;
}
