/* Checking the values of options and params against their declared types. */
#ifndef CORE_PIPELINE_VALUES_H
#define CORE_PIPELINE_VALUES_H

#include <moeflow/sdk/general/call.h>

typedef MF_VECTOR(mf_node) node_list;

/* A value that stands in no file. `origin` names it in errors. */
mf_node scalar_node(const char *origin, const char *text);

/* Checks `*value`, and makes a path relative to the working folder and a list flat. */
mf_status value_check(mf_context *ctx, const mf_option *declared, mf_node *value);
/* The scalars of a value and of the lists inside it, without nulls. */
mf_status value_flatten(mf_context *ctx, const mf_node *value, node_list *scalars);
/* False for null, false, an empty text and an empty list. */
bool value_is_true(const mf_node *value);

/* A hash of its keys and texts, wherever they were written. */
uint64_t value_digest(const mf_node *value, uint64_t seed);

const char *option_type_name(mf_option_type type);
mf_status option_type_parse(mf_context *ctx, const mf_node *name, mf_option_type *type);

#endif
