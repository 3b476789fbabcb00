#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/job_records.h>
#include <moeflow/sdk/draft/search.h>
#include <string.h>

static size_t row_count_of(const mf_table *table)
{
    return table ? table->row_count : 0;
}

static uint32_t index_in(int64_t cell)
{
    return cell == MF_NULL_INT ? MF_NO_GROUP : (uint32_t)cell;
}

static bool is_own(const mf_job *job, const mf_job_capture *capture)
{
    const char *label = job->ctx->sources[capture->source]->label;
    return mf_intern(job->ctx, label) == job->label;
}

static void read_captures(mf_job *job, const mf_table *captures)
{
    mf_context *ctx = job->ctx;
    const mf_table *series = mf_table_find(ctx, mf_job_series_table.name);
    uint32_t source_calls = 0, name_count = 0;
    for (uint32_t row = 0; row < captures->row_count; row++) {
        const mf_capture_record record = mf_capture_record_at(ctx, captures, row);
        const size_t source = (size_t)mf_ints(ctx, captures, "source")[row];
        if (row > 0 && job->captures.items[row - 1].source != source)
            source_calls = (uint32_t)job->calls.count;
        *MF_PUSH(ctx, &job->captures) = (mf_job_capture){.source = source,
                                                         .source_rank = record.rank,
                                                         .source_device = record.source_device,
                                                         .flags = (uint32_t)record.flags,
                                                         .worker = MF_NO_GROUP,
                                                         .start_ns = record.start_ns,
                                                         .end_ns = record.end_ns,
                                                         .clock = row,
                                                         .is_same_clock = true,
                                                         .source_calls = source_calls};
        for (int64_t i = 0; i < record.series_count; i++) {
            const size_t at = job->series.count;
            const mf_series next = {.capture = row,
                                    .worker = MF_NO_GROUP,
                                    .channel = mf_strs(ctx, series, "channel")[at],
                                    .flags = (uint32_t)mf_ints(ctx, series, "flags")[at],
                                    .first_call = (int64_t)job->calls.count,
                                    .call_count = (uint32_t)mf_ints(ctx, series, "calls")[at],
                                    .first_name = name_count,
                                    .team = MF_NO_GROUP};
            name_count += (uint32_t)mf_ints(ctx, series, "names")[at];
            *MF_PUSH(ctx, &job->series) = next;
            job->calls.count += next.call_count;
        }
    }
}

static void read_calls(mf_job *job)
{
    mf_context *ctx = job->ctx;
    const size_t count = job->calls.count;
    const mf_table *names = mf_table_find(ctx, mf_job_call_names_table.name);
    job->calls = (mf_calls){count, mf_packed_read(ctx, &mf_job_calls_table, MF_JOB_CALL_WIDTH),
                            mf_find_strs(names, "kind"), mf_find_strs(names, "serial")};
    if (count != job->calls.rows.row_count)
        mf_panic(ctx, "job:series counts %zu calls, and job:calls has %zu", count,
                 job->calls.rows.row_count);
    job->exchange_of_call = MF_NEW(ctx, uint32_t, count);
    memset(job->exchange_of_call, 0xff, count * sizeof *job->exchange_of_call);
}

static void read_places(mf_job *job)
{
    mf_context *ctx = job->ctx;
    const mf_table *table = mf_table_find(ctx, mf_job_places_table.name);
    for (size_t row = 0; row < row_count_of(table); row++) {
        mf_job_capture *capture = &job->captures.items[mf_ints(ctx, table, "capture")[row]];
        if (!is_own(job, capture))
            continue;
        capture->flags = (uint32_t)mf_ints(ctx, table, "flags")[row];
        capture->worker = index_in(mf_ints(ctx, table, "worker")[row]);
        capture->cycle = (uint32_t)mf_ints(ctx, table, "cycle")[row];
        capture->step_offset = mf_ints(ctx, table, "step_offset")[row];
        capture->clock = (uint32_t)mf_ints(ctx, table, "clock")[row];
        capture->clock_offset_ns = mf_ints(ctx, table, "offset_ns")[row];
        capture->clock_error_ns = mf_ints(ctx, table, "error_ns")[row];
        capture->is_same_clock = mf_ints(ctx, table, "is_same_clock")[row] != 0;
        job->cycle_count = MF_MAX(job->cycle_count, capture->cycle + 1);
        job->has_duplicates |= (capture->flags & MF_CAPTURE_IS_DUPLICATE) != 0;
    }
    for (size_t i = 0; i < job->series.count; i++) {
        const mf_job_capture *capture = &job->captures.items[job->series.items[i].capture];
        if (capture->flags & MF_CAPTURE_GIVES_CALLS)
            job->series.items[i].worker = capture->worker;
    }
}

static void read_workers(mf_job *job)
{
    mf_context *ctx = job->ctx;
    const mf_table *table = mf_table_find(ctx, mf_workers_table.name);
    job->has_timelines = row_count_of(table) > 0;
    for (size_t row = 0; row < row_count_of(table); row++) {
        const uint32_t first = (uint32_t)mf_ints(ctx, table, "capture")[row];
        const mf_job_capture *capture = &job->captures.items[first];
        const int64_t stage = mf_ints(ctx, table, "stage")[row];
        const uint32_t peer_set = (uint32_t)mf_ints(ctx, table, "peer_set")[row];
        if (!is_own(job, capture))
            continue;
        *MF_PUSH(ctx, &job->workers) =
            (mf_worker){.rank = mf_ints(ctx, table, "rank")[row],
                        .names_rank = capture->flags & MF_CAPTURE_NAMES_RANK,
                        .host = mf_strs(ctx, table, "host")[row],
                        .device = mf_ints(ctx, table, "device")[row],
                        .stage = stage == MF_NULL_INT ? 0 : stage,
                        .peer_set = peer_set,
                        .dp_index = mf_ints(ctx, table, "dp_index")[row],
                        .tp_index = mf_ints(ctx, table, "tp_index")[row],
                        .capture = first};
        job->knows_stages = stage != MF_NULL_INT;
        job->world_size = mf_ints(ctx, table, "world_size")[row];
        job->peer_set_count = MF_MAX(job->peer_set_count, peer_set + 1);
        job->has_timelines &= (capture->flags & MF_CAPTURE_HAS_KERNELS) != 0;
    }
    job->has_missing_ranks = job->world_size > (int64_t)job->workers.count;
}

static void read_teams(mf_job *job)
{
    mf_context *ctx = job->ctx;
    const mf_table *table = mf_table_find(ctx, mf_job_teams_table.name);
    for (size_t row = 0; job->series.items && row < row_count_of(table); row++) {
        mf_series *series = &job->series.items[mf_ints(ctx, table, "series")[row]];
        if (series->worker == MF_NO_GROUP)
            continue;
        series->team = (uint32_t)mf_ints(ctx, table, "team")[row];
        series->shift = mf_ints(ctx, table, "shift")[row];
        series->shares_steps = mf_ints(ctx, table, "shares_steps")[row] != 0;
        while (job->teams.count <= series->team)
            (void)MF_PUSH(ctx, &job->teams);
        mf_team *team = &job->teams.items[series->team];
        *team = (mf_team){(uint32_t)mf_ints(ctx, table, "reference")[row], team->member_count + 1,
                          (uint32_t)mf_ints(ctx, table, "first_exchange")[row],
                          (uint32_t)mf_ints(ctx, table, "exchanges")[row]};
    }
}

static int compare_workers(const void *user, uint32_t a, uint32_t b)
{
    return MF_COMPARE(((const mf_series *)user)[a].worker, ((const mf_series *)user)[b].worker);
}

void mf_job_index_exchanges(mf_job *job, size_t exchange_count)
{
    mf_context *ctx = job->ctx;
    mf_buckets_release(ctx, &job->exchanges);
    job->exchanges = mf_bucket_rows(ctx, job->exchange_of_call, job->calls.count, exchange_count);
    /* Sources need not come in the order of their ranks. */
    uint32_t *order = mf_row_numbers(ctx, job->series.count);
    mf_sort_rows(ctx, order, job->series.count, compare_workers, job->series.items);
    uint32_t *filled = MF_NEW(ctx, uint32_t, exchange_count);
    for (size_t i = 0; i < job->series.count; i++) {
        const mf_series *series = &job->series.items[order[i]];
        for (uint32_t call = (uint32_t)series->first_call;
             call < series->first_call + series->call_count; call++) {
            const uint32_t exchange = job->exchange_of_call[call];
            if (exchange != MF_NO_GROUP)
                job->exchanges.rows[job->exchanges.starts[exchange] + filled[exchange]++] = call;
        }
    }
    mf_free(ctx, filled);
    mf_free(ctx, order);
}

static void read_matches(mf_job *job)
{
    mf_context *ctx = job->ctx;
    const mf_table *table = mf_table_find(ctx, mf_job_matches_table.name);
    const int64_t *calls = mf_find_ints(table, "first_call");
    const int64_t *lengths = mf_find_ints(table, "calls");
    const int64_t *exchanges = mf_find_ints(table, "first_exchange");
    const int64_t *flags = mf_find_ints(table, "flags");
    const size_t count = calls && lengths && exchanges && flags ? table->row_count : 0;
    size_t exchange_count = 0;
    for (size_t row = 0; row < count; row++) {
        if (mf_job_series_of(job, (uint32_t)calls[row])->worker != MF_NO_GROUP)
            exchange_count = MF_MAX(exchange_count, (size_t)(exchanges[row] + lengths[row]));
    }
    job->exchange_flags = MF_NEW(ctx, uint16_t, exchange_count);
    for (size_t row = 0; row < count; row++) {
        if (mf_job_series_of(job, (uint32_t)calls[row])->worker == MF_NO_GROUP)
            continue;
        for (int64_t i = 0; i < lengths[row]; i++) {
            job->exchange_of_call[calls[row] + i] = (uint32_t)(exchanges[row] + i);
            job->exchange_flags[exchanges[row] + i] = (uint16_t)flags[row];
        }
    }
    mf_job_index_exchanges(job, exchange_count);
}

mf_job mf_job_read(mf_context *ctx, const char *label)
{
    mf_job job = {.ctx = ctx, .label = mf_intern(ctx, label), .world_size = MF_NULL_INT};
    const mf_table *captures = mf_table_find(ctx, mf_job_captures_table.name);
    if (!captures)
        return job;
    read_captures(&job, captures);
    if (!job.captures.items)
        return job;
    read_calls(&job);
    read_places(&job);
    read_workers(&job);
    read_teams(&job);
    read_matches(&job);
    return job;
}

void mf_job_release(mf_job *job)
{
    mf_context *ctx = job->ctx;
    mf_free(ctx, job->workers.items);
    mf_free(ctx, job->captures.items);
    mf_free(ctx, job->series.items);
    mf_free(ctx, job->teams.items);
    mf_packed_release(ctx, &job->calls.rows);
    mf_free(ctx, job->exchange_of_call);
    mf_free(ctx, job->exchange_flags);
    mf_buckets_release(ctx, &job->exchanges);
    *job = (mf_job){.ctx = ctx};
}

bool mf_job_is_one(const mf_job *job)
{
    bool *communicates = MF_NEW(job->ctx, bool, job->workers.count);
    for (const mf_series *at = job->series.items; at < job->series.items + job->series.count;
         at++) {
        if (at->worker != MF_NO_GROUP)
            communicates[at->worker] |= at->flags & MF_EXCHANGE_MAIN || at->team != MF_NO_GROUP;
    }
    size_t vouched_count = 0;
    for (size_t i = 0; i < job->workers.count; i++) {
        const mf_worker *at = &job->workers.items[i];
        vouched_count += at->names_rank || communicates[i] ||
                         !(job->captures.items[at->capture].flags & MF_CAPTURE_HAS_KERNELS);
    }
    mf_free(job->ctx, communicates);
    return vouched_count > 1;
}

uint32_t mf_job_find_capture(const mf_job *job, size_t source, int64_t rank, mf_str device)
{
    _Static_assert(sizeof source == sizeof(int64_t), "sources are searched as int64");
    const mf_job_capture *all = job->captures.items;
    const size_t count = job->captures.count;
    size_t i = count == 0 ? 0
                          : mf_count_below_strided((const int64_t *)&all->source, sizeof *all, NULL,
                                                   count, (int64_t)source);
    for (; i < count && all[i].source == source; i++) {
        if (all[i].source_rank == rank && all[i].source_device == device)
            return (uint32_t)i;
    }
    return MF_NO_GROUP;
}

uint32_t mf_job_find_worker(const mf_job *job, int64_t rank)
{
    const size_t place = MF_COUNT_ITEMS_BELOW(job->workers.items, job->workers.count, rank, rank);
    return place < job->workers.count && job->workers.items[place].rank == rank ? (uint32_t)place
                                                                                : MF_NO_GROUP;
}

const mf_series *mf_job_series_of(const mf_job *job, uint32_t call)
{
    const mf_series *all = job->series.items;
    return &all[MF_COUNT_ITEMS_BELOW(all, job->series.count, first_call, (int64_t)call + 1) - 1];
}

int64_t mf_job_step_number(const mf_job *job, const mf_job_capture *capture, int64_t step)
{
    if (step != MF_NULL_INT)
        return mf_add_ns(step, capture->step_offset);
    return job->cycle_count > 1 && capture->flags & MF_CAPTURE_IS_ONE_STEP ? capture->step_offset
                                                                           : MF_NULL_INT;
}

mf_job_groups mf_job_read_groups(const mf_job *job)
{
    mf_context *ctx = job->ctx;
    const mf_table *table = mf_table_find(ctx, mf_job_groups_table.name);
    mf_job_groups groups = {0};
    for (size_t row = 0; row < row_count_of(table); row++) {
        if (mf_strs(ctx, table, "owner")[row] == job->label)
            *MF_PUSH(ctx, &groups) = (mf_job_group){
                mf_strs(ctx, table, "group")[row], mf_text(ctx, mf_strs(ctx, table, "role")[row]),
                mf_ranks_in(ctx, mf_text(ctx, mf_strs(ctx, table, "ranks")[row]))};
    }
    return groups;
}

mf_ranks mf_job_group_ranks(const mf_job *job, mf_str group)
{
    mf_context *ctx = job->ctx;
    const mf_table *table = mf_table_find(ctx, mf_job_groups_table.name);
    const mf_str *names = mf_find_strs(table, "group");
    for (size_t row = 0; names && group != MF_NULL_STR && row < table->row_count; row++) {
        if (names[row] == group && mf_strs(ctx, table, "owner")[row] == job->label)
            return mf_ranks_in(ctx, mf_text(ctx, mf_strs(ctx, table, "ranks")[row]));
    }
    return (mf_ranks){0};
}
