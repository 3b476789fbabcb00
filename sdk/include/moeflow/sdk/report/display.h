/* Names and numbers as people read them in reports and charts. Link moeflow_sdk_render. */
#ifndef MOEFLOW_SDK_DISPLAY_H
#define MOEFLOW_SDK_DISPLAY_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

/* `text` itself, or its start and its end around an ellipsis in `max_characters` (at least 1). */
const char *mf_shorten(mf_context *ctx, const char *text, size_t max_characters);
/* A cell, unescaped and without trailing zeros. Reals have 3 decimals from 100 up, otherwise 6.
 * Null is "". */
const char *mf_display_cell(mf_context *ctx, const mf_column *column, size_t row);
/* About four significant digits: "0.125", "153.1", "66034". */
const char *mf_display_number(mf_context *ctx, double value);
/* Whether the column is shown in percent: its unit is "ratio", or it has none and is named so. */
bool mf_is_ratio(mf_context *ctx, const mf_column_decl *decl);
/* For ticks: the least of 1, 2 or 5 times a power of ten that is not below `least`. */
double mf_round_step(double least);
/* Prose and the code between its pairs of backticks, in turn; the first and the last are prose. */
mf_texts mf_split_at_code(mf_context *ctx, const char *text);

MF_END_DECLS

#endif
