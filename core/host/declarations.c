#include "host/declarations.h"

#include <moeflow/sdk/text.h>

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
