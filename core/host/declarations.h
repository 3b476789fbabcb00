/* Looking things up in what a component declares. Each returns NULL when it is not declared. */
#ifndef CORE_HOST_DECLARATIONS_H
#define CORE_HOST_DECLARATIONS_H

#include <moeflow/sdk/general/call.h>

#define EVERY_TABLE "*"

const mf_option *component_option(const mf_component *component, const char *name);
const mf_need *component_need(const mf_component *component, const char *table);
const mf_table_decl *component_product(const mf_component *component, const char *table);
const mf_column_decl *declared_column(const mf_table_decl *table, const char *name);

/* What keeps the host from using the component, as the rest of a sentence; or NULL. */
const char *declaration_fault(mf_context *ctx, const mf_component *component);

/* A letter, then letters, digits, - and _. */
bool is_plain_name(const char *name);

const char *kind_name(mf_kind kind);
const char *stage_name(mf_stage stage);

#endif
