/* `plugins` and its actions. */
#include "cli/commands.h"

#include "authoring/inspection.h"
#include "authoring/scaffold.h"
#include "cli/describe.h"
#include "cli/help.h"
#include "host/declarations.h"
#include "host/installation.h"
#include "run/console.h"
#include <moeflow/sdk.h>
#include <stdio.h>

#define ACTIONS "list,show,new,check"

static mf_status list_components(mf_context *ctx, const registry *plugins)
{
    mf_buffer out = mf_buffer_create(ctx);
    for (mf_kind kind = MF_INPUT; kind <= MF_EMITTER; kind++) {
        mf_putf(&out, "%ss:\n", kind_name(kind));
        for (size_t i = 0; i < plugins->components.count; i++) {
            const registered_component *entry = &plugins->components.items[i];
            if (registry_find(plugins, kind, entry->component.name) == entry)
                help_put_entry(&out, entry->component.name, entry->component.help);
        }
    }
    return console_print(ctx, mf_buffer_text(&out));
}

/* Of all components when `name` is NULL. */
static mf_status describe_components(mf_context *ctx, const registry *plugins, const char *name,
                                     bool as_json)
{
    if (name && !registry_find(plugins, 0, name))
        return registry_fail_unknown(ctx, plugins, NULL, 0, name);
    mf_buffer out = mf_buffer_create(ctx);
    for (size_t i = 0; i < plugins->components.count; i++) {
        const registered_component *entry = &plugins->components.items[i];
        if (name && !mf_equal(entry->component.name, name))
            continue;
        mf_put(&out, as_json && out.size_bytes > 0 ? ",\n" : "");
        (as_json ? describe_as_json : describe_as_text)(&out, entry);
    }
    const char *text = mf_buffer_text(&out);
    return console_print(ctx, as_json ? mf_format(ctx, "[%s]\n", text) : text);
}

static mf_status read_action(mf_context *ctx, const param_set *flags, const char **action,
                             const char **operand)
{
    const node_list *operands = &flags->spare_arguments;
    *action = operands->count > 0 ? operands->items[0].text : "list";
    *operand = operands->count > 1 ? operands->items[1].text : NULL;
    if (!mf_list_contains(ACTIONS, *action))
        return mf_unknown_name(ctx, NULL, "action", *action, ACTIONS);
    mf_hint(ctx, "write `moeflow plugins %s`", builtin_find("plugins")->operands);
    if (operands->count > 2 || mf_equal(*action, "list") == (*operand != NULL))
        return mf_bad_config(ctx, NULL, "wrong number of arguments");
    mf_recover(ctx);
    if (mf_equal(*action, "new") && !params_value(flags, "kind")) {
        mf_hint(ctx, "add --kind input, mapper, analyzer or emitter");
        return mf_bad_config(ctx, NULL, "--kind is missing");
    }
    if (mf_equal(*action, "check") && !mf_is_file(*operand)) {
        mf_hint(ctx, "name the plugin's .so file");
        return mf_bad_config(ctx, NULL, "there is no file %s", *operand);
    }
    return MF_OK;
}

static mf_status act_on_installed(mf_context *ctx, const param_set *flags, const char *action,
                                  const char *operand)
{
    mf_texts folders;
    registry loaded;
    MF_TRY(plugin_search_path(ctx, params_value(flags, "plugin_path"), NULL, &folders));
    MF_TRY(registry_load(ctx, params_value(flags, "plugin"), &folders, &loaded));
    if (mf_equal(action, "new"))
        return scaffold_create(ctx, &loaded, operand, params_value(flags, "kind")->text,
                               params_find(flags, "name")->value.text);
    for (size_t i = 0; i < loaded.problems.count && !operand; i++)
        (void)fprintf(stderr, "warning: left out: %s\n", loaded.problems.items[i]);
    if (operand || params_is_set(flags, "json"))
        return describe_components(ctx, &loaded, operand, params_is_set(flags, "json"));
    return list_components(ctx, &loaded);
}

exit_code command_plugins(mf_context *ctx, const mf_texts *arguments)
{
    param_set flags;
    const char *action = NULL;
    const char *operand = NULL;
    mf_status status = builtin_read_flags(ctx, "plugins", arguments, &flags);
    if (status == MF_OK && params_value(&flags, "help"))
        return command_end(ctx, help_print_builtin(ctx, "plugins"));
    if (status == MF_OK)
        status = read_action(ctx, &flags, &action, &operand);
    if (status == MF_OK && mf_equal(action, "check"))
        return inspect_plugin(ctx, operand, &flags);
    return command_end(ctx,
                       status == MF_OK ? act_on_installed(ctx, &flags, action, operand) : status);
}
