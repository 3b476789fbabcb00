#include "pipeline/params.h"

#include <moeflow/sdk.h>
#include <string.h>

#define MAX_ALIASES 16
#define MAX_CHOICES 256

static const mf_option common_flags[] = {
    {"output_dir", MF_OPTION_PATH, NULL, "Where the results go (default: output)."},
    {"profile", MF_OPTION_TEXT, NULL, "The operator profile, by name or as a file."},
    {"jobs", MF_OPTION_COUNT, NULL, "How many cores to use (default: all)."},
    {"memory", MF_OPTION_TEXT, NULL,
     "The most memory to use, such as 512M or 4G. Large tables then go to temporary files."},
    {"shard", MF_OPTION_TEXT, NULL,
     "Read only part I/N of the sources, with I from 0; `moeflow reduce` finishes the run."},
    {"mpi", MF_OPTION_BOOL, NULL, "Share the sources among the processes of mpirun or srun."},
    {"lang", MF_OPTION_TEXT, "en", "The language of findings and reports.", "en, zh"},
    {"json", MF_OPTION_BOOL, NULL, "Print run.json and the top findings as one JSON object."},
    {"quiet", MF_OPTION_BOOL, NULL, "Print nothing but warnings and errors."},
    {"plugin", MF_OPTION_LIST, NULL, "Load this plugin file and add its components to the run."},
    {"plugin_path", MF_OPTION_LIST, NULL, "A folder to search for plugins first."},
    {"with", MF_OPTION_LIST, NULL, "Add this installed component to the run."},
    {"set", MF_OPTION_LIST, NULL, "Set an option of a step: STEP.OPTION=VALUE."},
    {"help", MF_OPTION_BOOL, NULL, "Show this help."},
    {"version", MF_OPTION_BOOL, NULL, "Show the version."},
};

/* The common flags that a pipeline may declare again, to give them a default or an alias. */
#define REDECLARABLE_FLAGS "output_dir,profile,jobs,memory,lang"

param *params_find(const param_set *set, const char *name)
{
    for (size_t i = 0; i < set->params.count; i++) {
        if (mf_equal(set->params.items[i].declared.name, name))
            return &set->params.items[i];
    }
    return NULL;
}

/* --top_n is --top-n. */
static bool is_same_flag(const char *a, const char *b)
{
    while (*a && *b && (*a == *b || (strchr("-_", *a) && strchr("-_", *b)))) {
        a++;
        b++;
    }
    return *a == *b;
}

param *params_find_flag(const param_set *set, const char *flag)
{
    for (size_t i = 0; i < set->params.count; i++) {
        for (size_t j = 0; j < set->params.items[i].flags.count; j++) {
            if (is_same_flag(set->params.items[i].flags.items[j], flag))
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

bool params_is_set(const param_set *set, const char *name)
{
    return value_is_true(params_value(set, name));
}

const char *params_names(mf_context *ctx, const param_set *set)
{
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t i = 0; i < set->params.count; i++)
        mf_put_list_item(&names, set->params.items[i].declared.name);
    return mf_buffer_text(&names);
}

param *params_add(mf_context *ctx, param_set *set, const mf_option *declared)
{
    char *flag = mf_format(ctx, "--%s", declared->name);
    for (char *at = flag; (at = strchr(at, '_')) != NULL;)
        *at = '-';
    param *added = MF_PUSH(ctx, &set->params);
    added->declared = *declared;
    *MF_PUSH(ctx, &added->flags) = flag;
    return added;
}

static mf_status read_names(mf_context *ctx, const mf_node *written, size_t most, node_list *names)
{
    MF_TRY(value_flatten(ctx, written, names));
    if (names->count <= most)
        return MF_OK;
    return mf_bad_config(ctx, written, "more than the limit of %zu %s", most, written->key);
}

static mf_status declare_aliases(mf_context *ctx, param_set *set, param *self,
                                 const mf_node *aliases)
{
    node_list flags = {0};
    MF_TRY(read_names(ctx, aliases, MAX_ALIASES, &flags));
    for (size_t i = 0; i < flags.count; i++) {
        const mf_node *alias = &flags.items[i];
        if (!is_flag(alias->text))
            return mf_bad_config(ctx, alias, "alias \"%s\" must start with a dash", alias->text);
        const param *owner = params_find_flag(set, alias->text);
        if (owner && owner != self)
            return mf_bad_config(ctx, alias, "flag %s is declared twice", alias->text);
        *MF_PUSH(ctx, &self->flags) = alias->text;
    }
    return MF_OK;
}

static mf_status declare_choices(mf_context *ctx, param *self, const mf_node *choices)
{
    node_list names = {0};
    mf_buffer joined = mf_buffer_create(ctx);
    MF_TRY(read_names(ctx, choices, MAX_CHOICES, &names));
    for (size_t i = 0; i < names.count; i++)
        mf_put_list_item(&joined, names.items[i].text);
    if (choices)
        self->declared.choices = mf_buffer_text(&joined);
    return MF_OK;
}

static const mf_option *find_common_flag(const char *name)
{
    for (size_t i = 0; i < MF_COUNT_OF(common_flags); i++) {
        if (is_same_flag(common_flags[i].name, name))
            return &common_flags[i];
    }
    return NULL;
}

static mf_status begin_param(mf_context *ctx, param_set *set, const mf_node *entry)
{
    const mf_option *common = find_common_flag(entry->key);
    if (common && !mf_list_contains(REDECLARABLE_FLAGS, entry->key)) {
        mf_hint(ctx, "give the param another name");
        return mf_bad_config(ctx, entry, "\"%s\" is a flag of every command", entry->key);
    }
    const param *added = params_add(
        ctx, set, common ? common : &(mf_option){.name = entry->key, .type = MF_OPTION_TEXT});
    if (params_find_flag(set, added->flags.items[0]) != added)
        return mf_bad_config(ctx, entry, "flag %s is declared twice", added->flags.items[0]);
    return MF_OK;
}

static mf_status declare_param(mf_context *ctx, param_set *set, const mf_node *entry)
{
    MF_TRY(begin_param(ctx, set, entry));
    param *self = &set->params.items[set->params.count - 1];
    const mf_node *initial = entry->kind == MF_NODE_MAP ? mf_node_get(entry, "default") : entry;
    if (entry->kind == MF_NODE_MAP)
        MF_TRY(mf_node_check_keys(
            ctx, entry, "default,help,type,aliases,positional,required,required_unless,choices"));
    self->declared.help =
        mf_node_text(entry, "help", self->declared.help ? self->declared.help : "");
    self->takes_many = mf_equal(mf_node_text(entry, "type", NULL), "paths");
    if (self->takes_many || (initial && initial->kind == MF_NODE_LIST))
        self->declared.type = MF_OPTION_LIST;
    else if (initial && initial->text && mf_list_contains("true,false", initial->text))
        self->declared.type = MF_OPTION_BOOL;
    if (mf_node_get(entry, "type") && !self->takes_many)
        MF_TRY(option_type_parse(ctx, mf_node_get(entry, "type"), &self->declared.type));
    MF_TRY(mf_node_bool(ctx, mf_node_get(entry, "positional"), &self->is_positional));
    MF_TRY(mf_node_bool(ctx, mf_node_get(entry, "required"), &self->is_required));
    self->alternative = mf_node_get(entry, "required_unless");
    MF_TRY(mf_node_expect(ctx, self->alternative, MF_NODE_SCALAR));
    MF_TRY(declare_aliases(ctx, set, self, mf_node_get(entry, "aliases")));
    MF_TRY(declare_choices(ctx, self, mf_node_get(entry, "choices")));
    if (initial) {
        self->value = *initial;
        self->declared.default_text = initial->text;
    }
    return value_check(ctx, &self->declared, &self->value);
}

void params_add_common(mf_context *ctx, param_set *set, const char *names)
{
    for (size_t i = 0; i < MF_COUNT_OF(common_flags); i++) {
        const mf_option *declared = &common_flags[i];
        if (params_find(set, declared->name) || (names && !mf_list_contains(names, declared->name)))
            continue;
        param *common = params_add(ctx, set, declared);
        common->is_common = true;
        if (declared->default_text)
            common->value = scalar_node(common->flags.items[0], declared->default_text);
        if (mf_equal(declared->name, "help"))
            *MF_PUSH(ctx, &common->flags) = "-h";
    }
}

mf_status params_declare(mf_context *ctx, const mf_node *declarations, param_set *set)
{
    *set = (param_set){0};
    MF_TRY(mf_node_expect(ctx, declarations, MF_NODE_MAP));
    for (size_t i = 0; i < mf_node_count(declarations); i++)
        MF_TRY(declare_param(ctx, set, &declarations->items[i]));
    params_add_common(ctx, set, NULL);
    for (size_t i = 0; i < set->params.count; i++) {
        const mf_node *name = set->params.items[i].alternative;
        if (name && name->text && !params_find(set, name->text))
            return mf_bad_config(ctx, name, "there is no param \"%s\"", name->text);
    }
    return MF_OK;
}

static const char *shown_name(const param *self)
{
    return self->is_positional ? self->declared.name : self->flags.items[0];
}

mf_status params_check_required(mf_context *ctx, const param_set *set)
{
    for (size_t i = 0; i < set->params.count; i++) {
        const param *self = &set->params.items[i];
        const param *other = self->alternative && self->alternative->text
                                 ? params_find(set, self->alternative->text)
                                 : NULL;
        if (self->value.kind != MF_NODE_NULL ||
            (other ? other->value.kind != MF_NODE_NULL : !self->is_required))
            continue;
        mf_hint(ctx, "%s%s--help shows the usage", self->declared.help,
                self->declared.help[0] ? " " : "");
        if (other)
            return mf_bad_config(ctx, NULL, "%s or %s is missing", shown_name(self),
                                 shown_name(other));
        if (self->is_positional && mf_equal(self->declared.name, "paths"))
            return mf_bad_config(ctx, NULL, "no path is given");
        return mf_bad_config(ctx, NULL, "%s is missing", shown_name(self));
    }
    return MF_OK;
}
