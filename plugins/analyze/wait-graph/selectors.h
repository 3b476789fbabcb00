/* The changes that `what-if` asks for: "rank=1,stage=expert_matmul:0.5". */
#ifndef WAIT_GRAPH_SELECTORS_H
#define WAIT_GRAPH_SELECTORS_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/pattern.h>

/* A label has a bit for each. */
#define MAX_SELECTORS 32

/* What is null or NULL fits everything. */
typedef struct selector {
    const char *text;
    int64_t rank;
    mf_str stage, cause, detail;
    mf_pattern *name;
    double factor;
} selector;

typedef MF_VECTOR(selector) selector_list;

/* From the option `scale`. */
mf_status selectors_read(mf_context *ctx, selector_list *list);
/* The bits of the selectors whose `name` fits the text. */
mf_status selectors_match(const selector_list *list, const char *text, uint32_t *bits);

#endif
