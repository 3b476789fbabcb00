#include <moeflow/sdk/draft/runs.h>

void mf_fill_ints(mf_context *ctx, const mf_column *column, size_t first_row, size_t end_row,
                  int64_t value)
{
    enum { MIN_ROWS_FOR_HOST = 4096 };
    const mf_runs_extension *runs = end_row - first_row < MIN_ROWS_FOR_HOST
                                        ? NULL
                                        : ctx->host->extension(ctx, MF_RUNS_EXTENSION);
    if (runs)
        runs->fill_ints(column, first_row, end_row, value);
    for (size_t row = first_row; !runs && row < end_row; row++)
        column->ints[row] = value;
}
