#include <moeflow/sdk/draft/runs.h>

void mf_fill_rows(mf_context *ctx, const mf_column *column, size_t first_row, size_t end_row,
                  int64_t value)
{
    enum { MIN_ROWS_FOR_HOST = 4096 };
    const mf_runs_extension *runs = end_row - first_row < MIN_ROWS_FOR_HOST
                                        ? NULL
                                        : ctx->host->extension(ctx, MF_RUNS_EXTENSION);
    if (runs) {
        runs->fill_rows(column, first_row, end_row, value);
    } else if (column->decl.type == MF_STR) {
        for (size_t row = first_row; row < end_row; row++)
            column->strs[row] = (mf_str)value;
    } else {
        for (size_t row = first_row; row < end_row; row++)
            column->ints[row] = value;
    }
}
