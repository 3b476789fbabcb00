#ifndef MOEFLOW_REPORT_CELLS_H
#define MOEFLOW_REPORT_CELLS_H

#include <moeflow/sdk/general/tables.h>

static inline mf_cell translated_cell(mf_context *ctx, const char *english)
{
    return mf_cell_text(english ? ctx->host->translate(ctx, english) : NULL);
}

#endif
