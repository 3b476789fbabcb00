/* The changes that `what-if` asks for: "rank=1,stage=expert_matmul:0.5". Link moeflow_sdk_pattern.
 */
#ifndef MOEFLOW_SDK_DRAFT_SELECTORS_H
#define MOEFLOW_SDK_DRAFT_SELECTORS_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/general/pattern.h>

MF_BEGIN_DECLS

/* A match has a bit for each. */
#define MF_MAX_SELECTORS 32

/* What is null or NULL fits everything. */
typedef struct mf_selector {
    const char *text;
    int64_t rank;
    mf_str stage, cause, detail;
    mf_pattern *name;
    double factor;
} mf_selector;

typedef MF_VECTOR(mf_selector) mf_selector_list;

/* From the option `scale`. */
mf_status mf_selectors_read(mf_context *ctx, mf_selector_list *list);
/* The bits of the selectors whose `name` fits the text. */
mf_status mf_selectors_match(const mf_selector_list *list, const char *text, uint32_t *bits);

MF_END_DECLS

#endif
