#include "pipeline/values.h"

#include "host/identity.h"
#include <moeflow/sdk.h>
#include <strings.h>

static const char *const type_names[] = {"",     "text",     "bool", "int",  "count",
                                         "real", "duration", "path", "list", "yaml"};

const char *option_type_name(mf_option_type type)
{
    return type_names[type];
}

mf_status option_type_parse(mf_context *ctx, const mf_node *name, mf_option_type *type)
{
    MF_TRY(mf_node_expect(ctx, name, MF_NODE_SCALAR));
    mf_buffer known = mf_buffer_create(ctx);
    for (mf_option_type candidate = MF_OPTION_TEXT; candidate < MF_OPTION_YAML; candidate++) {
        if (mf_equal(name->text, type_names[candidate])) {
            *type = candidate;
            return MF_OK;
        }
        mf_put_list_item(&known, type_names[candidate]);
    }
    mf_put_list_item(&known, "paths");
    return mf_unknown_name(ctx, name, "type", name->text, mf_buffer_text(&known));
}

mf_node scalar_node(const char *origin, const char *text)
{
    return (mf_node){.kind = MF_NODE_SCALAR, .file = origin, .text = text};
}

mf_status value_flatten(mf_context *ctx, const mf_node *value, node_list *scalars)
{
    if (!value || value->kind == MF_NODE_NULL)
        return MF_OK;
    if (value->kind != MF_NODE_LIST) {
        *MF_PUSH(ctx, scalars) = *value;
        return mf_node_expect(ctx, value, MF_NODE_SCALAR);
    }
    for (size_t i = 0; i < value->count; i++)
        MF_TRY(value_flatten(ctx, &value->items[i], scalars));
    return MF_OK;
}

bool value_is_true(const mf_node *value)
{
    bool is_true = true;
    if (!value || !value->text)
        return value && value->count > 0;
    const bool is_zero = mf_equal(value->text, "0"); /* a rank or a step, not "off" */
    return value->text[0] != '\0' && (is_zero || !mf_parse_bool(value->text, &is_true) || is_true);
}

uint64_t value_digest(const mf_node *value, uint64_t seed)
{
    uint64_t digest = digest_text(value->text, digest_text(value->key, seed + value->count));
    for (size_t i = 0; i < value->count; i++)
        digest = value_digest(&value->items[i], digest);
    return digest;
}

static mf_status check_choice(mf_context *ctx, const mf_option *declared, mf_node *value)
{
    if (!declared->choices)
        return MF_OK;
    const mf_texts choices = mf_split(ctx, declared->choices, ',');
    for (size_t i = 0; i < choices.count; i++) {
        if (strcasecmp(choices.items[i], value->text) == 0) {
            value->text = choices.items[i];
            return MF_OK;
        }
    }
    return mf_unknown_name(ctx, value, "value", value->text, declared->choices);
}

static mf_status check_list(mf_context *ctx, const mf_option *declared, mf_node *value)
{
    node_list scalars = {0};
    MF_TRY(value_flatten(ctx, value, &scalars));
    for (size_t i = 0; i < scalars.count; i++)
        MF_TRY(check_choice(ctx, declared, &scalars.items[i]));
    value->kind = MF_NODE_LIST;
    value->text = NULL;
    value->items = scalars.items;
    value->count = scalars.count;
    return MF_OK;
}

static mf_status check_scalar(mf_context *ctx, mf_option_type type, mf_node *value)
{
    bool flag = false;
    int64_t integer = 0;
    double real = 0;
    switch (type) {
    case MF_OPTION_BOOL:
        MF_TRY(mf_node_bool(ctx, value, &flag));
        value->text = flag ? "true" : "false";
        return MF_OK;
    case MF_OPTION_INT:
        return mf_node_int(ctx, value, &integer);
    case MF_OPTION_COUNT:
        MF_TRY(mf_node_int(ctx, value, &integer));
        return integer >= 0 ? MF_OK
                            : mf_bad_config(ctx, value, "expected 0 or more, not %s", value->text);
    case MF_OPTION_REAL:
        return mf_node_real(ctx, value, &real);
    case MF_OPTION_DURATION:
        return mf_node_duration_ns(ctx, value, &integer);
    default:
        return mf_node_expect(ctx, value, MF_NODE_SCALAR);
    }
}

mf_status value_check(mf_context *ctx, const mf_option *declared, mf_node *value)
{
    if (value->kind == MF_NODE_NULL || declared->type == MF_OPTION_YAML)
        return MF_OK;
    if (declared->type == MF_OPTION_LIST)
        return check_list(ctx, declared, value);
    MF_TRY(check_scalar(ctx, declared->type, value));
    if (declared->type == MF_OPTION_PATH && value->line > 0) {
        /* No longer relative to its file, so it is not resolved twice. */
        value->text = mf_node_path(ctx, value, value->text);
        value->file = mf_format(ctx, "%s:%u:%u", value->file, value->line, value->column);
        value->line = 0;
    }
    return check_choice(ctx, declared, value);
}
