/* A device timeline: its steps by workload, split over stages, kernels, ranks and host calls. */
#include "records.h"

#include <moeflow/sdk/timeline/device.h>

typedef struct workloads {
    mf_groups names;
    MF_VECTOR(int64_t) step_counts; /* on all devices together */
} workloads;

/* A decode step costs by its requests, and a prefill by its tokens. */
static mf_str workload_of(mf_context *ctx, const mf_table *table, size_t row)
{
    const char *mode = mf_text(ctx, mf_strs(ctx, table, "mode")[row]);
    const int64_t tokens = mf_ints(ctx, table, "tokens")[row];
    if (!mode[0])
        return mf_intern(ctx, "all");
    const bool is_by_batch = tokens == MF_NULL_INT || mf_equal(mode, "decode");
    char *name = mf_format(ctx, "%s %s=%lld", mode, is_by_batch ? "batch" : "tokens",
                           (long long)(is_by_batch ? mf_ints(ctx, table, "batch")[row] : tokens));
    const mf_str interned = mf_intern(ctx, name);
    mf_free(ctx, name);
    return interned;
}

/* The rows of `table` by workload and by the cell of `column`, which may be NULL. */
static mf_buckets group_by_workload(mf_context *ctx, const mf_table *table, const char *column)
{
    mf_buckets alike = mf_group_by(ctx, table, "mode,batch,tokens");
    mf_str *names = MF_NEW(ctx, mf_str, table->row_count);
    for (size_t group = 0; group < alike.count; group++) {
        const mf_str name = workload_of(ctx, table, mf_bucket(&alike, group)[0]);
        for (size_t i = 0; i < mf_bucket_size(&alike, group); i++)
            names[mf_bucket(&alike, group)[i]] = name;
    }
    const mf_column *cells = column ? mf_column_find(table, column) : NULL;
    mf_groups keys = mf_groups_create(ctx, 2);
    for (size_t row = 0; row < table->row_count; row++)
        names[row] = mf_groups_add(&keys, MF_KEY(names[row], cells ? mf_cell_key(cells, row) : 0));
    const mf_buckets groups = mf_bucket_rows(ctx, names, table->row_count, keys.count);
    mf_buckets_release(ctx, &alike);
    mf_groups_release(&keys);
    mf_free(ctx, names);
    return groups;
}

static int64_t step_count_of(const workloads *known, mf_str workload)
{
    const uint32_t index = mf_groups_find(&known->names, MF_KEY(workload));
    return index < known->step_counts.count ? known->step_counts.items[index] : 0;
}

static workloads record_steps(const run_record *run, const mf_table *steps)
{
    mf_context *ctx = run->from->ctx;
    mf_buckets groups = group_by_workload(ctx, steps, "step");
    for (size_t i = 0; i < groups.count; i++) {
        const int64_t count = (int64_t)mf_bucket_size(&groups, i);
        record_unit(run, workload_of(ctx, steps, mf_bucket(&groups, i)[0]),
                    rounded_mean(group_sum(ctx, steps, "step_us", &groups, i), count), count);
    }
    workloads known = {.names = mf_groups_create(ctx, 1)};
    groups = group_by_workload(ctx, steps, NULL);
    for (size_t i = 0; i < groups.count; i++) {
        const mf_str workload = workload_of(ctx, steps, mf_bucket(&groups, i)[0]);
        const int64_t count = (int64_t)mf_bucket_size(&groups, i);
        const int64_t idle_ns = rounded_mean(group_sum(ctx, steps, "idle_us", &groups, i), count);
        mf_groups_add(&known.names, MF_KEY(workload));
        *MF_PUSH(ctx, &known.step_counts) = count;
        record_part(run, &(part_record){workload, PART_STAGE, "stage_summary", "own_us",
                                        mf_intern(ctx, "idle"), MF_NULL_STR, idle_ns, idle_ns,
                                        .may_wait = true});
    }
    return known;
}

/* Ranks wait for each other, so their steps last alike. Compute tells them apart. With serving,
 * ranks may run different workloads, so theirs are means over all steps. */
static void record_ranks(const run_record *run, const mf_table *steps)
{
    mf_context *ctx = run->from->ctx;
    static const char *const METRICS[] = {"compute_us", "exposed_comm_us", "idle_us", "step_us"};
    const mf_buckets ranks = mf_group_by(ctx, steps, "rank");
    for (size_t i = 0; i < ranks.count && ranks.count > 1; i++) {
        const mf_str key = rank_key(ctx, mf_ints(ctx, steps, "rank")[mf_bucket(&ranks, i)[0]]);
        for (size_t metric = 0; metric < MF_COUNT_OF(METRICS); metric++)
            record_part(run, &(part_record){MF_NULL_STR, PART_RANK, "ranks", METRICS[metric], key,
                                            .value = rounded_mean(
                                                group_sum(ctx, steps, METRICS[metric], &ranks, i),
                                                (int64_t)mf_bucket_size(&ranks, i)),
                                            .effect_ns = MF_NULL_INT});
    }
}

/* A copy is no sign that two traces are of one program, so it counts as a detail. */
static void record_work(const run_record *run, const mf_table *work, const workloads *known,
                        bool is_by_stage)
{
    mf_context *ctx = run->from->ctx;
    const char *column = is_by_stage ? "stage" : "kernel";
    const uint8_t *kinds = mf_task_kinds(ctx, work);
    const mf_buckets groups = group_by_workload(ctx, work, column);
    for (size_t i = 0; i < groups.count; i++) {
        const uint32_t first = mf_bucket(&groups, i)[0];
        part_record record = {workload_of(ctx, work, first),
                              .key = mf_strs(ctx, work, column)[first]};
        for (size_t j = 0; j < mf_bucket_size(&groups, i); j++)
            record.may_wait |= mf_is_communication((mf_task_kind)kinds[mf_bucket(&groups, i)[j]]);
        const int64_t step_count = step_count_of(known, record.workload);
        record.effect_ns = rounded_mean(group_sum(ctx, work, "own_us", &groups, i), step_count);
        if (is_by_stage) {
            record.kind = PART_STAGE;
            record.table = "stage_summary";
            record.metric = "own_us";
            record.value = record.effect_ns;
            record_part(run, &record);
            continue;
        }
        record.kind = kinds[first] == MF_TASK_COPY ? PART_DETAIL : PART_KERNEL;
        record.table = "kernel_stats";
        record.metric = "total_us";
        record.name = mf_strs(ctx, work, "op")[first];
        record.value = rounded_mean(group_sum(ctx, work, "total_us", &groups, i), step_count);
        record_part(run, &record);
        record.kind = PART_COUNT;
        record.metric = "count";
        record.value = count_per_unit(group_sum(ctx, work, "count", &groups, i), step_count);
        record.effect_ns = MF_NULL_INT;
        record_part(run, &record);
    }
}

static void record_host_calls(const run_record *run, int64_t step_count)
{
    mf_context *ctx = run->from->ctx;
    const mf_table *calls = results_table(run->from, "host_calls", "count,self_us", "name");
    const mf_buckets names = calls ? mf_group_by(ctx, calls, "name") : (mf_buckets){0};
    for (size_t i = 0; i < names.count; i++) {
        const mf_str name = mf_strs(ctx, calls, "name")[mf_bucket(&names, i)[0]];
        const int64_t self_ns = group_sum(ctx, calls, "self_us", &names, i);
        const int64_t count = group_sum(ctx, calls, "count", &names, i);
        record_part(run,
                    &(part_record){MF_NULL_STR, PART_HOST, calls->name, "self_us", name,
                                   MF_NULL_STR, rounded_mean(self_ns, step_count), MF_NULL_INT});
        record_part(run,
                    &(part_record){MF_NULL_STR, PART_COUNT, calls->name, "count", name, MF_NULL_STR,
                                   count_per_unit(count, step_count), MF_NULL_INT});
    }
}

static const char *timeline_title(const results *from)
{
    static const char *const TITLES[][2] = {
        {"gpu", "a GPU trace"}, {"npu", "an Ascend timeline"}, {"cpu", "a CPU trace"}};
    const char *hardware = results_text(from, "workers", "hardware");
    for (size_t i = 0; i < MF_COUNT_OF(TITLES); i++) {
        if (mf_equal(hardware, TITLES[i][0]))
            return TITLES[i][1];
    }
    return NULL;
}

static void record_shapes(const run_record *run)
{
    mf_context *ctx = run->from->ctx;
    const mf_table *groups =
        results_table(run->from, "kernel_groups", "kernel_us_sum", "op,input_dims");
    for (size_t row = 0; groups && row < groups->row_count; row++) {
        const char *dims = mf_text(ctx, mf_strs(ctx, groups, "input_dims")[row]);
        if (!dims[0])
            continue;
        const mf_str op = mf_strs(ctx, groups, "op")[row];
        const mf_str key = mf_intern(ctx, mf_format(ctx, "%s %s", mf_text(ctx, op), dims));
        record_part(run, &(part_record){MF_NULL_STR, PART_SHAPE, groups->name, "shape_us", key, op,
                                        MF_MAX(mf_ints(ctx, groups, "kernel_us_sum")[row], 0),
                                        MF_NULL_INT});
    }
}

bool record_device(run_record *run)
{
    mf_context *ctx = run->from->ctx;
    const mf_table *steps = results_table(
        run->from, "steps", "rank,step,batch,tokens,step_us,compute_us,exposed_comm_us,idle_us",
        "mode,origin");
    const mf_table *work = results_table(
        run->from, "step_work", "batch,tokens,count,total_us,own_us", "mode,kernel,op,kind,stage");
    if (!steps || !work)
        return false;
    const mf_str origin = mf_strs(ctx, steps, "origin")[0];
    run->kind = "a device timeline";
    run->title = timeline_title(run->from);
    run->device = results_text(run->from, "workers", "device_name");
    run->basis = origin ? mf_text(ctx, origin) : "device span";
    run->per = origin ? UNIT_STEP : UNIT_TRACE;
    run->table = steps->name;
    run->rank_count = mf_group_by(ctx, steps, "rank").count;
    for (size_t row = 0; row < work->row_count; row++)
        run->tasks_per_unit = mf_add_ns(run->tasks_per_unit, mf_ints(ctx, work, "count")[row]);
    run->tasks_per_unit = rounded_mean(run->tasks_per_unit, (int64_t)steps->row_count);
    const workloads known = record_steps(run, steps);
    record_work(run, work, &known, true);
    record_work(run, work, &known, false);
    record_ranks(run, steps);
    record_host_calls(run, (int64_t)steps->row_count);
    int64_t all_steps_ns = 0;
    for (size_t row = 0; row < steps->row_count; row++)
        all_steps_ns = mf_add_ns(all_steps_ns, MF_MAX(mf_ints(ctx, steps, "step_us")[row], 0));
    record_ledger(run, rounded_mean(all_steps_ns, (int64_t)steps->row_count));
    record_shapes(run);
    return true;
}
