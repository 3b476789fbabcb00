/* Finds the devices of a source, and publishes the records of each. */
#include "capture.h"

#include <moeflow/sdk/timeline/device.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

typedef struct device_data {
    int64_t rank, id;
    mf_str source_device;
    row_range tasks;
    mf_job_steps stored_steps;
} device_data;

typedef MF_VECTOR(device_data) devices;

static bool has_work(mf_context *ctx, const mf_table *tasks, row_range rows)
{
    const mf_str *kinds = mf_strs(ctx, tasks, "kind");
    const mf_str copy = mf_intern(ctx, mf_task_kind_name(MF_TASK_COPY));
    while (rows.first < rows.end && kinds[rows.first] == copy)
        rows.first++;
    return rows.first < rows.end;
}

/* A rank that touches several devices works on the one with the most tasks. */
static void add_timeline_devices(const source_facts *source, devices *all)
{
    mf_context *ctx = source->ctx;
    const mf_table *tasks = mf_table_find(ctx, mf_device_tasks_table.name);
    const int64_t *ranks = mf_find_ints(tasks, "rank");
    const mf_str *ids = mf_find_strs(tasks, "device");
    for (row_range rows = {0}; ranks && ids && rows.end < tasks->row_count; rows.first = rows.end) {
        while (rows.end < tasks->row_count && ranks[rows.end] == ranks[rows.first] &&
               ids[rows.end] == ids[rows.first])
            rows.end++;
        device_data next = {.rank = ranks[rows.first],
                            .id = MF_NULL_INT,
                            .source_device = ids[rows.first],
                            .tasks = rows};
        const char *id = mf_text(ctx, ids[rows.first]);
        if (!mf_parse_int(id, strlen(id), &next.id))
            next.id = MF_NULL_INT;
        device_data *last = all->count > 0 ? &all->items[all->count - 1] : NULL;
        if (!has_work(ctx, tasks, rows))
            continue;
        if (!last || last->rank != next.rank || !(source->identity.flags & MF_CAPTURE_NAMES_RANK))
            *MF_PUSH(ctx, all) = next;
        else if (rows.end - rows.first > last->tasks.end - last->tasks.first)
            *last = next;
    }
}

/* A timeline stands in for a damaged table, and the database for a damaged CSV. */
static mf_status read_stored_steps(const source_facts *source, bool has_timeline,
                                   mf_step_table *rows)
{
    mf_context *ctx = source->ctx;
    const char *paths[] = {source->profile.step_times_csv, source->profile.analysis_database};
    const bool cuts_steps = source->selection.window.count > 0 || source->selection.mode;
    for (size_t i = 0; i < MF_COUNT_OF(paths) && rows->count == 0; i++) {
        if (!paths[i] || (has_timeline && cuts_steps) ||
            mf_step_table_read(ctx, paths[i], MF_RANK_STEP_TABLE, rows) == MF_OK)
            continue;
        if (!has_timeline && (i > 0 || !paths[1]))
            return MF_FAILED;
        mf_recover(ctx);
        mf_warn(ctx, "%s is damaged and passed over; the steps come from %s", paths[i],
                has_timeline ? "the timeline" : paths[1]);
    }
    return MF_OK;
}

/* A table may repeat a step, or leave all unnumbered. */
static void number_repeated_steps(mf_context *ctx, mf_job_steps *steps)
{
    mf_groups seen = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < steps->count; i++)
        mf_groups_add(&seen, &steps->items[i].step);
    if (seen.count < steps->count) {
        mf_warn(ctx, "%s has several rows for one step of a device; its rows are numbered from 0",
                ctx->source->path);
        for (size_t i = 0; i < steps->count; i++)
            steps->items[i].step = (int64_t)i;
    }
    mf_groups_release(&seen);
}

static void add_stored_steps(const source_facts *source, const mf_step_table *rows, devices *all)
{
    mf_context *ctx = source->ctx;
    mf_groups ids = mf_groups_create(ctx, 1);
    int64_t *id_of_row = MF_NEW(ctx, int64_t, rows->count);
    for (size_t i = 0; i < rows->count; i++) {
        id_of_row[i] = rows->items[i].times.device;
        mf_groups_add(&ids, &id_of_row[i]);
    }
    const bool is_one_device = ids.count == 1 && all->count <= 1;
    mf_groups places = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < all->count; i++) {
        if (is_one_device && all->items[i].id == MF_NULL_INT)
            all->items[i].id = id_of_row[0];
        mf_groups_add(&places, is_one_device ? id_of_row : &all->items[i].id);
    }
    const bool has_timeline = all->count > 0;
    uint32_t *order = mf_row_numbers(ctx, rows->count);
    mf_sort_rows_by_key(ctx, order, rows->count, id_of_row);
    for (size_t i = 0; i < rows->count; i++) {
        const mf_step_row *row = &rows->items[order[i]].times;
        const uint32_t place = mf_groups_add(&places, &row->device);
        if (place >= all->count && has_timeline)
            continue;
        if (place >= all->count)
            *MF_PUSH(ctx, all) = (device_data){
                .rank = mf_add_ns(MF_MAX(source->identity.rank, 0), place), .id = row->device};
        mf_selection_offer(ctx, &source->selection, all->items[place].rank, row->step);
        if (mf_selects_step(&source->selection, row->step))
            *MF_PUSH(ctx, &all->items[place].stored_steps) = mf_job_step_of_row(row);
    }
    for (size_t i = 0; i < all->count; i++)
        number_repeated_steps(ctx, &all->items[i].stored_steps);
}

/* A link's other end shows how large its group is at least. */
static void note_links(const source_facts *source, mf_capture_record *record)
{
    const row_list own = rows_of_rank(source, &source->links, record->rank);
    const int64_t *targets = mf_find_ints(source->links.table, "dst_in_group");
    const int64_t *sizes = mf_find_ints(source->links.table, "size_bytes");
    for (size_t i = 0; targets && sizes && i < own.count; i++) {
        if (targets[own.rows[i]] < 0 || sizes[own.rows[i]] <= 0)
            continue;
        record->flags |= MF_CAPTURE_HAS_LINKS;
        record->world_size = MF_MAX(record->world_size, mf_add_ns(targets[own.rows[i]], 1));
    }
}

static void note_extent(const source_facts *source, const activity *work, mf_capture_record *record)
{
    if (work->busy.count == 0)
        return;
    const mf_table *sources = mf_table_get(source->ctx, "sources");
    const int64_t first_ns = mf_ints(source->ctx, sources, "first_start_ns")[0];
    record->start_ns = work->busy.items[0].start_ns;
    record->end_ns = work->busy.items[work->busy.count - 1].end_ns;
    if (record->recorded_from_ns == MF_NULL_INT || !source->has_many_ranks)
        record->recorded_from_ns =
            first_ns == MF_NULL_INT || source->has_many_ranks ? record->start_ns : first_ns;
    record->recorded_from_ns = MF_MIN(record->recorded_from_ns, record->start_ns);
}

static void publish_device(source_facts *source, device_data *data)
{
    mf_context *ctx = source->ctx;
    mf_capture_record made = source_record(source, data->rank, data->id, data->source_device);
    activity work = {0};
    step_windows windows = {0};
    if (data->tasks.end > data->tasks.first)
        activity_from_tasks(source, data->tasks, &made, &work, &windows);
    activity_from_operators(source, data->rank, &work, &windows);
    if (made.flags & MF_CAPTURE_HAS_KERNELS && source->has_peers)
        add_suspects(ctx, data->tasks, &work);
    measured_steps measured = measure_steps(ctx, &work, &windows);
    const mf_job_steps *steps = &measured.steps;
    if (data->stored_steps.count > 0) {
        annotate_steps(ctx, &data->stored_steps, &measured,
                       !(made.flags & MF_CAPTURE_INFERRED_STEPS));
        steps = &data->stored_steps;
    } else if (made.flags & MF_CAPTURE_HAS_KERNELS) {
        add_step_times(ctx, &measured.steps, data->tasks);
    } else {
        made.flags |= MF_CAPTURE_ONLY_EXCHANGES;
    }
    if (steps->count == 0 && source->links.keys.count == 0 && source->has_peers &&
        !mf_selection_narrows(&source->selection))
        mf_warn(ctx,
                "%s has no kernels, step times or communication, and is left out of the comparison "
                "of ranks",
                ctx->source->path);
    note_links(source, &made);
    note_extent(source, &work, &made);
    made.series_count = (int64_t)publish_series(source, &work);
    made.flags |= made.series_count > 0 ? MF_CAPTURE_HAS_CALLS : 0;
    mf_capture_publish(ctx, made, steps);
    activity_release(ctx, &work);
}

mf_status capture_source(mf_context *ctx)
{
    const mf_table *tasks = mf_table_find(ctx, mf_device_tasks_table.name);
    if (!tasks && !mf_metadata_value(ctx, "ascend.form"))
        return mf_skip(ctx, "the source has no device timeline, and no step table or operator list "
                            "of a rank's own");
    source_facts source = source_facts_read(ctx);
    devices all = {0};
    add_timeline_devices(&source, &all);
    if (all.count == 0 && tasks && mf_selection_narrows(&source.selection))
        return mf_skip(ctx, "the selection keeps no task of the source");
    mf_step_table rows = {0};
    MF_TRY(read_stored_steps(&source, all.count > 0, &rows));
    add_stored_steps(&source, &rows, &all);
    if (all.count == 0)
        *MF_PUSH(ctx, &all) =
            (device_data){.rank = MF_MAX(source.identity.rank, 0), .id = MF_NULL_INT};
    if (tasks)
        mf_table_create(ctx, &mf_job_task_calls_table);
    mf_table_create(ctx, &mf_job_calls_table);
    source.has_peers = all.count > 1 || ctx->source_count > 1;
    source.has_many_ranks = all.count > 1;
    source.steps = row_index_create(ctx, mf_device_steps_table.name);
    source.periods = row_index_create(ctx, mf_device_periods_table.name);
    source.operators = row_index_create(ctx, COMM_OPS_TABLE);
    source.links = row_index_create(ctx, COMM_LINKS_TABLE);
    /* One rank's name does not hold for a table of several devices. */
    if (source.has_many_ranks && !tasks)
        source.identity.flags &= ~MF_CAPTURE_NAMES_RANK;
    for (size_t i = 0; i < all.count; i++)
        publish_device(&source, &all.items[i]);
    return MF_OK;
}
