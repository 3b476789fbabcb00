#include "rules.h"

#include <moeflow/sdk.h>

const char *core_arg_column(mf_context *ctx, const char *key)
{
    return mf_format(ctx, "arg.%s", key);
}

static mf_status read_arg_names(mf_context *ctx, const mf_node *names, const mf_node **kept)
{
    *kept = names;
    for (size_t i = 0; i < mf_node_count(names); i++)
        MF_TRY(mf_node_expect(ctx, mf_node_item(names, i), MF_NODE_SCALAR));
    return MF_OK;
}

static mf_status read_track_rule(mf_context *ctx, const mf_node *entry, core_rules *rules)
{
    static const char *const keys[FIELD_COUNT] = {"tid", "thread", "process", "pid"};
    MF_TRY(mf_node_check_keys(ctx, entry, "tid,thread,process,pid"));
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!mf_node_get(entry, keys[field]))
            continue;
        track_rule *rule = MF_PUSH(ctx, &rules->tracks);
        rule->field = (enum track_field)field;
        MF_TRY(mf_pattern_compile(ctx, mf_node_get(entry, keys[field]), &rule->pattern));
    }
    return MF_OK;
}

static mf_status read_group_rule(mf_context *ctx, const mf_node *entry, core_rules *rules)
{
    MF_TRY(mf_node_check_keys(ctx, entry, "kind,type"));
    group_rule *rule = MF_PUSH(ctx, &rules->groups);
    rule->name = entry->key;
    rule->kind = mf_node_text(entry, "kind", entry->key);
    return mf_pattern_compile(ctx, mf_node_get(entry, "type"), &rule->type);
}

static mf_status find_group(mf_context *ctx, const core_rules *rules, const mf_node *name,
                            size_t *group)
{
    mf_buffer known = mf_buffer_create(ctx);
    MF_TRY(mf_node_expect(ctx, name, MF_NODE_SCALAR));
    for (*group = 0; *group < rules->groups.count; (*group)++) {
        if (mf_equal(rules->groups.items[*group].name, name->text))
            return MF_OK;
        mf_put_list_item(&known, rules->groups.items[*group].name);
    }
    return mf_unknown_name(ctx, name, "core group", name->text, mf_buffer_text(&known));
}

static mf_status read_split_rule(mf_context *ctx, const mf_node *entry, core_rules *rules)
{
    MF_TRY(mf_node_check_keys(ctx, entry, "type,into,unless_type,beside,max_units"));
    const mf_node *into = mf_node_get(entry, "into");
    const mf_node *beside = mf_node_get(entry, "beside");
    if (!mf_node_get(entry, "type") || mf_node_count(into) == 0)
        return mf_bad_config(ctx, entry, "a split needs \"type\" and \"into\"");
    split_rule *rule = MF_PUSH(ctx, &rules->splits);
    rule->beside = SIZE_MAX;
    rule->max_units = INT64_MAX;
    for (size_t i = 0; i < mf_node_count(into); i++)
        MF_TRY(find_group(ctx, rules, mf_node_item(into, i), MF_PUSH(ctx, &rule->groups)));
    if (beside)
        MF_TRY(find_group(ctx, rules, beside, &rule->beside));
    MF_TRY(mf_node_int(ctx, mf_node_get(entry, "max_units"), &rule->max_units));
    MF_TRY(mf_pattern_compile(ctx, mf_node_get(entry, "unless_type"), &rule->unless_type));
    return mf_pattern_compile(ctx, mf_node_get(entry, "type"), &rule->type);
}

static mf_status read_each(mf_context *ctx, const mf_node *entries, mf_node_kind kind,
                           mf_status (*read)(mf_context *, const mf_node *, core_rules *),
                           core_rules *rules)
{
    MF_TRY(mf_node_expect(ctx, entries, kind));
    for (size_t i = 0; i < mf_node_count(entries); i++)
        MF_TRY(read(ctx, &entries->items[i], rules));
    return MF_OK;
}

mf_status core_rules_read(mf_context *ctx, const mf_node *cores, core_rules *rules)
{
    *rules = (core_rules){0};
    MF_TRY(mf_node_check_keys(ctx, cores,
                              "rank_args,type_args,id_args,pid_is_rank,tracks,groups,splits"));
    MF_TRY(read_arg_names(ctx, mf_node_get(cores, "rank_args"), &rules->rank_args));
    MF_TRY(read_arg_names(ctx, mf_node_get(cores, "type_args"), &rules->type_args));
    MF_TRY(read_arg_names(ctx, mf_node_get(cores, "id_args"), &rules->id_args));
    MF_TRY(mf_node_bool(ctx, mf_node_get(cores, "pid_is_rank"), &rules->is_pid_rank));
    MF_TRY(read_each(ctx, mf_node_get(cores, "tracks"), MF_NODE_LIST, read_track_rule, rules));
    MF_TRY(read_each(ctx, mf_node_get(cores, "groups"), MF_NODE_MAP, read_group_rule, rules));
    return read_each(ctx, mf_node_get(cores, "splits"), MF_NODE_LIST, read_split_rule, rules);
}
