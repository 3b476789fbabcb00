#include <moeflow/sdk/general/node.h>
#include <moeflow/sdk/timeline/profile.h>
#include <string.h>

const char *mf_role_name(mf_role role)
{
    static const char *const names[MF_ROLE_COUNT] = {"work", "wait", "mixed", "container"};
    return names[role];
}

mf_role mf_profile_role(const mf_node *profile, const char *phase, const char *category)
{
    const mf_node *roles = mf_node_get(profile, "roles");
    for (int role = 0; role < MF_ROLE_COUNT; role++) {
        if (mf_phases_include(mf_node_get(roles, mf_role_name((mf_role)role)), phase))
            return (mf_role)role;
    }
    if (mf_equal(category, "wait"))
        return MF_ROLE_WAIT;
    return mf_equal(category, "container") ? MF_ROLE_CONTAINER : MF_ROLE_WORK;
}

bool mf_phases_include(const mf_node *phases, const char *phase)
{
    for (size_t i = 0; i < mf_node_count(phases); i++) {
        const char *name = mf_node_item(phases, i)->text;
        if (name && mf_ends_with(name, "*") ? strncmp(name, phase, strlen(name) - 1) == 0
                                            : mf_equal(name, phase))
            return true;
    }
    return false;
}

static mf_status check_phase(mf_context *ctx, const mf_node *profile, const mf_node *where,
                             const char *name)
{
    const mf_node *known = mf_node_get(profile, "phases");
    /* Inherited keys may name phases that the heir has replaced. */
    const bool is_inherited = !mf_equal(where->file, profile->file);
    if (is_inherited || mf_node_get(profile, "phases_from") || mf_ends_with(name, "*") ||
        mf_node_get(profile, "default_phase") || mf_node_get(known, name))
        return MF_OK;
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t i = 0; known && i < known->count; i++)
        mf_put_list_item(&names, known->items[i].key);
    return mf_unknown_name(ctx, where, "phase", name, mf_buffer_text(&names));
}

mf_status mf_profile_check_phases(mf_context *ctx, const mf_node *profile, const mf_node *phases)
{
    if (phases && phases->kind == MF_NODE_MAP)
        return mf_node_expect(ctx, phases, MF_NODE_LIST);
    for (size_t i = 0; i < mf_node_count(phases); i++) {
        const mf_node *item = mf_node_item(phases, i);
        MF_TRY(mf_node_expect(ctx, item, MF_NODE_SCALAR));
        MF_TRY(check_phase(ctx, profile, item, item->text));
    }
    return MF_OK;
}

mf_status mf_profile_check_phase_key(mf_context *ctx, const mf_node *profile, const mf_node *entry)
{
    return check_phase(ctx, profile, entry, entry->key);
}
