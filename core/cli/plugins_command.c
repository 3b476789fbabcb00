/* `plugins list` and `plugins show`. */
#include "cli/commands.h"

#include "cli/help.h"
#include "host/declarations.h"
#include "host/installation.h"
#include "run/console.h"
#include <moeflow/sdk.h>
#include <stdio.h>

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
    for (size_t i = 0; i < plugins->problems.count; i++)
        (void)fprintf(stderr, "warning: left out: %s\n", plugins->problems.items[i]);
    return console_print(ctx, mf_buffer_text(&out));
}

static void put_needs(mf_buffer *out, const mf_component *component)
{
    mf_put(out, component->needs ? "\nNeeds:\n" : "");
    for (const mf_need *need = component->needs; need && need->table; need++)
        help_put_entry(out, need->table,
                       mf_format(out->ctx, "%s%s",
                                 need->flags & MF_NEED_OPTIONAL ? "(optional) " : "",
                                 need->columns ? need->columns : ""));
}

static void put_product(mf_buffer *out, const mf_table_decl *table)
{
    const char *verb = table->flags & MF_TABLE_EXTENDS ? "Adds columns to" : "Produces";
    mf_putf(out, "\n%s table %s: %s\n", verb, table->name, table->help ? table->help : "");
    for (const mf_column_decl *column = table->columns; column && column->name; column++) {
        const bool has_unit = column->unit && column->unit[0];
        help_put_entry(out,
                       has_unit ? mf_format(out->ctx, "%s (%s)", column->name, column->unit)
                                : column->name,
                       column->help ? column->help : "");
    }
}

static void put_component(mf_buffer *out, const registered_component *entry)
{
    const mf_component *component = &entry->component;
    mf_putf(out, "%s%s \"%s\", %s stage\n%s\nFrom %s, version %s\n",
            out->size_bytes > 0 ? "\n" : "", kind_name(component->kind), component->name,
            stage_name(component->stage), component->help, entry->plugin_path,
            entry->plugin_version);
    if (component->brings)
        mf_putf(out, "Builds on, and adds to a pipeline: %s\n", component->brings);
    mf_put(out, component->options ? "\nOptions:\n" : "");
    for (const mf_option *option = component->options; option && option->name; option++)
        help_put_option(
            out, mf_format(out->ctx, "%s (%s)", option->name, option_type_name(option->type)),
            option);
    put_needs(out, component);
    for (const mf_table_decl *const *table = component->produces; table && *table; table++)
        put_product(out, *table);
}

static mf_status show_component(mf_context *ctx, const registry *plugins, const char *name)
{
    if (!registry_find(plugins, 0, name))
        return registry_fail_unknown(ctx, plugins, NULL, 0, name);
    mf_buffer out = mf_buffer_create(ctx);
    for (size_t i = 0; i < plugins->components.count; i++) {
        if (mf_equal(plugins->components.items[i].component.name, name))
            put_component(&out, &plugins->components.items[i]);
    }
    return console_print(ctx, mf_buffer_text(&out));
}

static mf_status plugins(mf_context *ctx, const mf_texts *arguments)
{
    param_set flags;
    mf_texts folders;
    MF_TRY(builtin_read_flags(ctx, "plugins", arguments, &flags));
    if (params_value(&flags, "help"))
        return help_print_builtin(ctx, "plugins");
    MF_TRY(plugin_search_path(ctx, params_value(&flags, "plugin_path"), NULL, &folders));
    registry loaded;
    MF_TRY(registry_load(ctx, params_value(&flags, "plugin"), &folders, &loaded));

    const node_list *operands = &flags.spare_arguments;
    const char *action = operands->count > 0 ? operands->items[0].text : "list";
    if (!mf_list_contains("list,show", action))
        return mf_unknown_name(ctx, NULL, "action", action, "list,show");
    if (mf_equal(action, "list") && operands->count <= 1)
        return list_components(ctx, &loaded);
    if (mf_equal(action, "show") && operands->count == 2)
        return show_component(ctx, &loaded, operands->items[1].text);
    mf_hint(ctx, "write `moeflow plugins list` or `moeflow plugins show NAME`");
    return mf_bad_config(ctx, NULL, "wrong number of arguments");
}

exit_code command_plugins(mf_context *ctx, const mf_texts *arguments)
{
    return command_end(ctx, plugins(ctx, arguments));
}
