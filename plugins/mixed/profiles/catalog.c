/* `profiles list` and `profiles show`. */
#include "columns.h"
#include "components.h"
#include "yaml_out.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/profile.h>
#include <string.h>

static const char *joined_texts(mf_context *ctx, const mf_node *list)
{
    mf_buffer joined = mf_buffer_create(ctx);
    for (size_t i = 0; i < mf_node_count(list); i++) {
        if (mf_node_item(list, i)->text)
            mf_put_list_item(&joined, mf_node_item(list, i)->text);
    }
    return mf_buffer_text(&joined);
}

static void add_profile(mf_context *ctx, mf_texts *cells, const char *file)
{
    const char *file_name = mf_path_name(file);
    const char *name = mf_copy_text(ctx, file_name, (size_t)(strrchr(file_name, '.') - file_name));
    const mf_node *profile = NULL;
    const char *description = NULL;
    if (mf_profile_load_named(ctx, file, &profile) == MF_OK) {
        description = mf_node_text(profile, "description", "");
    } else {
        mf_recover(ctx);
        profile = NULL;
        description = mf_format(ctx, "Has an error; `moeflow profiles show %s` says which.", name);
    }
    ADD_ROW(ctx, cells, name, joined_texts(ctx, mf_node_get(profile, "operator")),
            mf_node_get(profile, "detect") ? "by trace" : "by name",
            mf_starts_with(file, ctx->data_dir) ? "shipped" : file, description);
}

mf_status print_profile_list(mf_context *ctx)
{
    static const char alignments[] = "lllll";
    const mf_texts files = mf_profile_files(ctx);
    const mf_texts folders = mf_profile_folders(ctx);
    mf_texts cells = {0};
    ADD_ROW(ctx, &cells, "name", "operator", "chosen", "from", "description");
    for (size_t i = 0; i < files.count; i++)
        add_profile(ctx, &cells, files.items[i]);
    mf_buffer out = mf_buffer_open(ctx, "", MF_FILE_STDOUT);
    if (mf_option_bool(ctx, "json")) {
        put_rows_as_json(&out, &cells, strlen(alignments));
        return mf_buffer_close(&out);
    }
    put_columns(&out, &cells, alignments);
    mf_put(&out, "\nSearched, first to last (MOEFLOW_PROFILE_PATH adds folders in front):\n");
    for (size_t i = 0; i < folders.count; i++) {
        mf_put(&out, "  ");
        mf_put_printable(&out, folders.items[i]);
        mf_put_char(&out, '\n');
    }
    return mf_buffer_close(&out);
}

/* `map` with a null for each of the defaults that it has removed. Otherwise they would come back
 * when the printed profile is read. `keys` are those to look at; NULL is all. */
static mf_node with_removals(mf_context *ctx, mf_node map, const mf_node *defaults,
                             const char *keys)
{
    if (map.kind != MF_NODE_MAP || defaults->kind != MF_NODE_MAP)
        return map;
    mf_node *items = MF_NEW(ctx, mf_node, map.count + defaults->count);
    for (size_t i = 0; i < map.count; i++)
        items[i] = map.items[i];
    map.items = items;
    for (size_t i = 0; i < defaults->count; i++) {
        const mf_node *each = &defaults->items[i];
        if (keys && !mf_list_contains(keys, each->key))
            continue;
        size_t place = 0;
        while (place < map.count && !mf_equal(items[place].key, each->key))
            place++;
        if (place == map.count)
            items[map.count++].key = each->key;
        else
            items[place] = with_removals(ctx, items[place], each, NULL);
    }
    return map;
}

mf_status print_profile(mf_context *ctx)
{
    const mf_node *name = mf_option_node(ctx, mf_option_node(ctx, "name") ? "name" : "profile");
    if (!name) {
        mf_hint(ctx, "write `moeflow profiles show NAME`; `moeflow profiles list` has the names");
        return mf_bad_config(ctx, NULL, "name the profile to show");
    }
    const mf_node *loaded = NULL;
    const mf_node *generic = NULL;
    MF_TRY(mf_profile_load(ctx, name, &loaded));
    MF_TRY(mf_profile_load_named(ctx, "generic", &generic));
    const mf_node complete = with_removals(ctx, *loaded, generic, "category_rules,colors,cores");
    const mf_node *profile = &complete;
    mf_buffer out = mf_buffer_open(ctx, "", MF_FILE_STDOUT);
    mf_put(&out, "# ");
    put_yaml_text(&out, profile->file);
    mf_put(&out, mf_node_get(profile, "extends") ? ", with all that it inherits\n" : "\n");
    for (size_t i = 0; i < profile->count; i++) {
        if (mf_equal(profile->items[i].key, "name"))
            put_yaml_entry(&out, &profile->items[i], 0);
    }
    for (size_t i = 0; i < profile->count; i++) {
        if (!mf_list_contains("name,extends", profile->items[i].key))
            put_yaml_entry(&out, &profile->items[i], 0);
    }
    return mf_buffer_close(&out);
}
