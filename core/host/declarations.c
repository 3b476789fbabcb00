#include "host/declarations.h"

#include <ctype.h>
#include <moeflow/sdk/general/text.h>

#define MAX_DECIMALS 18

const mf_option *component_option(const mf_component *component, const char *name)
{
    for (const mf_option *option = component->options; option && option->name; option++) {
        if (mf_equal(option->name, name))
            return option;
    }
    return NULL;
}

const mf_need *component_need(const mf_component *component, const char *table)
{
    for (const mf_need *need = component->needs; need && need->table; need++) {
        if (mf_equal(need->table, table))
            return need;
    }
    return NULL;
}

const mf_table_decl *component_product(const mf_component *component, const char *table)
{
    for (const mf_table_decl *const *decl = component->produces; decl && *decl; decl++) {
        if (mf_equal((*decl)->name, table))
            return *decl;
    }
    return NULL;
}

const mf_column_decl *declared_column(const mf_table_decl *table, const char *name)
{
    for (const mf_column_decl *column = table->columns; column && column->name; column++) {
        if (mf_equal(column->name, name))
            return column;
    }
    return NULL;
}

static const char *table_fault(mf_context *ctx, const mf_table_decl *table)
{
    if (!table->name || !table->name[0])
        return "produces a table with no name";
    for (const mf_column_decl *column = table->columns; column && column->name; column++) {
        if (column->type < MF_INT || column->type > MF_STR || column->decimals > MAX_DECIMALS)
            return mf_format(ctx, "gives column \"%s\" of table \"%s\" no valid type", column->name,
                             table->name);
        if (declared_column(table, column->name) != column)
            return mf_format(ctx, "declares column \"%s\" of table \"%s\" twice", column->name,
                             table->name);
    }
    return NULL;
}

const char *declaration_fault(mf_context *ctx, const mf_component *component)
{
    if (!component->name || !component->name[0] || !component->help || !component->run)
        return "lacks its name, its help or its run callback";
    if (component->kind < MF_INPUT || component->kind > MF_EMITTER)
        return "has no valid kind";
    if (component->stage < MF_STAGE_SOURCE || component->stage > MF_STAGE_REVISIT)
        return "has no valid stage";
    if (component->kind <= MF_MAPPER && component->stage != MF_STAGE_SOURCE)
        return "is an input or a mapper outside the source stage";
    for (const mf_option *option = component->options; option && option->name; option++) {
        if (option->type < MF_OPTION_TEXT || option->type > MF_OPTION_YAML)
            return mf_format(ctx, "gives option \"%s\" no valid type", option->name);
    }
    const char *fault = NULL;
    for (const mf_table_decl *const *table = component->produces; table && *table && !fault;
         table++)
        fault = table_fault(ctx, *table);
    return fault;
}

bool is_plain_name(const char *name)
{
    const char *at = name;
    while (isalnum((unsigned char)*at) || *at == '-' || *at == '_')
        at++;
    return isalpha((unsigned char)name[0]) && *at == '\0';
}

const char *kind_name(mf_kind kind)
{
    static const char *const names[] = {"step", "input", "mapper", "analyzer", "emitter"};
    return names[kind];
}

const char *stage_name(mf_stage stage)
{
    static const char *const names[] = {"", "source", "cross", "revisit"};
    return names[stage];
}
