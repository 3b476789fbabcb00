/* The table of exchanges. */
#include "job.h"

typedef struct summary {
    uint32_t last_call;
    int64_t bytes, shortest_ns, longest_ns;
    int64_t first_start_ns, last_start_ns, end_ns;
    bool has_one_clock;
} summary;

/* `ranks` may be NULL. */
static summary summarize(const job *self, size_t exchange, mf_ranks *ranks)
{
    const mf_job *model = &self->model;
    const uint32_t *calls = mf_bucket(&model->exchanges, exchange);
    summary sum = {calls[0], MF_NULL_INT, INT64_MAX, 0, INT64_MAX, MF_NULL_INT, MF_NULL_INT, true};
    uint32_t clock = MF_NO_GROUP;
    for (size_t i = 0; i < mf_bucket_size(&model->exchanges, exchange); i++) {
        const mf_job_capture *capture =
            &model->captures.items[mf_job_series_of(model, calls[i])->capture];
        const int64_t duration_ns = call_duration_ns(self, calls[i]);
        const int64_t start_ns =
            mf_length_ns(capture->clock_offset_ns, call_time(self, calls[i]).start_ns);
        sum.last_call = duration_ns < sum.shortest_ns ? calls[i] : sum.last_call;
        sum.bytes = MF_MAX(sum.bytes, mf_call_bytes(&model->calls, calls[i]));
        sum.shortest_ns = MF_MIN(sum.shortest_ns, duration_ns);
        sum.longest_ns = MF_MAX(sum.longest_ns, duration_ns);
        sum.first_start_ns = MF_MIN(sum.first_start_ns, start_ns);
        sum.last_start_ns = MF_MAX(sum.last_start_ns, start_ns);
        sum.end_ns = MF_MAX(sum.end_ns, mf_add_ns(start_ns, duration_ns));
        sum.has_one_clock &= i == 0 || capture->clock == clock;
        clock = capture->clock;
        if (ranks)
            *MF_PUSH(self->ctx, ranks) = rank_of(self, capture->worker);
    }
    return sum;
}

static const char *type_name(unsigned flags)
{
    if (flags & MF_EXCHANGE_INFERRED)
        return "inferred";
    return flags & MF_EXCHANGE_P2P ? "p2p" : flags & MF_EXCHANGE_FUSED ? "fused" : "collective";
}

static void add_row(const job *self, mf_table *table, size_t exchange, mf_ranks *ranks)
{
    mf_context *ctx = self->ctx;
    const mf_job *model = &self->model;
    ranks->count = 0;
    const summary sum = summarize(self, exchange, ranks);
    const uint32_t call = *mf_bucket(&model->exchanges, exchange);
    const mf_series *first = mf_job_series_of(model, call);
    const mf_job_capture *capture = &model->captures.items[first->capture];
    const unsigned flags = model->exchange_flags[exchange];
    const char *list = mf_ranks_text(ctx, ranks);
    MF_APPEND(
        ctx, table,
        mf_cell_int(mf_job_step_number(model, capture, mf_call_step(&model->calls, call))),
        mf_cell_text(type_name(flags)), mf_cell_str(mf_call_name(&model->calls, first, call).kind),
        mf_cell_str(flags & MF_EXCHANGE_GROUPED ? first->channel : MF_NULL_STR),
        mf_cell_int(sum.bytes), mf_cell_count(ranks->count), mf_cell_text(list),
        mf_cell_int(rank_of(self, mf_job_series_of(model, sum.last_call)->worker)),
        mf_cell_int(sum.shortest_ns), mf_cell_int(mf_length_ns(sum.shortest_ns, sum.longest_ns)),
        mf_cell_int(sum.has_one_clock ? sum.first_start_ns : MF_NULL_INT),
        mf_cell_int(sum.has_one_clock ? sum.last_start_ns : MF_NULL_INT),
        mf_cell_int(sum.has_one_clock ? sum.end_ns : MF_NULL_INT),
        mf_cell_int(call_time(self, sum.last_call).start_ns),
        mf_cell_int(call_time(self, sum.last_call).end_ns),
        mf_cell_int((flags & MF_EXCHANGE_START_UP) != 0), mf_cell_count(capture->cycle));
    label_row(self, table);
    mf_free(ctx, (void *)list);
}

void publish_exchanges(const job *self, size_t row_limit)
{
    mf_context *ctx = self->ctx;
    size_t count = self->exchange_count;
    if (count == 0)
        return;
    uint32_t *order = mf_row_numbers(ctx, count);
    int64_t *keys = MF_NEW(ctx, int64_t, count);
    if (row_limit > 0 && count > row_limit) {
        for (size_t i = 0; i < count; i++) {
            const summary sum = summarize(self, i, NULL);
            keys[i] = mf_length_ns(sum.longest_ns, sum.shortest_ns);
        }
        mf_sort_rows_by_key(ctx, order, count, keys);
        if (self->reports)
            mf_note(ctx,
                    "exchanges.csv lists the %zu of %zu exchanges with the longest waits; "
                    "--set job.max_exchanges=0 lists all.",
                    row_limit, count);
        count = row_limit;
    }
    for (size_t i = 0; i < count; i++)
        keys[order[i]] = summarize(self, order[i], NULL).end_ns;
    mf_sort_rows_by_key(ctx, order, count, keys);
    mf_table *table = mf_table_create(ctx, &mf_exchanges_table);
    mf_ranks ranks = {0};
    for (size_t i = 0; i < count; i++)
        add_row(self, table, order[i], &ranks);
    if (self->reports)
        mf_report_section(
            ctx, &(mf_section){.order = MF_ORDER_EVIDENCE + 6,
                               .title = "The Longest Waits In Exchanges",
                               .table = mf_exchanges_table.name,
                               .columns = "step,kind,ranks,last_rank,longest_wait_us,transfer_us",
                               .sort = "start_up,-longest_wait_us"});
    mf_free(ctx, keys);
    mf_free(ctx, order);
}
