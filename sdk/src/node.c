#include <moeflow/sdk/general/node.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/path.h>
#include <string.h>

const mf_node *mf_node_get(const mf_node *map, const char *key)
{
    if (!map || map->kind != MF_NODE_MAP)
        return NULL;
    for (size_t i = 0; i < map->count; i++) {
        if (mf_equal(map->items[i].key, key))
            return map->items[i].kind == MF_NODE_NULL ? NULL : &map->items[i];
    }
    return NULL;
}

const char *mf_node_text(const mf_node *map, const char *key, const char *fallback)
{
    const mf_node *node = mf_node_get(map, key);
    return node && node->text ? node->text : fallback;
}

size_t mf_node_count(const mf_node *node)
{
    if (!node)
        return 0;
    return node->kind == MF_NODE_SCALAR ? 1 : node->count;
}

const mf_node *mf_node_item(const mf_node *node, size_t index)
{
    return node->kind == MF_NODE_SCALAR ? node : &node->items[index];
}

const char *mf_node_path(mf_context *ctx, const mf_node *where, const char *path)
{
    if (where->line == 0 || mf_equal(path, "-"))
        return path;
    return mf_path_join(ctx, mf_path_folder(ctx, where->file), path);
}

static const char *kind_name(mf_node_kind kind)
{
    static const char *const names[] = {"nothing", "a single value", "a list", "a map"};
    return names[kind];
}

static mf_status wrong_value(mf_context *ctx, const mf_node *node, const char *expected)
{
    const char *found = node->text ? mf_format(ctx, "\"%s\"", node->text) : kind_name(node->kind);
    if (node->key && node->line > 0)
        return mf_bad_config(ctx, node, "\"%s\" must be %s, not %s", node->key, expected, found);
    return mf_bad_config(ctx, node, "expected %s, not %s", expected, found);
}

mf_status mf_node_bool(mf_context *ctx, const mf_node *node, bool *value)
{
    if (!node || (node->text && mf_parse_bool(node->text, value)))
        return MF_OK;
    return wrong_value(ctx, node, "true or false");
}

mf_status mf_node_int(mf_context *ctx, const mf_node *node, int64_t *value)
{
    if (!node || (node->text && mf_parse_int(node->text, strlen(node->text), value)))
        return MF_OK;
    return wrong_value(ctx, node, "a whole number");
}

mf_status mf_node_real(mf_context *ctx, const mf_node *node, double *value)
{
    if (!node)
        return MF_OK;
    const bool is_percent = node->text && mf_ends_with(node->text, "%");
    if (!node->text || !mf_parse_real(node->text, strlen(node->text) - is_percent, value))
        return wrong_value(ctx, node, "a number");
    if (is_percent)
        *value /= 100;
    return MF_OK;
}

mf_status mf_node_duration_ns(mf_context *ctx, const mf_node *node, int64_t *value_ns)
{
    if (!node || (node->text && mf_parse_duration_ns(node->text, value_ns)))
        return MF_OK;
    return wrong_value(ctx, node, "a time with its unit (ns, us, ms or s)");
}

mf_status mf_node_expect(mf_context *ctx, const mf_node *node, mf_node_kind kind)
{
    return !node || node->kind == kind ? MF_OK : wrong_value(ctx, node, kind_name(kind));
}

mf_status mf_node_check_keys(mf_context *ctx, const mf_node *map, const char *known_keys)
{
    MF_TRY(mf_node_expect(ctx, map, MF_NODE_MAP));
    for (size_t i = 0; i < mf_node_count(map); i++) {
        if (!mf_list_contains(known_keys, map->items[i].key))
            return mf_unknown_name(ctx, &map->items[i], "key", map->items[i].key, known_keys);
    }
    return MF_OK;
}

mf_status mf_unknown_name(mf_context *ctx, const mf_node *where, const char *what, const char *name,
                          const char *known_names)
{
    const mf_texts known = mf_split(ctx, known_names, ',');
    const char *nearest = mf_nearest_name(name, &known);
    mf_buffer choices = mf_buffer_create(ctx);
    for (size_t i = 0; i < known.count; i++)
        mf_put_list_item(&choices, known.items[i]);
    if (nearest)
        mf_hint(ctx, "did you mean \"%s\"?", nearest);
    else if (known.count > 0)
        mf_hint(ctx, "choose from: %s", mf_buffer_text(&choices));
    else
        mf_hint(ctx, "remove it; none is accepted here");
    return mf_bad_config(ctx, where, "unknown %s \"%s\"", what, name);
}
