/* TASK_PMU_INFO has a row per task and counter, with times in nanoseconds. The replays of a graph
 * may share a task's id; newer versions then tell them apart by a timestamp near the task's end,
 * and in older ones each replay gets the largest value. */
#include "ascend_counters.h"

#include "ascend_clock.h"

#include <math.h>
#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/sort.h>

#define COUNTER_TABLE "TASK_PMU_INFO"

enum {
    CUBE_PIPE,
    VECTOR_PIPE,
    LOAD_PIPE,
    STORE_PIPE,
    SCALAR_PIPE,
    PIPE_COUNT,
    CUBE_TIME = PIPE_COUNT,
    VECTOR_TIME,
    CUBE_CYCLES,
    VECTOR_CYCLES,
    CUBE_FLOPS,
    COUNTER_COUNT
};

static const mf_metric pipe_metrics[PIPE_COUNT] = {MF_METRIC_CUBE_US, MF_METRIC_VECTOR_US,
                                                   MF_METRIC_LOAD_US, MF_METRIC_STORE_US,
                                                   MF_METRIC_SCALAR_US};

/* Of several names, the largest value counts. */
static const char *const counter_names[COUNTER_COUNT] = {
    [CUBE_PIPE] = "aic_mac_time,aic_cube_time,mac_time",
    [VECTOR_PIPE] = "aiv_vec_time,aic_vec_time,vec_time",
    [LOAD_PIPE] = "aic_mte2_time,aiv_mte2_time,mte2_time",
    [STORE_PIPE] = "aic_mte3_time,aiv_mte3_time,aic_fixpipe_time,mte3_time,fixpipe_time",
    [SCALAR_PIPE] = "aic_scalar_time,aiv_scalar_time,scalar_time",
    [CUBE_TIME] = "aic_total_time,total_time",
    [VECTOR_TIME] = "aiv_total_time",
    [CUBE_CYCLES] = "aic_total_cycles,total_cycles",
    [VECTOR_CYCLES] = "aiv_total_cycles",
    [CUBE_FLOPS] = "aic_cube_fops,cube_fops"};

typedef struct sample {
    double values[COUNTER_COUNT];
} sample;

struct task_counters {
    mf_context *ctx;
    mf_groups name_ids;
    MF_VECTOR(int) counter_of_name;
    mf_groups keys, task_ids; /* a sample's key is its task and its time */
    MF_VECTOR(sample) samples;
    MF_VECTOR(int64_t) times_ns;
    MF_VECTOR(uint32_t) task_of_sample;
    mf_buckets samples_of_task; /* by time */
    clock_votes votes;
};

static void read_names(task_counters *self, mf_database *database)
{
    sqlite3_stmt *query = mf_database_query(
        database,
        "SELECT id, value FROM STRING_IDS WHERE id IN (SELECT DISTINCT name FROM " COUNTER_TABLE
        ")");
    while (mf_database_next(database, query)) {
        const char *name = mf_text(self->ctx, mf_database_str(database, query, 1));
        for (int counter = 0; counter < COUNTER_COUNT; counter++) {
            if (mf_list_contains(counter_names[counter], name) &&
                mf_groups_add(&self->name_ids, MF_KEY(mf_database_int(query, 0))) ==
                    self->counter_of_name.count)
                *MF_PUSH(self->ctx, &self->counter_of_name) = counter;
        }
    }
}

static void read_cell(void *user, sqlite3_value **cells)
{
    task_counters *self = user;
    const uint32_t name = mf_groups_find(&self->name_ids, MF_KEY(mf_value_int(cells[1])));
    const double value = mf_value_real(cells[2]);
    if (name == MF_NO_GROUP || !(value >= 0))
        return;
    const int64_t task_id = mf_value_int(cells[0]), time_ns = mf_value_int(cells[3]);
    const uint32_t index = mf_groups_add(&self->keys, MF_KEY(task_id, time_ns));
    if (index == self->samples.count) {
        sample *added = MF_PUSH(self->ctx, &self->samples);
        for (int counter = 0; counter < COUNTER_COUNT; counter++)
            added->values[counter] = NAN;
        *MF_PUSH(self->ctx, &self->times_ns) = time_ns;
        *MF_PUSH(self->ctx, &self->task_of_sample) = mf_groups_add(&self->task_ids, &task_id);
    }
    double *kept = &self->samples.items[index].values[self->counter_of_name.items[name]];
    *kept = fmax(*kept, value);
}

task_counters *mf_task_counters_read(mf_database *database)
{
    mf_context *ctx = database->ctx;
    task_counters *self = MF_NEW(ctx, task_counters, 1);
    self->ctx = ctx;
    self->name_ids = mf_groups_create(ctx, 1);
    self->keys = mf_groups_create(ctx, 2);
    self->task_ids = mf_groups_create(ctx, 1);
    if (!mf_database_has_column(database, COUNTER_TABLE, "value"))
        return self;
    read_names(self, database);
    mf_database_scan(database, COUNTER_TABLE,
                     mf_format(ctx, "globalTaskId,name,value,%s",
                               mf_database_column_or_null(database, COUNTER_TABLE, "timestampNs")),
                     read_cell, self);
    mf_buckets *samples = &self->samples_of_task;
    *samples =
        mf_bucket_rows(ctx, self->task_of_sample.items, self->samples.count, self->task_ids.count);
    for (size_t task = 0; task < samples->count; task++) {
        if (mf_bucket_size(samples, task) > 1)
            mf_sort_rows_by_key(ctx, samples->rows + samples->starts[task],
                                mf_bucket_size(samples, task), self->times_ns.items);
    }
    return self;
}

static const sample *nearest_sample(const task_counters *self, uint32_t task, int64_t end_ns)
{
    const uint32_t *rows = mf_bucket(&self->samples_of_task, task);
    const size_t count = mf_bucket_size(&self->samples_of_task, task);
    const int64_t *times_ns = self->times_ns.items;
    size_t place = mf_count_rows_below(times_ns, rows, count, end_ns);
    if (place == count || (place > 0 && times_ns[rows[place - 1]] != MF_NULL_INT &&
                           mf_length_ns(times_ns[rows[place - 1]], end_ns) <
                               mf_length_ns(end_ns, times_ns[rows[place]])))
        place--;
    return &self->samples.items[rows[place]];
}

void mf_task_counters_apply(task_counters *counters, int64_t task_id, int64_t end_ns,
                            mf_launch *launch)
{
    const uint32_t task = mf_groups_find(&counters->task_ids, &task_id);
    if (task == MF_NO_GROUP || task_id == MF_NULL_INT)
        return;
    const double *values = nearest_sample(counters, task, end_ns)->values;
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
        launch->metrics[pipe_metrics[pipe]] = values[pipe] / 1e3;
    if (values[CUBE_FLOPS] > 0)
        launch->metrics[MF_METRIC_CUBE_FLOPS] = values[CUBE_FLOPS];
    const double blocks = launch->metrics[MF_METRIC_BLOCKS];
    if (values[CUBE_TIME] > 0 &&
        !mf_equal(mf_text(counters->ctx, launch->texts[MF_LAUNCH_CORE]), "MIX_AIV"))
        mf_clock_vote(&counters->votes, values[CUBE_CYCLES], values[CUBE_TIME] / 1e3, blocks, 1);
    else
        mf_clock_vote(&counters->votes, values[VECTOR_CYCLES], values[VECTOR_TIME] / 1e3, blocks,
                      2);
}

void mf_task_counters_finish(task_counters *counters, mf_capture *capture)
{
    mf_clock_elect(&counters->votes, capture);
    mf_groups_release(&counters->keys);
    mf_groups_release(&counters->task_ids);
    mf_free(counters->ctx, counters->samples.items);
}
