#include "cli/describe.h"

#include "cli/help.h"
#include "host/declarations.h"
#include <moeflow/sdk.h>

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

void describe_as_text(mf_buffer *out, const registered_component *entry)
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

/* `before` is the brace or the comma. */
static void put_text_member(mf_buffer *out, const char *before, const char *key, const char *text)
{
    mf_putf(out, "%s\"%s\": ", before, key);
    mf_put_json_string(out, text);
}

static void put_flag_member(mf_buffer *out, const char *key, uint32_t flag)
{
    mf_putf(out, ", \"%s\": %s", key, flag ? "true" : "false");
}

static void put_names_member(mf_buffer *out, const char *key, const char *comma_separated)
{
    const mf_texts names = mf_split(out->ctx, comma_separated, ',');
    mf_putf(out, ", \"%s\": [", key);
    for (size_t i = 0; i < names.count; i++) {
        mf_put(out, i > 0 ? ", " : "");
        mf_put_json_string(out, names.items[i]);
    }
    mf_put_char(out, ']');
}

static void put_table_json(mf_buffer *out, const mf_table_decl *table)
{
    static const char *const type_names[] = {"", "int", "real", "text"};
    put_text_member(out, "{", "name", table->name);
    put_text_member(out, ", ", "help", table->help);
    put_flag_member(out, "crosses", table->flags & (MF_TABLE_CROSSES | MF_TABLE_RESULT));
    put_flag_member(out, "result", table->flags & MF_TABLE_RESULT);
    put_flag_member(out, "extends", table->flags & MF_TABLE_EXTENDS);
    mf_put(out, ", \"columns\": [");
    for (const mf_column_decl *column = table->columns; column && column->name; column++) {
        put_text_member(out, column == table->columns ? "{" : ", {", "name", column->name);
        put_text_member(out, ", ", "type", type_names[column->type]);
        mf_putf(out, ", \"decimals\": %u", column->decimals);
        put_text_member(out, ", ", "unit", column->unit ? column->unit : "");
        put_text_member(out, ", ", "help", column->help);
        put_flag_member(out, "hidden", column->flags & MF_COLUMN_HIDDEN);
        mf_put_char(out, '}');
    }
    mf_put(out, "]}");
}

void describe_as_json(mf_buffer *out, const registered_component *entry)
{
    const mf_component *component = &entry->component;
    put_text_member(out, "{", "name", component->name);
    put_text_member(out, ", ", "kind", kind_name(component->kind));
    put_text_member(out, ", ", "stage", stage_name(component->stage));
    put_text_member(out, ", ", "help", component->help);
    put_text_member(out, ", ", "plugin", entry->plugin_path);
    put_text_member(out, ", ", "version", entry->plugin_version);
    put_names_member(out, "brings", component->brings);
    mf_put(out, ", \"options\": [");
    for (const mf_option *option = component->options; option && option->name; option++) {
        put_text_member(out, option == component->options ? "{" : ", {", "name", option->name);
        put_text_member(out, ", ", "type", option_type_name(option->type));
        put_text_member(out, ", ", "default", option->default_text);
        put_text_member(out, ", ", "help", option->help);
        put_names_member(out, "choices", option->choices);
        mf_put_char(out, '}');
    }
    mf_put(out, "], \"needs\": [");
    for (const mf_need *need = component->needs; need && need->table; need++) {
        put_text_member(out, need == component->needs ? "{" : ", {", "table", need->table);
        put_names_member(out, "columns", need->columns);
        put_flag_member(out, "optional", need->flags & MF_NEED_OPTIONAL);
        mf_put_char(out, '}');
    }
    mf_put(out, "], \"produces\": [");
    for (const mf_table_decl *const *table = component->produces; table && *table; table++) {
        mf_put(out, table == component->produces ? "" : ", ");
        put_table_json(out, *table);
    }
    mf_put(out, "]}");
}
