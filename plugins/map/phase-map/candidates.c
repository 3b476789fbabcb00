#include "candidates.h"

#include "mapping.h"
#include <moeflow/sdk.h>
#include <string.h>

#define PROFILE_KEYS                                                                               \
    "name,description,title,operator,extends,detect,phases,phases_from,default_phase,ignore,"      \
    "phase_categories,category_rules,colors,focus_phases,sequence,roles,nesting,cores,overlap,"    \
    "bubbles,launches,clock,waits,experts,work,diagnosis,device,causes,library_frames,rules,"      \
    "settings"
#define PHASE_MAP_KEYS "phases,phase_categories,focus_phases"

bool is_choice_automatic(mf_context *ctx)
{
    return mf_equal(mf_option_text(ctx, "profile"), "auto") && !mf_option_text(ctx, "operator") &&
           !mf_option_text(ctx, "phase_map");
}

static mf_status check_phase_lists(mf_context *ctx, const mf_node *profile)
{
    const mf_node *roles = mf_node_get(profile, "roles");
    const mf_node *nesting = mf_node_get(profile, "nesting");
    MF_TRY(mf_node_check_keys(ctx, roles, "work,wait,mixed,container"));
    for (size_t i = 0; i < mf_node_count(roles); i++)
        MF_TRY(mf_profile_check_phases(ctx, profile, &roles->items[i]));
    MF_TRY(mf_node_expect(ctx, nesting, MF_NODE_MAP));
    for (size_t i = 0; i < mf_node_count(nesting); i++) {
        MF_TRY(mf_profile_check_phase_key(ctx, profile, &nesting->items[i]));
        MF_TRY(mf_profile_check_phases(ctx, profile, &nesting->items[i]));
    }
    return MF_OK;
}

static mf_status check_profile(mf_context *ctx, const mf_node *profile)
{
    MF_TRY(mf_node_check_keys(ctx, profile, PROFILE_KEYS));
    MF_TRY(mapping_compile(ctx, profile, &(mapping){0}));
    MF_TRY(check_detection(ctx, profile));
    return check_phase_lists(ctx, profile);
}

/* A broken file on the search path must not stop the runs that do not ask for it. */
static mf_profiles load_search_path(mf_context *ctx, const char *required_key)
{
    const mf_texts files = mf_profile_files(ctx);
    mf_profiles loaded = {0};
    for (size_t i = 0; i < files.count; i++) {
        const mf_node *profile = NULL;
        mf_status status = mf_profile_load_named(ctx, files.items[i], &profile);
        if (status == MF_OK && !mf_node_get(profile, required_key))
            continue;
        if (status == MF_OK && !mf_starts_with(files.items[i], ctx->data_dir))
            status = check_profile(ctx, profile);
        if (status == MF_OK) {
            *MF_PUSH(ctx, &loaded) = profile;
            continue;
        }
        mf_recover(ctx);
        mf_warn(ctx, "profile %s has an error and is left out; pass it as --profile to see why",
                files.items[i]);
    }
    return loaded;
}

/* FusedDeepMoe, fused-deep-moe and fused_deep_moe are one name. */
static const char *folded(mf_context *ctx, const char *name)
{
    char *letters = MF_NEW(ctx, char, strlen(name) + 1);
    for (char *out = letters; *name; name++) {
        if (!strchr("_- ", *name))
            *out++ = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    }
    return letters;
}

static mf_status load_for_operator(mf_context *ctx, const mf_node *wanted, mf_profiles *candidates)
{
    const mf_profiles all = load_search_path(ctx, "operator");
    mf_buffer known = mf_buffer_create(ctx);
    for (size_t i = 0; i < all.count; i++) {
        const mf_node *names = mf_node_get(all.items[i], "operator");
        bool is_wanted = false;
        for (size_t j = 0; j < mf_node_count(names); j++) {
            const char *name = mf_node_item(names, j)->text;
            is_wanted |= name && mf_equal(folded(ctx, name), folded(ctx, wanted->text));
            if (name && !mf_list_contains(mf_buffer_text(&known), name))
                mf_put_list_item(&known, name);
        }
        if (is_wanted)
            *MF_PUSH(ctx, candidates) = all.items[i];
    }
    if (candidates->count > 0)
        return MF_OK;
    return mf_unknown_name(ctx, wanted, "operator", wanted->text, mf_buffer_text(&known));
}

/* The Python analyzer's phase map replaces the phases of `base`, and keeps its other rules. */
static mf_status apply_phase_map(mf_context *ctx, const char *path, const mf_node **profile)
{
    const mf_node *map = NULL;
    MF_TRY(ctx->host->yaml_load(ctx, path, &map));
    MF_TRY(mf_node_expect(ctx, map, MF_NODE_MAP));
    if (!mf_node_get(map, "phases")) {
        for (size_t i = 0; i < mf_node_count(map); i++) {
            if (!mf_list_contains(PHASE_MAP_KEYS, map->items[i].key))
                return mf_unknown_name(ctx, &map->items[i], "key", map->items[i].key, "phases");
        }
        mf_hint(ctx, "list them as in `phases: {load: [\"^load\"]}`");
        return mf_bad_config(ctx, NULL, "%s has no phases", path);
    }
    MF_VECTOR(mf_node) items = {0};
    *MF_PUSH(ctx, &items) =
        (mf_node){.kind = MF_NODE_SCALAR, .key = "name", .text = path, .file = path};
    for (size_t i = 0; i < (*profile)->count; i++) {
        if (!mf_list_contains(PHASE_MAP_KEYS ",name,phases_from,default_phase",
                              (*profile)->items[i].key))
            *MF_PUSH(ctx, &items) = (*profile)->items[i];
    }
    for (size_t i = 0; i < map->count; i++) {
        if (mf_list_contains(PHASE_MAP_KEYS, map->items[i].key))
            *MF_PUSH(ctx, &items) = map->items[i];
        else
            mf_warn(ctx, "%s:%u: key \"%s\" means nothing in a phase map and is ignored", path,
                    map->items[i].line, map->items[i].key);
    }
    mf_node *changed = MF_NEW(ctx, mf_node, 1);
    *changed = *map;
    changed->items = items.items;
    changed->count = items.count;
    *profile = changed;
    return MF_OK;
}

mf_status load_candidates(mf_context *ctx, mf_profiles *candidates)
{
    const mf_node *named = mf_option_node(ctx, "profile");
    const mf_node *operator_name = mf_option_node(ctx, "operator");
    const char *phase_map = mf_option_text(ctx, "phase_map");
    const bool is_named = !mf_equal(named->text, "auto");
    *candidates = (mf_profiles){0};
    if (is_choice_automatic(ctx)) {
        *candidates = load_search_path(ctx, "detect");
        return MF_OK;
    }
    if (operator_name && !is_named && !phase_map)
        return load_for_operator(ctx, operator_name, candidates);
    const mf_node *profile = NULL;
    MF_TRY(mf_profile_load(ctx, is_named ? named : mf_option_node(ctx, "base_profile"), &profile));
    if (phase_map)
        MF_TRY(apply_phase_map(ctx, phase_map, &profile));
    *MF_PUSH(ctx, candidates) = profile;
    return check_profile(ctx, profile);
}
