#include "pipeline/steps.h"

#include "host/declarations.h"
#include "host/panic.h"
#include <moeflow/sdk.h>
#include <string.h>

/* Steps may bring each other. */
#define MAX_BRINGING_DEPTH 4

typedef struct reader {
    mf_context *ctx;
    pipeline *pipeline;
    MF_VECTOR(const registered_component *) added; /* by --plugin and --with */
    node_list settings;                            /* from --set; the key is "step.option" */
} reader;

static mf_status read_settings(reader *self)
{
    const mf_node *given = params_value(&self->pipeline->params, "set");
    for (size_t i = 0; i < mf_node_count(given); i++) {
        mf_node setting = *mf_node_item(given, i);
        const char *equals = strchrnul(setting.text, '=');
        setting.key = mf_copy_text(self->ctx, setting.text, (size_t)(equals - setting.text));
        if (!*equals || !strchr(setting.key, '.'))
            return mf_bad_config(self->ctx, &setting, "expected STEP.OPTION=VALUE, not \"%s\"",
                                 setting.text);
        setting.text = equals + 1;
        *MF_PUSH(self->ctx, &self->settings) = setting;
    }
    return MF_OK;
}

/* The command line wins over the file, and the file over the default. */
static mf_node option_value(const reader *self, const mf_component *component,
                            const mf_option *option, const mf_node *entry)
{
    const char *key = mf_format(self->ctx, "%s.%s", component->name, option->name);
    for (size_t i = self->settings.count; i-- > 0;) {
        if (mf_equal(self->settings.items[i].key, key))
            return self->settings.items[i];
    }
    const param *profile = params_find(&self->pipeline->params, "profile");
    if (mf_equal(option->name, "profile") && profile->is_common && profile->is_given)
        return profile->value;
    if (mf_node_get(entry, option->name))
        return *mf_node_get(entry, option->name);
    return option->default_text ? scalar_node(key, option->default_text) : (mf_node){0};
}

static mf_status add_step(reader *self, const registered_component *used, const mf_node *entry)
{
    const mf_component *component = &used->component;
    if (self->pipeline->steps.count == MAX_STEPS)
        return mf_bad_config(self->ctx, entry, "more than the limit of %d steps", MAX_STEPS);
    node_list options = {0};
    for (const mf_option *option = component->options; option && option->name; option++) {
        mf_node *value = MF_PUSH(self->ctx, &options);
        *value = option_value(self, component, option, entry);
        value->key = option->name;
        MF_TRY(value_check(self->ctx, option, value));
    }
    *MF_PUSH(self->ctx, &self->pipeline->steps) =
        (step){.component = component,
               .plugin_version = used->plugin_version,
               .place = *entry,
               .options = {.kind = MF_NODE_MAP, .items = options.items, .count = options.count}};
    return MF_OK;
}

/* Adds a step for each component that `use` names, and lists their options in `keys`. */
static mf_status add_named_steps(reader *self, mf_kind kind, const mf_node *use,
                                 const mf_node *entry, mf_buffer *keys)
{
    const registry *plugins = &self->pipeline->plugins;
    const bool is_auto = kind == MF_INPUT && mf_equal(use->text, "auto");
    if (!is_auto && !registry_find(plugins, kind, use->text))
        return registry_fail_unknown(self->ctx, plugins, use, kind, use->text);
    for (size_t i = 0; i < plugins->components.count; i++) {
        const mf_component *component = &plugins->components.items[i].component;
        if (component->kind != kind ||
            !(is_auto ? component->probe != NULL : mf_equal(component->name, use->text)))
            continue;
        MF_TRY(add_step(self, &plugins->components.items[i], entry));
        for (const mf_option *option = component->options; option && option->name; option++) {
            if (!mf_list_contains(mf_buffer_text(keys), option->name))
                mf_put_list_item(keys, option->name);
        }
    }
    return MF_OK;
}

static mf_status read_comparison(reader *self, const mf_node *condition, bool *holds)
{
    const param_set *params = &self->pipeline->params;
    const char *equals = strchr(condition->text, '=');
    const char *name = mf_copy_text(self->ctx, condition->text, strcspn(condition->text, " ="));
    const param *named = params_find(params, name);
    if (!named)
        return mf_unknown_name(self->ctx, condition, "param", name,
                               params_names(self->ctx, params));
    const mf_texts wanted = mf_split(self->ctx, equals + 1, ',');
    *holds = false;
    for (size_t i = 0; i < wanted.count; i++) {
        mf_node value = *condition;
        value.text = wanted.items[i];
        MF_TRY(value_check(self->ctx, &named->declared, &value));
        for (size_t j = 0; j < mf_node_count(&named->value); j++)
            *holds |= mf_equal(mf_node_item(&named->value, j)->text, mf_node_item(&value, 0)->text);
    }
    return MF_OK;
}

/* `when` and `unless` hold a param's name, a reference to one, or NAME=VALUE,VALUE. */
static mf_status read_condition(reader *self, const mf_node *written, const char *key, bool *holds)
{
    param_set *params = &self->pipeline->params;
    const mf_node *condition = mf_node_get(written, key);
    if (!condition)
        return MF_OK;
    MF_TRY(mf_node_expect(self->ctx, condition, MF_NODE_SCALAR));
    if (strchr(condition->text, '='))
        return read_comparison(self, condition, holds);
    const param *named = params_find(params, condition->text);
    mf_node value = named ? named->value : *condition;
    if (strstr(condition->text, "${"))
        MF_TRY(params_substitute(self->ctx, params, condition, &value));
    else if (!named && !mf_parse_bool(condition->text, holds))
        return mf_unknown_name(self->ctx, condition, "param", condition->text,
                               params_names(self->ctx, params));
    *holds = value_is_true(&value);
    return MF_OK;
}

static mf_status add_input_entry(reader *self, const mf_node *entry, size_t first_step,
                                 bool is_optional)
{
    input_entry *input = MF_PUSH(self->ctx, &self->pipeline->inputs);
    *input = (input_entry){.first_step = first_step,
                           .step_count = self->pipeline->steps.count - first_step,
                           .label = mf_node_text(entry, "label", NULL),
                           .is_optional = is_optional};
    return value_flatten(self->ctx, mf_node_get(entry, "path"), &input->paths);
}

static mf_status read_uses(reader *self, mf_kind kind, const mf_node *entry, const char *own_keys,
                           node_list *uses)
{
    MF_TRY(value_flatten(self->ctx, entry->kind == MF_NODE_MAP ? mf_node_get(entry, "use") : entry,
                         uses));
    if (uses->count > 0)
        return MF_OK;
    if (kind == MF_INPUT) {
        *MF_PUSH(self->ctx, uses) = scalar_node(NULL, "auto");
        return MF_OK;
    }
    mf_hint(self->ctx, "write the %s's name, or {use: NAME, OPTION: VALUE}", kind_name(kind));
    if (entry->kind == MF_NODE_MAP)
        MF_TRY(mf_node_check_keys(self->ctx, entry, own_keys));
    return mf_bad_config(self->ctx, entry, "the step does not say what to use");
}

static bool has_step(const pipeline *self, size_t first_step, const mf_component *component)
{
    for (size_t i = first_step; i < self->steps.count; i++) {
        if (self->steps.items[i].component == component)
            return true;
    }
    return false;
}

/* Adds the inputs, or the other components, of the command line that the steps lack. */
static mf_status add_steps_from_flags(reader *self, bool are_inputs, size_t first_step)
{
    for (size_t i = 0; i < self->added.count; i++) {
        const mf_component *component = &self->added.items[i]->component;
        if ((component->kind == MF_INPUT) == are_inputs &&
            !has_step(self->pipeline, first_step, component))
            MF_TRY(add_step(self, self->added.items[i], &(mf_node){0}));
    }
    return MF_OK;
}

/* `name`, or a step that it builds on, when that is not installed; otherwise NULL. */
static const char *absent_step(const reader *self, mf_kind kind, const char *name, size_t depth)
{
    const registry *plugins = &self->pipeline->plugins;
    const char *absent = registry_find(plugins, kind, name) ? NULL : name;
    for (size_t i = 0; i < plugins->components.count && depth < MAX_BRINGING_DEPTH; i++) {
        const mf_component *component = &plugins->components.items[i].component;
        const mf_texts brought =
            mf_split(self->ctx, mf_equal(component->name, name) ? component->brings : NULL, ',');
        for (size_t j = 0; j < brought.count && !absent; j++)
            absent = absent_step(self, 0, brought.items[j], depth + 1);
    }
    return absent;
}

static void warn_of_absent_step(const reader *self, mf_kind kind, const char *name,
                                const char *absent)
{
    const mf_texts *problems = &self->pipeline->plugins.problems;
    const char *reason = "see `moeflow plugins list`";
    for (size_t i = 0; i < problems->count; i++) {
        if (strstr(problems->items[i], mf_format(self->ctx, "/%s.so", absent)))
            reason = problems->items[i];
    }
    if (absent == name)
        mf_warn(self->ctx, "%s \"%s\" is not installed and is skipped; %s", kind_name(kind), name,
                reason);
    else
        mf_warn(self->ctx, "%s \"%s\" is skipped, as \"%s\" is not installed; %s", kind_name(kind),
                name, absent, reason);
}

static mf_status read_entry(reader *self, mf_kind kind, const mf_node *written)
{
    mf_context *ctx = self->ctx;
    mf_node entry;
    bool is_wanted = true;
    bool is_unwanted = false;
    bool is_optional = false;
    node_list uses = {0};
    mf_buffer keys = mf_buffer_create(ctx);
    mf_put(&keys, kind == MF_INPUT ? INPUT_KEYS : STEP_KEYS);
    MF_TRY(params_substitute(ctx, &self->pipeline->params, written, &entry));
    MF_TRY(read_condition(self, written, "when", &is_wanted));
    MF_TRY(read_condition(self, written, "unless", &is_unwanted));
    MF_TRY(mf_node_bool(ctx, mf_node_get(&entry, "optional"), &is_optional));
    MF_TRY(read_uses(self, kind, &entry, mf_buffer_text(&keys), &uses));
    is_wanted &= !is_unwanted;

    /* A step that is switched off is checked all the same, then taken out again. */
    const size_t first_step = self->pipeline->steps.count;
    for (size_t i = 0; i < uses.count; i++) {
        const char *name = uses.items[i].text;
        const char *absent =
            is_optional && kind != MF_INPUT ? absent_step(self, kind, name, 0) : NULL;
        if (absent) {
            if (is_wanted)
                warn_of_absent_step(self, kind, name, absent);
            self->pipeline->steps.count = first_step;
            return MF_OK;
        }
        MF_TRY(add_named_steps(self, kind, &uses.items[i], &entry, &keys));
    }
    if (entry.kind == MF_NODE_MAP)
        MF_TRY(mf_node_check_keys(ctx, &entry, mf_buffer_text(&keys)));
    if (!is_wanted)
        self->pipeline->steps.count = first_step;
    if (!is_wanted || kind != MF_INPUT)
        return MF_OK;
    MF_TRY(add_steps_from_flags(self, true, first_step));
    return add_input_entry(self, &entry, first_step, is_optional);
}

static mf_status read_section(reader *self, mf_kind kind, const char *key)
{
    const mf_node *section = mf_node_get(self->pipeline->document, key);
    if (!section)
        return kind == MF_INPUT ? read_entry(self, kind, &(mf_node){.kind = MF_NODE_MAP}) : MF_OK;
    if (section->kind != MF_NODE_LIST)
        return read_entry(self, kind, section);
    for (size_t i = 0; i < mf_node_count(section); i++)
        MF_TRY(read_entry(self, kind, &section->items[i]));
    return MF_OK;
}

static mf_status read_added_components(reader *self)
{
    const registry *plugins = &self->pipeline->plugins;
    for (size_t i = 0; i < plugins->named_count; i++)
        *MF_PUSH(self->ctx, &self->added) = &plugins->components.items[i];
    const mf_node *names = params_value(&self->pipeline->params, "with");
    for (size_t i = 0; i < mf_node_count(names); i++) {
        const mf_node *name = mf_node_item(names, i);
        if (mf_ends_with(name->text, ".so"))
            mf_hint(self->ctx, "write --plugin %s", name->text);
        if (!registry_find(plugins, 0, name->text))
            return registry_fail_unknown(self->ctx, plugins, name, 0, name->text);
        for (size_t j = 0; j < plugins->components.count; j++) {
            if (mf_equal(plugins->components.items[j].component.name, name->text))
                *MF_PUSH(self->ctx, &self->added) = &plugins->components.items[j];
        }
    }
    return MF_OK;
}

static mf_status bring_step(reader *self, const step *bringer, const char *name)
{
    const registry *plugins = &self->pipeline->plugins;
    bool is_installed = false;
    for (size_t i = 0; i < plugins->components.count; i++) {
        const mf_component *component = &plugins->components.items[i].component;
        if ((component->kind != MF_MAPPER && component->kind != MF_ANALYZER) ||
            !mf_equal(component->name, name))
            continue;
        is_installed = true;
        if (!has_step(self->pipeline, 0, component))
            MF_TRY(add_step(self, &plugins->components.items[i], &(mf_node){0}));
    }
    if (is_installed)
        return MF_OK;
    registry_fail_unknown(self->ctx, plugins, NULL, MF_ANALYZER, name);
    return step_fail(self->ctx, bringer, MF_BAD_CONFIG, "builds on a step that is not installed");
}

static mf_status add_brought_steps(reader *self)
{
    for (size_t i = 0; i < self->pipeline->steps.count; i++) {
        const step bringer = self->pipeline->steps.items[i];
        const mf_texts names = mf_split(self->ctx, bringer.component->brings, ',');
        for (size_t j = 0; j < names.count; j++)
            MF_TRY(bring_step(self, &bringer, names.items[j]));
    }
    return MF_OK;
}

/* A step that ran twice would add its rows twice. */
static mf_status check_repeats(mf_context *ctx, const pipeline *self)
{
    mf_groups seen = mf_groups_create(ctx, 2);
    for (size_t i = 0; i < self->steps.count; i++) {
        const step *listed = &self->steps.items[i];
        const size_t seen_count = seen.count;
        const int64_t key[] = {(int64_t)(intptr_t)listed->component,
                               (int64_t)value_digest(&listed->options, 0)};
        if (listed->component->kind != MF_INPUT && mf_groups_add(&seen, key) < seen_count) {
            mf_hint(ctx, "remove one of the two");
            return mf_bad_config(ctx, &listed->place, "%s is listed twice with the same options",
                                 step_title(ctx, listed));
        }
    }
    return MF_OK;
}

static void warn_of_hidden_components(mf_context *ctx, const pipeline *self)
{
    for (size_t i = 0; i < self->plugins.components.count; i++) {
        const registered_component *entry = &self->plugins.components.items[i];
        if (entry->hidden_path && has_step(self, 0, &entry->component))
            mf_warn(ctx, "%s \"%s\" of %s is used, and hides that of %s; rename one to have both",
                    kind_name(entry->component.kind), entry->component.name, entry->plugin_path,
                    entry->hidden_path);
    }
}

static mf_status check_settings(const reader *self)
{
    mf_buffer known = mf_buffer_create(self->ctx);
    for (size_t i = 0; i < self->pipeline->steps.count && self->settings.count > 0; i++) {
        const mf_component *component = self->pipeline->steps.items[i].component;
        for (const mf_option *option = component->options; option && option->name; option++)
            mf_put_list_item(&known, mf_format(self->ctx, "%s.%s", component->name, option->name));
    }
    for (size_t i = 0; i < self->settings.count; i++) {
        const mf_node *setting = &self->settings.items[i];
        if (!mf_list_contains(mf_buffer_text(&known), setting->key))
            return mf_unknown_name(self->ctx, setting, "option", setting->key,
                                   mf_buffer_text(&known));
    }
    return MF_OK;
}

mf_status steps_read(mf_context *ctx, pipeline *self)
{
    reader state = {.ctx = ctx, .pipeline = self};
    MF_TRY(read_settings(&state));
    MF_TRY(read_added_components(&state));
    MF_TRY(read_section(&state, MF_INPUT, "input"));
    MF_TRY(read_section(&state, MF_MAPPER, "mappers"));
    MF_TRY(read_section(&state, MF_ANALYZER, "analyzers"));
    MF_TRY(read_section(&state, MF_EMITTER, "emitters"));
    MF_TRY(add_steps_from_flags(&state, false, 0));
    MF_TRY(add_brought_steps(&state));
    MF_TRY(check_repeats(ctx, self));
    warn_of_hidden_components(ctx, self);
    return check_settings(&state);
}
