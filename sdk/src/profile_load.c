#include <moeflow/sdk/general/node.h>
#include <moeflow/sdk/general/path.h>
#include <moeflow/sdk/timeline/profile.h>
#include <stdlib.h>
#include <string.h>

#define MAX_EXTENDS_DEPTH 16
/* What tells one profile from another is not inherited. */
#define OWN_KEYS "name,description,operator,detect,extends"
/* A profile that extends none starts from these keys of the generic one. */
#define GENERIC_NAME "generic"
#define DEFAULT_KEYS "category_rules,colors,cores"

typedef MF_VECTOR(mf_node) node_vector;

mf_texts mf_profile_folders(mf_context *ctx)
{
    mf_texts folders = mf_split(ctx, secure_getenv("MOEFLOW_PROFILE_PATH"), ':');
    const char *config_home = secure_getenv("XDG_CONFIG_HOME");
    const char *home = secure_getenv("HOME");
    if (config_home && *config_home)
        *MF_PUSH(ctx, &folders) = mf_path_join(ctx, config_home, "moeflow/profiles");
    else if (home && *home)
        *MF_PUSH(ctx, &folders) = mf_path_join(ctx, home, ".config/moeflow/profiles");
    *MF_PUSH(ctx, &folders) = mf_path_join(ctx, ctx->data_dir, "profiles");
    return folders;
}

static bool has_yaml_suffix(const char *name)
{
    return mf_ends_with(name, ".yaml") || mf_ends_with(name, ".yml");
}

static const char *file_stem(mf_context *ctx, const char *path)
{
    const char *name = mf_path_name(path);
    return has_yaml_suffix(name) ? mf_copy_text(ctx, name, (size_t)(strrchr(name, '.') - name))
                                 : name;
}

/* Every profile file, hidden ones too, in the order of the search path. */
static mf_texts all_files(mf_context *ctx)
{
    const mf_texts folders = mf_profile_folders(ctx);
    mf_texts files = {0};
    for (size_t i = 0; i < folders.count; i++) {
        mf_texts names = {0};
        mf_list_folder(ctx, folders.items[i], &names);
        for (size_t j = 0; j < names.count; j++) {
            if (has_yaml_suffix(names.items[j]))
                *MF_PUSH(ctx, &files) = mf_path_join(ctx, folders.items[i], names.items[j]);
        }
    }
    return files;
}

mf_texts mf_profile_files(mf_context *ctx)
{
    const mf_texts files = all_files(ctx);
    mf_texts visible = {0};
    for (size_t i = 0; i < files.count; i++) {
        const char *name = file_stem(ctx, files.items[i]);
        size_t place = 0;
        int order = 1;
        while (place < visible.count &&
               (order = strcmp(name, file_stem(ctx, visible.items[place]))) > 0)
            place++;
        if (order == 0)
            continue;
        *MF_PUSH(ctx, &visible) = NULL;
        memmove((void *)&visible.items[place + 1], (const void *)&visible.items[place],
                (visible.count - 1 - place) * sizeof(const char *));
        visible.items[place] = files.items[i];
    }
    return visible;
}

/* A profile that extends its own name gets the one that it hides. */
static mf_status find_file(mf_context *ctx, const mf_node *which, const char **path)
{
    MF_TRY(mf_node_expect(ctx, which, MF_NODE_SCALAR));
    if (strchr(which->text, '/') || has_yaml_suffix(which->text)) {
        *path = mf_node_path(ctx, which, which->text);
        return MF_OK;
    }
    const mf_texts files = all_files(ctx);
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t i = 0; i < files.count; i++) {
        const char *name = file_stem(ctx, files.items[i]);
        *path = files.items[i];
        if (mf_equal(name, which->text) && !mf_equal(*path, which->file))
            return MF_OK;
        mf_put_list_item(&names, name);
    }
    *path = mf_node_path(ctx, which, which->text);
    if (mf_is_file(*path))
        return MF_OK;
    return mf_unknown_name(ctx, which->file ? which : NULL, "profile", which->text,
                           mf_buffer_text(&names));
}

static const char *key_of(const mf_node *item)
{
    return item->key ? item->key : mf_node_text(item, "id", NULL);
}

static const mf_node *find_item(const mf_node *map, const mf_node *like)
{
    for (size_t i = 0; i < map->count; i++) {
        if (mf_equal(key_of(&map->items[i]), key_of(like)))
            return &map->items[i];
    }
    return NULL;
}

static const mf_node *map_like(mf_context *ctx, const mf_node *model, const node_vector *items)
{
    mf_node *map = MF_NEW(ctx, mf_node, 1);
    *map = *model;
    map->items = items->items;
    map->count = items->count;
    return map;
}

static bool merges_by_key(const mf_node *node)
{
    bool have_all_ids = node->kind == MF_NODE_LIST && node->count > 0;
    for (size_t i = 0; have_all_ids && i < node->count; i++)
        have_all_ids = mf_node_text(&node->items[i], "id", NULL) != NULL;
    return have_all_ids || node->kind == MF_NODE_MAP;
}

const mf_node *mf_profile_merge(mf_context *ctx, const mf_node *base, const mf_node *changes)
{
    if (base->kind != changes->kind || !merges_by_key(base) || !merges_by_key(changes))
        return changes;
    node_vector items = {0};
    for (size_t i = 0; i < base->count; i++) {
        const mf_node *change = find_item(changes, &base->items[i]);
        if (!change)
            *MF_PUSH(ctx, &items) = base->items[i];
        else if (change->kind != MF_NODE_NULL)
            *MF_PUSH(ctx, &items) = *mf_profile_merge(ctx, &base->items[i], change);
    }
    for (size_t i = 0; i < changes->count; i++) {
        if (!find_item(base, &changes->items[i]))
            *MF_PUSH(ctx, &items) = changes->items[i];
    }
    return map_like(ctx, changes, &items);
}

static const mf_node *inheritance(mf_context *ctx, const mf_node *base, bool is_extended)
{
    node_vector items = {0};
    for (size_t i = 0; i < base->count; i++) {
        const char *key = base->items[i].key;
        if (is_extended ? !mf_list_contains(OWN_KEYS, key) : mf_list_contains(DEFAULT_KEYS, key))
            *MF_PUSH(ctx, &items) = base->items[i];
    }
    return map_like(ctx, base, &items);
}

static const mf_node *with_name(mf_context *ctx, const mf_node *profile, const char *path)
{
    if (mf_node_text(profile, "name", NULL))
        return profile;
    node_vector items = {0};
    *MF_PUSH(ctx, &items) = (mf_node){
        .kind = MF_NODE_SCALAR, .file = path, .key = "name", .text = file_stem(ctx, path)};
    return mf_profile_merge(ctx, profile, map_like(ctx, profile, &items));
}

static mf_status load(mf_context *ctx, const mf_node *which, int depth, const mf_node **profile)
{
    const char *path = NULL;
    const mf_node *written = NULL;
    if (depth > MAX_EXTENDS_DEPTH) {
        mf_hint(ctx, "check that the profiles do not extend each other in a circle");
        return mf_bad_config(ctx, which, "\"extends\" goes deeper than the limit of %d profiles",
                             MAX_EXTENDS_DEPTH);
    }
    MF_TRY(find_file(ctx, which, &path));
    MF_TRY(ctx->host->yaml_load(ctx, path, &written));
    if (!written || written->kind != MF_NODE_MAP) {
        mf_hint(ctx, "a profile is a map with keys such as `phases:`; see `moeflow profiles list`");
        return mf_bad_config(ctx, NULL, "%s holds no profile", path);
    }
    const mf_node *extends = mf_node_get(written, "extends");
    const mf_node generic = {.kind = MF_NODE_SCALAR, .text = GENERIC_NAME};
    if (extends || !mf_equal(file_stem(ctx, path), GENERIC_NAME)) {
        const mf_node *base = NULL;
        MF_TRY(load(ctx, extends ? extends : &generic, depth + 1, &base));
        written = mf_profile_merge(ctx, inheritance(ctx, base, extends != NULL), written);
    }
    *profile = with_name(ctx, written, path);
    return MF_OK;
}

mf_status mf_profile_load(mf_context *ctx, const mf_node *which, const mf_node **profile)
{
    return load(ctx, which, 0, profile);
}

mf_status mf_profile_load_named(mf_context *ctx, const char *name_or_file, const mf_node **profile)
{
    return load(ctx, &(mf_node){.kind = MF_NODE_SCALAR, .text = name_or_file}, 0, profile);
}

const char *mf_profile_name(const mf_node *profile)
{
    return mf_node_text(profile, "name", "");
}
