#include "cli/commands.h"

#include "cli/help.h"
#include "host/installation.h"
#include "run/console.h"
#include <moeflow/sdk.h>
#include <string.h>

const builtin_command builtin_commands[] = {
    {"run", "PIPELINE.yaml [PATH...]", "Run a pipeline file; paths replace its input's.",
     command_run},
    {"check", "PIPELINE.yaml", "Validate a pipeline file without reading data.", command_check},
    {"reduce", "DIR", "Finish a run that was made in parts with --shard I/N.", command_reduce,
     "output_dir,jobs,memory,json,quiet,help"},
    {"plugins", "list | show NAME | new DIR --kind KIND | check FILE.so",
     "List or describe the installed components; start a plugin of your own, or validate one.",
     command_plugins, "json,quiet,plugin,plugin_path,with,set,help",
     MF_OPTIONS({"kind", MF_OPTION_TEXT, NULL, "For new: what the plugin is.",
                 "input, mapper, analyzer, emitter"},
                {"name", MF_OPTION_TEXT, NULL, "For new: its name (default: the folder's)."},
                {"sample", MF_OPTION_PATH, NULL,
                 "For check: data to run the plugin on (default: a small built-in trace)."})},
    {0},
};

const builtin_command *builtin_find(const char *name)
{
    for (const builtin_command *command = builtin_commands; command->name; command++) {
        if (mf_equal(command->name, name))
            return command;
    }
    return NULL;
}

void builtin_declare_flags(mf_context *ctx, const builtin_command *command, param_set *flags)
{
    *flags = (param_set){0};
    for (const mf_option *own = command->own_flags; own && own->name; own++)
        params_add(ctx, flags, own);
    params_add_common(ctx, flags, command->common_flags);
}

mf_status builtin_read_flags(mf_context *ctx, const char *name, const mf_texts *arguments,
                             param_set *flags)
{
    builtin_declare_flags(ctx, builtin_find(name), flags);
    return params_read_arguments(ctx, flags, arguments);
}

const char *take_operand(mf_context *ctx, mf_texts *arguments)
{
    param_set common;
    params_declare(ctx, NULL, &common);
    size_t index = 0;
    for (; index < arguments->count && is_flag(arguments->items[index]); index++) {
        const param *flag = params_find_flag(&common, arguments->items[index]);
        if (!flag && !strchr(arguments->items[index], '='))
            return NULL;
        index += flag && flag->declared.type != MF_OPTION_BOOL;
    }
    if (index >= arguments->count)
        return NULL;
    const mf_texts all = *arguments;
    *arguments = (mf_texts){0};
    for (size_t i = 0; i < all.count; i++) {
        if (i != index)
            *MF_PUSH(ctx, arguments) = all.items[i];
    }
    return all.items[index];
}

exit_code command_end(mf_context *ctx, mf_status status)
{
    if (status == MF_OK)
        return EXIT_DONE;
    /* A plugin that hides another, say, explains the error that follows. */
    console_print_warnings(&(run){.ctx = ctx, .journal = call_of(ctx)->journal});
    console_print_error(ctx);
    return exit_code_of(status);
}

static mf_status run_without_command(mf_context *ctx, const mf_texts *arguments)
{
    param_set common;
    MF_TRY(params_declare(ctx, NULL, &common));
    mf_hint(ctx, "start with a command, as in `moeflow analyze PATH`; `moeflow --help` lists them");
    MF_TRY(params_read_arguments(ctx, &common, arguments));
    if (params_value(&common, "version"))
        return help_print_version(ctx);
    if (params_value(&common, "help"))
        return help_print_commands(ctx);
    return mf_bad_config(ctx, NULL, "no command is given");
}

exit_code command_dispatch(mf_context *ctx, const mf_texts *command_line)
{
    mf_texts arguments = *command_line;
    const char *name = take_operand(ctx, &arguments);
    if (mf_equal(name, "help")) {
        name = take_operand(ctx, &arguments);
        *MF_PUSH(ctx, &arguments) = "--help";
    }
    if (!name)
        return command_end(ctx, run_without_command(ctx, &arguments));

    mf_buffer known = mf_buffer_create(ctx);
    for (const builtin_command *command = builtin_commands; command->name; command++) {
        if (mf_equal(command->name, name))
            return arguments.count == 1 && mf_equal(arguments.items[0], "--version")
                       ? command_end(ctx, help_print_version(ctx))
                       : command->run(ctx, &arguments);
        mf_put_list_item(&known, command->name);
    }
    const mf_texts shipped = shipped_command_names(ctx);
    for (size_t i = 0; i < shipped.count; i++) {
        if (mf_equal(shipped.items[i], name))
            return command_shipped(ctx, name, &arguments);
        mf_put_list_item(&known, shipped.items[i]);
    }
    if (mf_is_file(name) || mf_is_folder(name))
        mf_hint(ctx, "did you mean `moeflow %s %s`?",
                mf_ends_with(name, ".yaml") ? "run" : "analyze", name);
    return command_end(ctx, mf_unknown_name(ctx, NULL, "command", name, mf_buffer_text(&known)));
}
