#include "pipeline/params.h"

#include <moeflow/sdk.h>
#include <string.h>

static const mf_option common_flags[] = {
    {"output_dir", MF_OPTION_PATH, NULL, "Where the results go (default: output)."},
    {"profile", MF_OPTION_TEXT, NULL, "The operator profile, by name or as a file."},
    {"jobs", MF_OPTION_COUNT, NULL, "How many cores to use (default: all)."},
    {"lang", MF_OPTION_TEXT, "en", "The language of findings and reports.", "en, zh"},
    {"json", MF_OPTION_BOOL, NULL, "Print run.json and the top findings as one JSON object."},
    {"quiet", MF_OPTION_BOOL, NULL, "Print nothing but warnings and errors."},
    {"plugin_path", MF_OPTION_LIST, NULL, "A folder to search for plugins first."},
    {"with", MF_OPTION_LIST, NULL, "Add this mapper, analyzer or emitter to the pipeline."},
    {"set", MF_OPTION_LIST, NULL, "Set an option of a step: STEP.OPTION=VALUE."},
    {"help", MF_OPTION_BOOL, NULL, "Show this help."},
    {"version", MF_OPTION_BOOL, NULL, "Show the version."},
};

param *params_find(const param_set *set, const char *name)
{
    for (size_t i = 0; i < set->params.count; i++) {
        if (mf_equal(set->params.items[i].declared.name, name))
            return &set->params.items[i];
    }
    return NULL;
}

param *params_find_flag(const param_set *set, const char *flag)
{
    for (size_t i = 0; i < set->params.count; i++) {
        for (size_t j = 0; j < set->params.items[i].flags.count; j++) {
            if (mf_equal(set->params.items[i].flags.items[j], flag))
                return &set->params.items[i];
        }
    }
    return NULL;
}

const mf_node *params_value(const param_set *set, const char *name)
{
    const param *found = params_find(set, name);
    return found && found->value.kind != MF_NODE_NULL ? &found->value : NULL;
}

const char *params_names(mf_context *ctx, const param_set *set)
{
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t i = 0; i < set->params.count; i++)
        mf_put_list_item(&names, set->params.items[i].declared.name);
    return mf_buffer_text(&names);
}

static param *add_param(mf_context *ctx, param_set *set, const mf_option *declared)
{
    char *flag = mf_format(ctx, "--%s", declared->name);
    for (char *at = flag; (at = strchr(at, '_')) != NULL;)
        *at = '-';
    param *added = MF_PUSH(ctx, &set->params);
    added->declared = *declared;
    *MF_PUSH(ctx, &added->flags) = flag;
    return added;
}

static mf_status declare_aliases(mf_context *ctx, param_set *set, param *self,
                                 const mf_node *aliases)
{
    node_list flags = {0};
    MF_TRY(value_flatten(ctx, aliases, &flags));
    for (size_t i = 0; i < flags.count; i++) {
        const mf_node *alias = &flags.items[i];
        if (!is_flag(alias->text))
            return mf_bad_config(ctx, alias, "alias \"%s\" must start with a dash", alias->text);
        if (params_find_flag(set, alias->text))
            return mf_bad_config(ctx, alias, "flag %s is declared twice", alias->text);
        *MF_PUSH(ctx, &self->flags) = alias->text;
    }
    return MF_OK;
}

static mf_status declare_choices(mf_context *ctx, param *self, const mf_node *choices)
{
    node_list names = {0};
    mf_buffer joined = mf_buffer_create(ctx);
    MF_TRY(value_flatten(ctx, choices, &names));
    for (size_t i = 0; i < names.count; i++)
        mf_put_list_item(&joined, names.items[i].text);
    self->declared.choices = choices ? mf_buffer_text(&joined) : NULL;
    return MF_OK;
}

static mf_status declare_param(mf_context *ctx, param_set *set, const mf_node *entry)
{
    param *self = add_param(ctx, set, &(mf_option){.name = entry->key, .type = MF_OPTION_TEXT});
    const mf_node *initial = entry->kind == MF_NODE_MAP ? mf_node_get(entry, "default") : entry;
    if (entry->kind == MF_NODE_MAP)
        MF_TRY(mf_node_check_keys(ctx, entry,
                                  "default,help,type,aliases,positional,required,choices"));
    self->declared.help = mf_node_text(entry, "help", "");
    self->takes_many = mf_equal(mf_node_text(entry, "type", NULL), "paths");
    if (self->takes_many || (initial && initial->kind == MF_NODE_LIST))
        self->declared.type = MF_OPTION_LIST;
    else if (initial && initial->text && mf_list_contains("true,false", initial->text))
        self->declared.type = MF_OPTION_BOOL;
    if (mf_node_get(entry, "type") && !self->takes_many)
        MF_TRY(option_type_parse(ctx, mf_node_get(entry, "type"), &self->declared.type));
    MF_TRY(mf_node_bool(ctx, mf_node_get(entry, "positional"), &self->is_positional));
    MF_TRY(mf_node_bool(ctx, mf_node_get(entry, "required"), &self->is_required));
    MF_TRY(declare_aliases(ctx, set, self, mf_node_get(entry, "aliases")));
    MF_TRY(declare_choices(ctx, self, mf_node_get(entry, "choices")));
    if (initial) {
        self->value = *initial;
        self->declared.default_text = initial->text;
    }
    return value_check(ctx, &self->declared, &self->value);
}

mf_status params_declare(mf_context *ctx, const mf_node *declarations, param_set *set)
{
    *set = (param_set){0};
    MF_TRY(mf_node_expect(ctx, declarations, MF_NODE_MAP));
    for (size_t i = 0; i < mf_node_count(declarations); i++)
        MF_TRY(declare_param(ctx, set, &declarations->items[i]));
    for (size_t i = 0; i < MF_COUNT_OF(common_flags); i++) {
        if (params_find(set, common_flags[i].name))
            continue;
        param *common = add_param(ctx, set, &common_flags[i]);
        common->is_common = true;
        if (common_flags[i].default_text)
            common->value = scalar_node(common->flags.items[0], common_flags[i].default_text);
        if (mf_equal(common_flags[i].name, "help"))
            *MF_PUSH(ctx, &common->flags) = "-h";
    }
    return MF_OK;
}

mf_status params_check_required(mf_context *ctx, const param_set *set)
{
    for (size_t i = 0; i < set->params.count; i++) {
        const param *self = &set->params.items[i];
        if (!self->is_required || self->value.kind != MF_NODE_NULL)
            continue;
        mf_hint(ctx, "%s See --help.", self->declared.help);
        return mf_bad_config(ctx, NULL, "%s is missing",
                             self->is_positional ? self->declared.name : self->flags.items[0]);
    }
    return MF_OK;
}
