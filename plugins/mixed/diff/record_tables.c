/* The inputs without a timeline: step times, kernels, communication and scheduler traces. */
#include "records.h"

#include <math.h>

static const char *const STEP_COLUMNS[] = {"Computing", "Communication(Not Overlapped)", "Free"};
#define STEP_COLUMN_LIST "Step,Computing,Communication(Not Overlapped),Free"

/* By a column; a cluster's table also has rows for pipeline stages, which are left out. */
static mf_buckets group_rank_rows(mf_context *ctx, const mf_table *table, const char *column)
{
    const mf_str *types = mf_find_strs(table, "Type");
    const mf_str rank_type = mf_intern(ctx, "rank");
    const mf_column *cells = column ? mf_column_find(table, column) : NULL;
    mf_groups keys = mf_groups_create(ctx, 1);
    uint32_t *groups = MF_NEW(ctx, uint32_t, table->row_count);
    for (size_t row = 0; row < table->row_count; row++)
        groups[row] = types && types[row] != rank_type
                          ? MF_NO_GROUP
                          : mf_groups_add(&keys, MF_KEY(cells ? mf_cell_key(cells, row) : 0));
    return mf_bucket_rows(ctx, groups, table->row_count, keys.count);
}

static int64_t group_mean(mf_context *ctx, const mf_table *table, const char *column,
                          const mf_buckets *groups, size_t group)
{
    return rounded_mean(group_sum(ctx, table, column, groups, group),
                        (int64_t)mf_bucket_size(groups, group));
}

static void record_step_columns(const run_record *run, const mf_table *table,
                                const char *rank_column)
{
    mf_context *ctx = run->from->ctx;
    const mf_buckets all = group_rank_rows(ctx, table, NULL);
    const mf_buckets ranks = group_rank_rows(ctx, table, rank_column);
    static const char *const METRICS[] = {"compute_us", "exposed_comm_us", "free_us"};
    for (size_t column = 0; column < MF_COUNT_OF(STEP_COLUMNS); column++) {
        const int64_t mean_ns = group_mean(ctx, table, STEP_COLUMNS[column], &all, 0);
        record_part(run, &(part_record){MF_NULL_STR, PART_STAGE, run->table, "own_us",
                                        mf_intern(ctx, STEP_COLUMNS[column]), MF_NULL_STR, mean_ns,
                                        mean_ns});
        for (size_t i = 0; i < ranks.count && ranks.count > 1; i++) {
            mf_buffer key = mf_buffer_create(ctx);
            mf_put(&key, "rank ");
            mf_put_cell(&key, mf_column_find(table, rank_column), mf_bucket(&ranks, i)[0]);
            record_part(run, &(part_record){MF_NULL_STR, PART_RANK, "ranks", METRICS[column],
                                            mf_intern(ctx, mf_buffer_text(&key)), MF_NULL_STR,
                                            group_mean(ctx, table, STEP_COLUMNS[column], &ranks, i),
                                            MF_NULL_INT});
        }
    }
}

/* The table of a job that recorded only its communication has empty cells. */
static bool has_times(mf_context *ctx, const mf_table *table)
{
    const mf_buckets all = group_rank_rows(ctx, table, NULL);
    return all.count > 0 && group_sum(ctx, table, "Computing", &all, 0) > 0;
}

bool record_step_times(run_record *run)
{
    mf_context *ctx = run->from->ctx;
    const mf_table *own =
        results_table(run->from, "step_trace_time", STEP_COLUMN_LIST ",rank", NULL);
    const mf_table *table =
        own ? own
            : results_table(run->from, "cluster_step_trace_time", STEP_COLUMN_LIST, "Type,Index");
    if (!table || !has_times(ctx, table))
        return false;
    const mf_buckets steps = group_rank_rows(ctx, table, "Step");
    run->kind = "a table of Ascend step times";
    run->basis = run->table = "step_trace_time";
    run->per = UNIT_STEP;
    run->rank_count = group_rank_rows(ctx, table, own ? "rank" : "Index").count;
    for (size_t i = 0; i < steps.count; i++) {
        int64_t step_ns = 0;
        for (size_t column = 0; column < MF_COUNT_OF(STEP_COLUMNS); column++)
            step_ns = mf_add_ns(step_ns, group_mean(ctx, table, STEP_COLUMNS[column], &steps, i));
        record_unit(run, MF_NULL_STR, step_ns, (int64_t)mf_bucket_size(&steps, i));
    }
    record_step_columns(run, table, own ? "rank" : "Index");
    return true;
}

static size_t count_ranks(const results *from, const mf_table *table)
{
    return mf_find_ints(table, "rank") ? mf_group_by(from->ctx, table, "rank").count : 1;
}

typedef struct launch_columns {
    const char *table, *name, *variant, *count, *time;
} launch_columns;

/* Each name and variant is a workload, so the time of one launch is compared. */
static bool record_launch_groups(run_record *run, const launch_columns *columns)
{
    mf_context *ctx = run->from->ctx;
    const char *keys = mf_format(ctx, "%s,%s", columns->name, columns->variant);
    const mf_table *table = results_table(
        run->from, columns->table, mf_format(ctx, "%s,%s", columns->count, columns->time), keys);
    if (!table)
        return false;
    run->basis = run->table = table->name;
    run->rank_count = count_ranks(run->from, table);
    const mf_buckets groups = mf_group_by(ctx, table, keys);
    for (size_t i = 0; i < groups.count; i++) {
        const uint32_t first = mf_bucket(&groups, i)[0];
        const char *variant = mf_text(ctx, mf_strs(ctx, table, columns->variant)[first]);
        const char *key =
            mf_format(ctx, "%s%s%s", mf_text(ctx, mf_strs(ctx, table, columns->name)[first]),
                      variant[0] ? " " : "", variant);
        const int64_t count = group_sum(ctx, table, columns->count, &groups, i);
        record_unit(run, mf_intern(ctx, key),
                    rounded_mean(group_sum(ctx, table, columns->time, &groups, i), count), count);
    }
    return true;
}

bool record_kernel_export(run_record *run)
{
    run->kind = "a kernel export";
    run->per = UNIT_KERNEL;
    run->device = results_text(run->from, "kernel_roofs", "device");
    return record_launch_groups(
        run, &(launch_columns){"kernel_groups", "op", "input_dims", "count", "kernel_us_sum"});
}

/* Ascend's names differ from launch to launch, and its totals go by operator type. On a GPU the
 * whole signature tells the uses of a function apart. */
bool record_kernel_totals(run_record *run)
{
    mf_context *ctx = run->from->ctx;
    const mf_table *totals = results_table(run->from, "kernel_stats", "count,total_us", "name,op");
    const mf_table *table =
        totals ? totals
               : results_table(run->from, "kernel_groups", "count,kernel_us_sum", "name,op");
    if (!table)
        return false;
    run->kind = "a table of kernel totals";
    run->per = UNIT_KERNEL;
    run->basis = run->table = "kernel_stats";
    run->rank_count = count_ranks(run->from, table);
    const int64_t *sums_ns = mf_ints(ctx, table, totals ? "total_us" : "kernel_us_sum");
    for (size_t row = 0; row < table->row_count; row++) {
        const mf_str name = mf_strs(ctx, table, "name")[row], op = mf_strs(ctx, table, "op")[row];
        const int64_t count = mf_ints(ctx, table, "count")[row];
        if (count > 0)
            record_unit(run, !op || short_kernel_name(ctx, name) != name ? name : op,
                        rounded_mean(MF_MAX(sums_ns[row], 0), count), count);
    }
    return true;
}

bool record_communication(run_record *run)
{
    run->kind = "a table of Ascend communication";
    run->per = UNIT_OPERATOR;
    return record_launch_groups(
        run, &(launch_columns){"comm_kinds", "kind", "group_name", "ops", "elapse_us"});
}

static int64_t per_second_ns(int64_t time_ns, int64_t length_ns)
{
    return llround(1e9 * MF_MIN(mf_ratio(time_ns, length_ns), 1e6));
}

static void record_interrupts(const run_record *run, int64_t length_ns)
{
    mf_context *ctx = run->from->ctx;
    const mf_table *irqs = results_table(run->from, "host_irqs", "self_ns", "name");
    const mf_buckets names = irqs ? mf_group_by(ctx, irqs, "name") : (mf_buckets){0};
    for (size_t i = 0; i < names.count; i++)
        record_part(run, &(part_record){
                             MF_NULL_STR, PART_DETAIL, irqs->name, "self_us",
                             mf_strs(ctx, irqs, "name")[mf_bucket(&names, i)[0]], MF_NULL_STR,
                             per_second_ns(group_sum(ctx, irqs, "self_ns", &names, i), length_ns),
                             MF_NULL_INT});
}

/* Thread ids change from run to run, and names do not. */
bool record_scheduler(run_record *run)
{
    mf_context *ctx = run->from->ctx;
    const mf_table *traces =
        results_table(run->from, "host_summary", "first_ts_ns,last_ts_ns", NULL);
    const mf_table *threads =
        results_table(run->from, "host_names", "run_ns,wake_wait_ns,preempt_wait_ns", "comm");
    if (!traces || !threads)
        return false;
    run->kind = "a scheduler trace";
    run->basis = "trace";
    run->per = UNIT_SECOND;
    run->table = threads->name;
    run->rank_count = 1;
    int64_t length_ns = 0, all_waits_ns = 0;
    for (size_t row = 0; row < traces->row_count; row++) {
        const int64_t first_ns = mf_ints(ctx, traces, "first_ts_ns")[row];
        if (first_ns != MF_NULL_INT)
            length_ns = mf_add_ns(length_ns,
                                  mf_length_ns(first_ns, mf_ints(ctx, traces, "last_ts_ns")[row]));
    }
    const mf_buckets names = mf_group_by(ctx, threads, "comm");
    for (size_t i = 0; i < names.count; i++) {
        const mf_str name = mf_strs(ctx, threads, "comm")[mf_bucket(&names, i)[0]];
        const int64_t wait_ns =
            per_second_ns(mf_add_ns(group_sum(ctx, threads, "wake_wait_ns", &names, i),
                                    group_sum(ctx, threads, "preempt_wait_ns", &names, i)),
                          length_ns);
        const int64_t run_ns =
            per_second_ns(group_sum(ctx, threads, "run_ns", &names, i), length_ns);
        record_part(run, &(part_record){MF_NULL_STR, PART_THREAD, threads->name, "wait_us", name,
                                        MF_NULL_STR, wait_ns, wait_ns});
        record_part(run, &(part_record){MF_NULL_STR, PART_DETAIL, threads->name, "run_us", name,
                                        MF_NULL_STR, run_ns, MF_NULL_INT});
        all_waits_ns = mf_add_ns(all_waits_ns, wait_ns);
    }
    record_unit(run, MF_NULL_STR, all_waits_ns, 1);
    record_interrupts(run, length_ns);
    return true;
}
