#include "pipeline/steps.h"

#include "host/declarations.h"
#include "host/panic.h"
#include <moeflow/sdk.h>
#include <string.h>

#define STEP_KEYS "use,when,unless,optional"
#define INPUT_KEYS STEP_KEYS ",path,label"

typedef struct reader {
    mf_context *ctx;
    pipeline *pipeline;
    node_list settings; /* from --set; the key is "step.option" */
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

static mf_status add_step(reader *self, const mf_component *component, const mf_node *entry)
{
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
        MF_TRY(add_step(self, component, entry));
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
    const param_set *params = &self->pipeline->params;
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
        if (is_optional && kind != MF_INPUT && !registry_find(&self->pipeline->plugins, 0, name)) {
            if (is_wanted)
                mf_warn(ctx,
                        "%s \"%s\" is not installed and is skipped; see `moeflow plugins list`",
                        kind_name(kind), name);
            self->pipeline->steps.count = first_step;
            return MF_OK;
        }
        MF_TRY(add_named_steps(self, kind, &uses.items[i], &entry, &keys));
    }
    if (entry.kind == MF_NODE_MAP)
        MF_TRY(mf_node_check_keys(ctx, &entry, mf_buffer_text(&keys)));
    if (!is_wanted)
        self->pipeline->steps.count = first_step;
    return is_wanted && kind == MF_INPUT ? add_input_entry(self, &entry, first_step, is_optional)
                                         : MF_OK;
}

static mf_status read_section(reader *self, mf_kind kind, const char *key)
{
    const mf_node *section = mf_node_get(self->pipeline->document, key);
    if (!section && kind == MF_INPUT)
        return read_entry(self, kind, &(mf_node){.kind = MF_NODE_MAP});
    if (section && section->kind != MF_NODE_LIST)
        return read_entry(self, kind, section);
    for (size_t i = 0; i < mf_node_count(section); i++)
        MF_TRY(read_entry(self, kind, &section->items[i]));
    return MF_OK;
}

static bool has_step(const pipeline *self, mf_kind kind, const char *name)
{
    for (size_t i = 0; i < self->steps.count; i++) {
        const mf_component *component = self->steps.items[i].component;
        if (component->kind == kind && mf_equal(component->name, name))
            return true;
    }
    return false;
}

static mf_status add_steps_from_flags(reader *self)
{
    const mf_node *added = params_value(&self->pipeline->params, "with");
    for (size_t i = 0; i < mf_node_count(added); i++) {
        const mf_node *name = mf_node_item(added, i);
        const registered_component *found = registry_find(&self->pipeline->plugins, 0, name->text);
        if (!found)
            return registry_fail_unknown(self->ctx, &self->pipeline->plugins, name, 0, name->text);
        const mf_kind kind = found->component.kind;
        if (kind != MF_INPUT && !has_step(self->pipeline, kind, name->text))
            MF_TRY(read_entry(self, kind, name));
    }
    return MF_OK;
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
    MF_TRY(read_section(&state, MF_INPUT, "input"));
    MF_TRY(read_section(&state, MF_MAPPER, "mappers"));
    MF_TRY(read_section(&state, MF_ANALYZER, "analyzers"));
    MF_TRY(read_section(&state, MF_EMITTER, "emitters"));
    MF_TRY(add_steps_from_flags(&state));
    return check_settings(&state);
}
