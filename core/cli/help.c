#include "cli/help.h"

#include "cli/commands.h"
#include "host/installation.h"
#include "host/yaml_load.h"
#include "run/console.h"
#include <ctype.h>
#include <moeflow/sdk.h>
#include <string.h>

#define TEXT_COLUMN 28
#define LINE_WIDTH 100

void help_put_entry(mf_buffer *out, const char *term, const char *text)
{
    mf_putf(out, "  %s", term);
    size_t column = 2 + strlen(term);
    const mf_texts words = mf_split(out->ctx, text, ' ');
    for (size_t i = 0; i < words.count; i++) {
        const size_t width = strlen(words.items[i]);
        if (i == 0 ? column + 1 >= TEXT_COLUMN : column + 1 + width > LINE_WIDTH) {
            mf_put_char(out, '\n');
            column = 0;
        }
        const size_t gap = column < TEXT_COLUMN ? TEXT_COLUMN - column : 1;
        mf_putf(out, "%*s%s", (int)gap, "", words.items[i]);
        column += gap + width;
    }
    mf_put_char(out, '\n');
}

void help_put_option(mf_buffer *out, const char *term, const mf_option *option)
{
    mf_buffer text = mf_buffer_create(out->ctx);
    mf_put(&text, option->help ? option->help : "");
    if (text.size_bytes > 0 && isalnum((unsigned char)mf_buffer_text(&text)[text.size_bytes - 1]))
        mf_put_char(&text, '.');
    if (option->choices)
        mf_putf(&text, " One of: %s.", option->choices);
    if (option->default_text && !mf_equal(option->default_text, "false"))
        mf_putf(&text, " Default: %s.", option->default_text);
    help_put_entry(out, term, mf_buffer_text(&text));
}

static char *upper_case(mf_context *ctx, const char *text)
{
    char *upper = mf_format(ctx, "%s", text);
    for (char *at = upper; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return upper;
}

static const char *operand_name(mf_context *ctx, const param *operand)
{
    return mf_format(ctx, "%s%s", upper_case(ctx, operand->declared.name),
                     operand->declared.type == MF_OPTION_LIST ? "..." : "");
}

static const char *flag_term(mf_context *ctx, const param *flag)
{
    mf_buffer term = mf_buffer_create(ctx);
    for (size_t i = 0; i < flag->flags.count; i++)
        mf_put_list_item(&term, flag->is_positional && i == 0 ? operand_name(ctx, flag)
                                                              : flag->flags.items[i]);
    const mf_option_type type = flag->declared.type;
    if (flag->is_positional || type == MF_OPTION_BOOL)
        return mf_buffer_text(&term);
    if (type == MF_OPTION_LIST)
        mf_put(&term, flag->takes_many ? " PATH..." : " TEXT");
    else
        mf_putf(&term, " %s", upper_case(ctx, option_type_name(type)));
    return mf_buffer_text(&term);
}

static void put_flags(mf_buffer *out, const param_set *set, bool are_common)
{
    const char *heading = are_common ? "\nCommon flags:\n" : "\n";
    for (size_t i = 0; i < set->params.count; i++) {
        const param *flag = &set->params.items[i];
        if (flag->is_common != are_common)
            continue;
        mf_put(out, heading);
        heading = "";
        help_put_option(out, flag_term(out->ctx, flag), &flag->declared);
    }
}

mf_status help_print_version(mf_context *ctx)
{
    return console_print(ctx, "moeflow " MOEFLOW_VERSION "\n");
}

mf_status help_print_commands(mf_context *ctx)
{
    mf_buffer out = mf_buffer_create(ctx);
    mf_put(&out, "moeflow reads an accelerator profile and names what costs the time.\n\n"
                 "Usage: moeflow COMMAND [ARGUMENTS]\n\nCommands:\n");
    const mf_texts shipped = shipped_command_names(ctx);
    for (size_t i = 0; i < shipped.count; i++) {
        const mf_node *document = NULL;
        MF_TRY(yaml_load(ctx, shipped_pipeline_path(ctx, shipped.items[i]), &document));
        const char *description = mf_node_text(document, "description", "");
        help_put_entry(&out, shipped.items[i],
                       mf_copy_text(ctx, description, strcspn(description, "\n")));
    }
    for (const builtin_command *command = builtin_commands; command->name; command++)
        help_put_entry(&out, command->name, command->help);
    mf_put(&out, "\n`moeflow COMMAND --help` shows a command's flags.\n");
    return console_print(ctx, mf_buffer_text(&out));
}

mf_status help_print_builtin(mf_context *ctx, const char *name)
{
    mf_buffer out = mf_buffer_create(ctx);
    const builtin_command *command = builtin_find(name);
    mf_putf(&out, "Usage: moeflow %s %s\n\n%s\n", name, command->operands, command->help);
    param_set flags;
    builtin_declare_flags(ctx, command, &flags);
    put_flags(&out, &flags, false);
    put_flags(&out, &flags, true);
    return console_print(ctx, mf_buffer_text(&out));
}

mf_status help_print_pipeline(mf_context *ctx, const pipeline *opened)
{
    mf_buffer out = mf_buffer_create(ctx);
    mf_putf(&out, "Usage: moeflow %s", opened->command);
    if (mf_list_contains("run,check", opened->command))
        mf_putf(&out, " %s", opened->path);
    const size_t bare_size_bytes = out.size_bytes;
    for (size_t i = 0; i < opened->params.params.count; i++) {
        if (opened->params.params.items[i].is_positional)
            mf_putf(&out, " %s", operand_name(ctx, &opened->params.params.items[i]));
    }
    mf_put(&out, out.size_bytes == bare_size_bytes ? " [PATH...] [FLAGS]\n" : " [FLAGS]\n");
    const char *description = mf_node_text(opened->document, "description", NULL);
    if (description)
        mf_putf(&out, "\n%s%s", description, mf_ends_with(description, "\n") ? "" : "\n");
    put_flags(&out, &opened->params, false);
    put_flags(&out, &opened->params, true);
    return console_print(ctx, mf_buffer_text(&out));
}
