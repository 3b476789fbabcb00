#include "host/catalog.h"

#include "host/yaml_load.h"
#include <moeflow/sdk.h>
#include <printf.h>
#include <string.h>

#define MAX_FORMAT_ARGUMENTS 32

/* Keyed by the hash of the English text. */
static mf_groups index_of_text;
static MF_VECTOR(const mf_node *) entries;

static int64_t text_key(const char *text)
{
    return (int64_t)mf_hash_bytes(text, strlen(text), 0);
}

/* A translation is used as a printf format, so it may read no argument that the original lacks. */
static bool takes_same_arguments(const char *english, const char *translation)
{
    int given[MAX_FORMAT_ARGUMENTS] = {0};
    int read[MAX_FORMAT_ARGUMENTS] = {0};
    const size_t given_count = parse_printf_format(english, MAX_FORMAT_ARGUMENTS, given);
    const size_t read_count = parse_printf_format(translation, MAX_FORMAT_ARGUMENTS, read);
    return read_count <= MF_MIN(given_count, MAX_FORMAT_ARGUMENTS) &&
           memcmp(given, read, read_count * sizeof *read) == 0;
}

static mf_status load_file(mf_context *ctx, const char *path)
{
    const mf_node *root = NULL;
    MF_TRY(yaml_load_wording(ctx, path, &root));
    MF_TRY(mf_node_expect(ctx, root, MF_NODE_MAP));
    for (size_t i = 0; i < root->count; i++) {
        const mf_node *entry = &root->items[i];
        MF_TRY(mf_node_expect(ctx, entry, MF_NODE_SCALAR));
        if (!takes_same_arguments(entry->key, entry->text)) {
            mf_hint(ctx, "keep each conversion; reorder them as %%2$s, %%1$d");
            return mf_bad_config(ctx, entry, "the translation takes other arguments than its text");
        }
        if (mf_groups_add(&index_of_text, MF_KEY(text_key(entry->key))) == entries.count)
            *MF_PUSH(ctx, &entries) = entry;
    }
    return MF_OK;
}

mf_status catalog_load(mf_context *ctx, const char *folder)
{
    mf_texts names;
    if (!mf_list_folder(ctx, folder, &names))
        return MF_OK;
    if (entries.count == 0)
        index_of_text = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < names.count; i++) {
        if (mf_ends_with(names.items[i], ".yaml"))
            MF_TRY(load_file(ctx, mf_path_join(ctx, folder, names.items[i])));
    }
    return MF_OK;
}

void catalog_forget(void)
{
    memset(&entries, 0, sizeof entries);
}

const char *catalog_translate(const char *english)
{
    if (entries.count == 0)
        return english;
    const uint32_t index = mf_groups_find(&index_of_text, MF_KEY(text_key(english)));
    if (index == MF_NO_GROUP || !mf_equal(entries.items[index]->key, english))
        return english;
    return entries.items[index]->text;
}
