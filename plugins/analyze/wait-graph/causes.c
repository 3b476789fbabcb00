#include "causes.h"

#include <moeflow/sdk/timeline/profile.h>

#define CAUSE_KEYS                                                                                 \
    "id,meaning,advice,names,stops_process,needs_device,needs_sync,frees_host,is_fault,is_judged"

static mf_status read_cause(mf_context *ctx, const mf_node *entry, cause *read)
{
    MF_TRY(mf_node_check_keys(ctx, entry, CAUSE_KEYS));
    const char *id = mf_node_text(entry, "id", "");
    if (!*id) {
        mf_hint(ctx, "write a cause such as {id: logging, meaning: logging, names: log_metrics}");
        return mf_bad_config(ctx, entry, "a cause needs an id");
    }
    *read = (cause){.id = mf_intern(ctx, id),
                    .meaning = mf_node_text(entry, "meaning", id),
                    .advice = mf_node_text(entry, "advice", NULL),
                    .is_fault = true,
                    .is_judged = true};
    const struct {
        const char *key;
        bool *value;
    } flags[] = {{"stops_process", &read->stops_process}, {"needs_device", &read->needs_device},
                 {"needs_sync", &read->needs_sync},       {"frees_host", &read->frees_host},
                 {"is_fault", &read->is_fault},           {"is_judged", &read->is_judged}};
    for (size_t i = 0; i < MF_COUNT_OF(flags); i++)
        MF_TRY(mf_node_bool(ctx, mf_node_get(entry, flags[i].key), flags[i].value));
    return mf_pattern_compile(ctx, mf_node_get(entry, "names"), &read->names);
}

mf_status causes_load(mf_context *ctx, const mf_node *profile, cause_list *list)
{
    const mf_node *shipped = NULL;
    MF_TRY(ctx->host->yaml_load(ctx, mf_path_join(ctx, ctx->data_dir, "causes.yaml"), &shipped));
    const mf_node *own = mf_node_get(profile, "causes");
    MF_TRY(mf_node_expect(ctx, own, MF_NODE_LIST));
    for (size_t i = 0; i < mf_node_count(own); i++)
        MF_TRY(read_cause(ctx, mf_node_item(own, i), &(cause){0}));
    const mf_node *all = mf_node_get(shipped, "causes");
    const size_t shipped_count = mf_node_count(all);
    if (mf_node_count(own) > 0)
        all = mf_profile_merge(ctx, all, own);
    *list = (cause_list){0};
    for (size_t i = 0, count = mf_node_count(all); i < count; i++)
        MF_TRY(read_cause(ctx, mf_node_item(all, (i + shipped_count) % count),
                          MF_PUSH(ctx, &list->causes)));
    const mf_node *frames = mf_node_get(profile, "library_frames");
    return mf_pattern_compile(ctx, frames ? frames : mf_node_get(shipped, "library_frames"),
                              &list->library_frames);
}

cause cause_find(mf_context *ctx, const cause_list *list, mf_str id)
{
    for (size_t i = 0; i < list->causes.count; i++) {
        if (list->causes.items[i].id == id)
            return list->causes.items[i];
    }
    return (cause){.id = id, .meaning = mf_text(ctx, id), .is_fault = true};
}
