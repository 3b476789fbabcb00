/* A pipeline's params, which are also its command line. */
#ifndef CORE_PIPELINE_PARAMS_H
#define CORE_PIPELINE_PARAMS_H

#include "pipeline/values.h"
#include <moeflow/sdk/general/text.h>

typedef struct param {
    mf_option declared;
    mf_texts flags; /* "--top-n" and the aliases */
    bool is_positional, is_required, is_common;
    const mf_node *alternative; /* names the param without which this one is required */
    bool takes_many;            /* its flag takes every argument up to the next flag */
    bool is_given;
    mf_node value;
    node_list given_items;
} param;

typedef struct param_set {
    MF_VECTOR(param) params;
    node_list spare_arguments; /* that no positional param took */
    size_t substituted_bytes;
} param_set;

/* Declares the entries of a `params` map, which may be NULL, and then the flags that every
 * command has. A param with the name of a common flag takes its place. */
mf_status params_declare(mf_context *ctx, const mf_node *declarations, param_set *set);
/* The same for a command that is no pipeline. `names` is comma-separated, or NULL for all. */
param *params_add(mf_context *ctx, param_set *set, const mf_option *declared);
void params_add_common(mf_context *ctx, param_set *set, const char *names);

mf_status params_read_arguments(mf_context *ctx, param_set *set, const mf_texts *arguments);
mf_status params_check_required(mf_context *ctx, const param_set *set);

param *params_find(const param_set *set, const char *name);
param *params_find_flag(const param_set *set, const char *flag);
/* NULL when unset. */
const mf_node *params_value(const param_set *set, const char *name);
/* Whether its value is true, as `value_is_true` has it. */
bool params_is_set(const param_set *set, const char *name);
const char *params_names(mf_context *ctx, const param_set *set);
/* Whether an argument is a flag rather than a value such as "-" or "-5". */
bool is_flag(const char *argument);

/* A copy of `node` with each "${name}" replaced. A value that is nothing but one reference takes
 * the param's own value, unset or list included. "$${" stands for "${". */
mf_status params_substitute(mf_context *ctx, param_set *set, const mf_node *node, mf_node *result);

#endif
