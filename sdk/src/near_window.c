#include <moeflow/sdk/draft/near_window.h>
#include <moeflow/sdk/general/tables.h>

size_t mf_count_read_spans(mf_context *ctx, const mf_table *spans)
{
    const mf_table *sources = mf_table_find(ctx, "sources");
    const int64_t *counts = mf_find_ints(sources, "intervals");
    const bool is_counted = counts && sources->row_count > 0 && counts[0] > 0;
    return MF_MAX(is_counted ? (size_t)counts[0] : 0, spans->row_count);
}
