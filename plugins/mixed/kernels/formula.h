/* The arithmetic of cost rules: "2 * numel(out0) * dim(in0, -1)". What is unknown is NaN, and
 * makes the whole result unknown. */
#ifndef KERNELS_FORMULA_H
#define KERNELS_FORMULA_H

#include "tensors.h"

#define MAX_VARIABLES 32

typedef struct formula_scope {
    const operands *tensors;
    size_t variable_count;
    const char *names[MAX_VARIABLES];
    double values[MAX_VARIABLES];
} formula_scope;

/* Fails, naming the place, unless `node` holds a formula that is right in this scope. */
mf_status formula_check(mf_context *ctx, const mf_node *node, const formula_scope *scope);
double formula_value(const char *text, const formula_scope *scope);
/* The tensor that "in2" or "out0" names, else NULL. */
const tensor *formula_tensor(const char *name, const operands *tensors);

#endif
