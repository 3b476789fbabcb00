/* Takes the job's model apart into what the comparison works on. */
#include "job.h"

const char *rank_list_text(const job *self, const indexes *ranks)
{
    mf_ranks list = {0};
    for (size_t i = 0; i < ranks->count; i++)
        *MF_PUSH(self->ctx, &list) = self->ranks.items[ranks->items[i]].worker.rank;
    return mf_ranks_text(self->ctx, &list);
}

static void load_ranks(job *self)
{
    mf_context *ctx = self->ctx;
    const mf_job_steps *steps = mf_job_read_steps(&self->model);
    while (self->stages.count < self->model.peer_set_count)
        (void)MF_PUSH(ctx, &self->stages);
    for (uint32_t i = 0; i < self->model.workers.count; i++) {
        const mf_worker *worker = &self->model.workers.items[i];
        const mf_job_capture *capture = &self->model.captures.items[worker->capture];
        *MF_PUSH(ctx, &self->ranks) = (rank){*worker, capture->flags, capture->source, steps[i]};
        self->stages.items[worker->peer_set].number = worker->stage;
        *MF_PUSH(ctx, &self->stages.items[worker->peer_set].ranks) = i;
    }
}

static void load_series(job *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *table = mf_table_find(ctx, mf_job_series_table.name);
    self->series = MF_NEW(ctx, series, self->model.series.count);
    self->work = mf_packed_read(ctx, &mf_job_work_table, MF_WORK_COUNT);
    for (size_t i = 0, row = 0; i < self->model.series.count; i++) {
        const mf_series *of = &self->model.series.items[i];
        const size_t row_count = (size_t)mf_ints(ctx, table, "work")[i];
        const bool has_stretches =
            row_count > 0 && mf_packed_at(&self->work, row, CALL_COMPUTE) != MF_NULL_INT;
        self->series[i] = (series){*of, self, row, row_count > 0};
        row += row_count;
        if (of->worker == MF_NO_GROUP)
            continue;
        const bool is_inferred = of->flags & MF_EXCHANGE_INFERRED;
        self->has_calls |= !is_inferred || of->team != MF_NO_GROUP;
        /* Stretches book an inferred exchange as compute. */
        self->ranks.items[of->worker].lacks_stretches |=
            (is_inferred && of->team != MF_NO_GROUP) ||
            (of->flags & MF_EXCHANGE_MAIN && !has_stretches);
        if (of->flags & MF_EXCHANGE_MAIN)
            *MF_PUSH(ctx, &self->ranks.items[of->worker].main_series) = (uint32_t)i;
    }
}

void job_load(job *self)
{
    self->model = mf_job_read(self->ctx, self->ctx->sources[0]->label);
    load_ranks(self);
    load_series(self);
}
