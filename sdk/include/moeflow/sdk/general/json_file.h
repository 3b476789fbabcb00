/* A JSON file in memory, read in place without a tree. For settings and results, not for traces.
 * Link moeflow_sdk_trace. */
#ifndef MOEFLOW_SDK_JSON_FILE_H
#define MOEFLOW_SDK_JSON_FILE_H

#include <moeflow/sdk/general/json.h>

MF_BEGIN_DECLS

/* Loads and checks a plain or compressed file. Its text is in the call's memory. */
mf_status mf_json_load(mf_context *ctx, const char *path, mf_json_value *root);

/* for (mf_json_items it = mf_json_items_of(&value); mf_json_advance(&it);) use it.key, it.value */
typedef struct mf_json_items {
    mf_json_value key; /* absent in an array */
    mf_json_value value;
    mf_json_scanner scanner;
    mf_json_kind container;
    bool has_begun;
} mf_json_items;

/* What is neither an object nor an array has no items. */
mf_json_items mf_json_items_of(const mf_json_value *container);
bool mf_json_advance(mf_json_items *items);
/* The member's value, of kind MF_JSON_ABSENT when there is none. */
mf_json_value mf_json_get(mf_json_value object, const char *key);

/* A scalar as a value; else NULL, MF_NULL_INT or NaN. Numbers may be written as strings. */
const char *mf_json_to_text(mf_context *ctx, mf_json_value value);
int64_t mf_json_to_decimal(mf_json_value value, int decimals);
double mf_json_to_real(mf_json_value value);

MF_END_DECLS

#endif
