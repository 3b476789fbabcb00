/* Replaces references to params in a pipeline file. */
#include "pipeline/params.h"

#include <moeflow/sdk.h>
#include <string.h>

#define MAX_SUBSTITUTED_BYTES ((size_t)64 << 20)

/* Finds the param that the reference at `start` names, and the reference's end. */
static mf_status read_reference(mf_context *ctx, param_set *set, const mf_node *node,
                                const char *start, const char **end, mf_node *value)
{
    const char *close = strchr(start, '}');
    if (!close)
        return mf_bad_config(ctx, node, "\"${\" is never closed; write \"$${\" for the plain text");
    const char *name = mf_copy_text(ctx, start + 2, (size_t)(close - start) - 2);
    const param *named = params_find(set, name);
    if (!named)
        return mf_unknown_name(ctx, node, "param", name, params_names(ctx, set));
    *value = named->value;
    *end = close + 1;
    set->substituted_bytes +=
        value->count * sizeof *value + (value->text ? strlen(value->text) : 0);
    if (set->substituted_bytes <= MAX_SUBSTITUTED_BYTES)
        return MF_OK;
    return mf_bad_config(ctx, node, "references to params expand to more than the limit of %zu MiB",
                         MAX_SUBSTITUTED_BYTES >> 20);
}

static mf_status substitute_text(mf_context *ctx, param_set *set, const mf_node *node,
                                 mf_node *result)
{
    mf_buffer text = mf_buffer_create(ctx);
    for (const char *at = node->text; *at;) {
        if (mf_starts_with(at, "$${")) {
            mf_put(&text, "${");
            at += 3;
            continue;
        }
        if (!mf_starts_with(at, "${")) {
            mf_put_char(&text, *at++);
            continue;
        }
        const bool starts_value = at == node->text;
        mf_node value = {0};
        MF_TRY(read_reference(ctx, set, node, at, &at, &value));
        if (starts_value && *at == '\0') {
            *result = value.kind == MF_NODE_NULL ? *node : value;
            result->kind = value.kind;
            result->text = value.text;
            result->key = node->key;
            return MF_OK;
        }
        if (value.kind == MF_NODE_LIST)
            return mf_bad_config(ctx, node, "a list param cannot be part of a longer text");
        /* A path that starts with a flag's value is relative to the working folder. */
        if (starts_value && value.text && value.line == 0)
            *result = (mf_node){.kind = MF_NODE_SCALAR, .file = value.file, .key = node->key};
        mf_put(&text, value.text ? value.text : "");
    }
    result->text = mf_buffer_text(&text);
    return MF_OK;
}

mf_status params_substitute(mf_context *ctx, param_set *set, const mf_node *node, mf_node *result)
{
    *result = node ? *node : (mf_node){0};
    if (node && node->text)
        return substitute_text(ctx, set, node, result);
    mf_node *items = MF_NEW(ctx, mf_node, result->count);
    for (size_t i = 0; i < result->count; i++)
        MF_TRY(params_substitute(ctx, set, &result->items[i], &items[i]));
    result->items = items;
    return MF_OK;
}
