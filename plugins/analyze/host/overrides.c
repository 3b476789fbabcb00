#include "overrides.h"

#include "parts.h"

#include <moeflow/sdk/general/json_file.h>
#include <string.h>

static mf_status read_offset(mf_context *ctx, overrides *self)
{
    const char *text = mf_option_text(ctx, "clock_offset");
    self->offset_ns = MF_NULL_INT;
    if (!text || mf_parse_int(text, strlen(text), &self->offset_ns))
        return MF_OK;
    const bool is_negative = *text == '-';
    if (mf_parse_duration_ns(text + is_negative, &self->offset_ns)) {
        self->offset_ns = is_negative ? -self->offset_ns : self->offset_ns;
        return MF_OK;
    }
    mf_hint(ctx,
            "give epoch time less trace time, as 1736236719758421090 or 1736236719.758421090s");
    return mf_bad_config(ctx, mf_option_node(ctx, "clock_offset"),
                         "\"%s\" is neither whole nanoseconds nor a time with a unit", text);
}

/* The last id of a text or a list, which is that of the innermost namespace. */
static int64_t innermost_id(mf_context *ctx, mf_json_value value)
{
    if (value.kind == MF_JSON_OBJECT)
        value = mf_json_get(value, "NSpid");
    const mf_json_value list = value;
    for (mf_json_items it = mf_json_items_of(&list); mf_json_advance(&it);)
        value = it.value;
    const char *text = mf_json_to_text(ctx, value);
    const char *start = text ? text + strlen(text) : "";
    while (text && start > text && start[-1] != ' ' && start[-1] != '\t')
        start--;
    int64_t id = 0;
    return mf_parse_int(start, strlen(start), &id) ? id : MF_NULL_INT;
}

static mf_status read_mapping(mf_context *ctx, overrides *self, const char *path)
{
    mf_json_value root = {0};
    MF_TRY(mf_json_load(ctx, path, &root));
    size_t skipped_count = 0;
    for (mf_json_items it = mf_json_items_of(&root); mf_json_advance(&it);) {
        const id_pair pair = {mf_json_to_decimal(it.key, 0), innermost_id(ctx, it.value)};
        if (pair.host_tid > 0 && pair.container_tid > 0)
            *MF_PUSH(ctx, &self->ids) = pair;
        else
            skipped_count++;
    }
    if (self->ids.count == 0)
        return mf_fail(ctx, "%s maps no thread", path);
    if (skipped_count > 0)
        mf_warn(ctx, "%s: %zu entry(s) lack a thread id or an NSpid, and are ignored", path,
                skipped_count);
    return MF_OK;
}

mf_status prepare_blame(mf_context *ctx)
{
    overrides *self = ctx->state = MF_NEW(ctx, overrides, 1);
    MF_TRY(read_offset(ctx, self));
    const char *path = mf_option_text(ctx, "pid_mapping");
    if (!path || read_mapping(ctx, self, path) == MF_OK)
        return MF_OK;
    mf_hint(ctx, "write it as {\"HOST_TID\": {\"NSpid\": \"CONTAINER_TID\"}, ...}");
    return mf_bad_config(ctx, mf_option_node(ctx, "pid_mapping"), "cannot use the pid mapping");
}
