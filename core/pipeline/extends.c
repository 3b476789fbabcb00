#include "pipeline/extends.h"

#include "pipeline/values.h"
#include <moeflow/sdk.h>
#include <string.h>

#define APPENDED_KEYS "mappers,analyzers,plugin_path"

static mf_node with_items(mf_node node, mf_node_kind kind, const node_list *items)
{
    node.kind = kind;
    node.text = NULL;
    node.items = items->items;
    node.count = items->count;
    return node;
}

static const char *used_name(const mf_node *entry)
{
    return mf_node_text(entry, "use", entry->text);
}

/* An entry takes the place of an inherited one of its name. */
static void append_entries(mf_context *ctx, const mf_node *section, node_list *entries)
{
    const size_t inherited_count = entries->count;
    const bool is_list = section && section->kind == MF_NODE_LIST;
    for (size_t i = 0; section && i < (is_list ? section->count : 1); i++) {
        const mf_node *entry = is_list ? &section->items[i] : section;
        size_t place = 0;
        while (place < inherited_count &&
               !mf_equal(used_name(&entries->items[place]), used_name(entry)))
            place++;
        *(place < inherited_count ? &entries->items[place] : MF_PUSH(ctx, entries)) = *entry;
    }
}

static bool is_condition_on(const mf_node *node, const char *name)
{
    return (mf_equal(node->key, "when") || mf_equal(node->key, "unless")) &&
           mf_starts_with(node->text, name) && strchr(" =", node->text[strlen(name)]);
}

/* `reference` is "${name}". */
static bool uses_param(const mf_node *node, const char *name, const char *reference)
{
    for (size_t i = 0; i < node->count; i++) {
        if (uses_param(&node->items[i], name, reference))
            return true;
    }
    return node->text && (is_condition_on(node, name) || strstr(node->text, reference));
}

static bool has_key(const mf_node *map, const char *key)
{
    for (size_t i = 0; map && map->kind == MF_NODE_MAP && i < map->count; i++) {
        if (mf_equal(map->items[i].key, key))
            return true;
    }
    return false;
}

static mf_node merge_params(mf_context *ctx, const mf_node *base_params, const mf_node *own_params,
                            const mf_node *parts)
{
    if (own_params && own_params->kind != MF_NODE_MAP)
        return *own_params;
    node_list params = {0};
    for (size_t i = 0; own_params && i < own_params->count; i++)
        *MF_PUSH(ctx, &params) = own_params->items[i];
    for (size_t i = 0; base_params->kind == MF_NODE_MAP && i < base_params->count; i++) {
        const mf_node *entry = &base_params->items[i];
        if (!has_key(own_params, entry->key) &&
            uses_param(parts, entry->key, mf_format(ctx, "${%s}", entry->key)))
            *MF_PUSH(ctx, &params) = *entry;
    }
    return with_items(*base_params, MF_NODE_MAP, &params);
}

const mf_node *extends_merge(mf_context *ctx, const mf_node *base, const mf_node *own)
{
    node_list merged = {0};
    for (size_t i = 0; i < base->count; i++) {
        mf_node entry = base->items[i];
        if (mf_list_contains(APPENDED_KEYS, entry.key)) {
            node_list entries = {0};
            append_entries(ctx, mf_node_get(base, entry.key), &entries);
            append_entries(ctx, mf_node_get(own, entry.key), &entries);
            *MF_PUSH(ctx, &merged) = with_items(entry, MF_NODE_LIST, &entries);
        } else if (!has_key(own, entry.key) && !mf_equal(entry.key, "params")) {
            *MF_PUSH(ctx, &merged) = entry;
        }
    }
    for (size_t i = 0; i < own->count; i++) {
        const char *key = own->items[i].key;
        if (!has_key(base, key) || !mf_list_contains(APPENDED_KEYS ",params", key))
            *MF_PUSH(ctx, &merged) = own->items[i];
    }
    if (has_key(base, "params")) {
        const mf_node none = {.key = "params"};
        const mf_node *declared = mf_node_get(base, "params");
        const mf_node all = with_items(*own, MF_NODE_MAP, &merged);
        const mf_node params =
            merge_params(ctx, declared ? declared : &none, mf_node_get(own, "params"), &all);
        *MF_PUSH(ctx, &merged) = params;
    }
    mf_node *document = MF_NEW(ctx, mf_node, 1);
    *document = with_items(*own, MF_NODE_MAP, &merged);
    return document;
}
