/* What other message sizes would save. A rank's own calls include its waiting, so the least time of
 * equal calls stands for their transfer. */
#include "parts.h"

#include <math.h>
#include <moeflow/sdk/draft/catalogue.h>
#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/timeline/device.h>

/* A message up to this may be small: when latency is more than half of its time. */
#define MAX_SMALL_BYTES (INT64_C(1) << 20)
/* From this size on, a message shows the rate of its links. Without one, they are taken to be slow.
 */
#define LARGE_BYTES (INT64_C(4) << 20)
#define ASSUMED_GB_S 10.0
#define MAX_ASSUMED_SMALL_BYTES (INT64_C(256) << 10)
/* A size is slow at so many times what another size of that collective shows to be possible. */
#define SLOW_FACTOR 2.0
#define MIN_SLOW_BYTES (INT64_C(64) << 10)
#define MIN_SLOW_COUNT 3
/* Waiting varies from call to call. A transfer keeps its median within this of its least. */
#define STEADY_FACTOR 1.5

typedef struct tasks_view {
    size_t count;
    const int64_t *starts_ns, *ends_ns;
    const mf_str *stages;
    const uint8_t *kinds;
} tasks_view;

static int64_t duration_ns(const tasks_view *tasks, size_t row)
{
    return mf_length_ns(tasks->starts_ns[row], tasks->ends_ns[row]);
}

static void measure(mf_context *ctx, const tasks_view *tasks, source_messages *messages)
{
    mf_buckets calls = mf_bucket_rows(ctx, messages->of_task, tasks->count, messages->all.count);
    int64_t *times_ns = MF_NEW(ctx, int64_t, calls.starts[calls.count]);
    for (size_t i = 0; i < calls.count; i++) {
        message *each = &messages->all.items[i];
        const size_t count = mf_bucket_size(&calls, i);
        for (size_t j = 0; j < count; j++)
            times_ns[j] = duration_ns(tasks, mf_bucket(&calls, i)[j]);
        mf_sort_ints(ctx, times_ns, count);
        each->count = (int64_t)count;
        each->least_ns = times_ns[0];
        each->median_ns = times_ns[count / 2];
        each->better_bytes = each->expected_ns = MF_NULL_INT;
    }
    mf_free(ctx, times_ns);
    mf_buckets_release(ctx, &calls);
}

int64_t known_bytes(const message *self)
{
    return MF_MAX(message_bytes(self->kind, self->basis, self->size_bytes, self->group_size),
                  self->size_bytes);
}

static double rate_gb_s(const message *self)
{
    return mf_ratio(known_bytes(self), self->least_ns);
}

static void offer_better(message *self, const message *other, double expected_ns)
{
    if (known_bytes(self) >= MIN_SLOW_BYTES && self->count >= MIN_SLOW_COUNT &&
        (double)self->median_ns <= STEADY_FACTOR * (double)self->least_ns &&
        (double)self->least_ns >= SLOW_FACTOR * expected_ns && expected_ns >= 1 &&
        (self->expected_ns == MF_NULL_INT || expected_ns < (double)self->expected_ns)) {
        self->better_bytes = known_bytes(other);
        self->expected_ns = llround(expected_ns);
    }
}

/* `family` ascends by size. A message could be cut into smaller ones, or padded to a larger one. */
static void find_slow_sizes(message *all, const uint32_t *family, size_t count)
{
    const message *fastest = NULL;
    for (size_t i = 0; i < count; i++) {
        message *each = &all[family[i]];
        if (fastest)
            offer_better(each, fastest, (double)known_bytes(each) / rate_gb_s(fastest));
        if (each->count > 1 && rate_gb_s(each) > (fastest ? rate_gb_s(fastest) : 0))
            fastest = each;
    }
    const message *shortest = NULL;
    for (size_t i = count; i-- > 0;) {
        message *each = &all[family[i]];
        if (shortest)
            offer_better(each, shortest, (double)shortest->least_ns);
        if (each->count > 1 && (!shortest || each->least_ns < shortest->least_ns))
            shortest = each;
    }
}

/* Sets `latencies_ns` of the small ones. The latency is no more than the shortest call of any size,
 * nor than what remains of a message's own time once its bytes are moved. */
static void find_small_sizes(message *all, const uint32_t *family, size_t count,
                             int64_t *latencies_ns)
{
    double link_gb_s = 0;
    int64_t shortest_ns = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        shortest_ns = MF_MIN(shortest_ns, all[family[i]].least_ns);
        if (known_bytes(&all[family[i]]) >= LARGE_BYTES)
            link_gb_s = fmax(link_gb_s, rate_gb_s(&all[family[i]]));
    }
    const int64_t limit_bytes = link_gb_s > 0 ? MAX_SMALL_BYTES : MAX_ASSUMED_SMALL_BYTES;
    link_gb_s = link_gb_s > 0 ? link_gb_s : ASSUMED_GB_S;
    for (size_t i = 0; i < count && known_bytes(&all[family[i]]) <= limit_bytes; i++) {
        message *each = &all[family[i]];
        const double latency_ns = fmin(
            (double)shortest_ns, (double)each->least_ns - (double)known_bytes(each) / link_gb_s);
        each->is_small =
            2 * latency_ns > (double)each->least_ns && each->expected_ns == MF_NULL_INT;
        latencies_ns[family[i]] = each->is_small ? llround(latency_ns) : 0;
    }
}

/* The sizes of one collective in one group. Sends and broadcasts are in none, since one side of
 * them may end before the data has arrived. */
static uint32_t *judge_families(mf_context *ctx, source_messages *messages, int64_t *latencies_ns)
{
    message *all = messages->all.items;
    uint32_t *family_of = MF_NEW(ctx, uint32_t, messages->all.count);
    int64_t *sizes = MF_NEW(ctx, int64_t, messages->all.count);
    mf_groups keys = mf_groups_create(ctx, 4);
    for (size_t i = 0; i < messages->all.count; i++) {
        const message *each = &all[i];
        sizes[i] = known_bytes(each);
        family_of[i] = each->kind && is_symmetric(each->kind) && sizes[i] > 0
                           ? mf_groups_add(&keys, MF_KEY(each->rank, each->collective, each->group,
                                                         each->group_size))
                           : MF_NO_GROUP;
    }
    const mf_buckets families = mf_bucket_rows(ctx, family_of, messages->all.count, keys.count);
    for (size_t i = 0; i < families.count; i++) {
        uint32_t *family = families.rows + families.starts[i];
        mf_sort_rows_by_key(ctx, family, mf_bucket_size(&families, i), sizes);
        /* The time of an uneven exchange is set by the rank with the most to move. */
        if (!mf_equal(all[*family].kind->name, "alltoallv"))
            find_slow_sizes(all, family, mf_bucket_size(&families, i));
        find_small_sizes(all, family, mf_bucket_size(&families, i), latencies_ns);
    }
    return family_of;
}

static void save(mf_context *ctx, size_t task, const char *cause, const message *of,
                 int64_t saved_ns)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_task_savings_table), mf_cell_count(task),
              mf_cell_text(cause), mf_cell_str(of->collective), mf_cell_int(saved_ns));
}

/* A small call can join the one before unless real work lies between them, which may need the first
 * and feed the second: a kernel of a known stage, or more computing than the call's latency. */
void find_savings(mf_context *ctx, source_messages *messages)
{
    const mf_table *table = mf_table_get(ctx, mf_device_tasks_table.name);
    const tasks_view tasks = {table->row_count, mf_ints(ctx, table, "start_ns"),
                              mf_ints(ctx, table, "end_ns"), mf_strs(ctx, table, "stage"),
                              mf_task_kinds(ctx, table)};
    int64_t *latencies_ns = MF_NEW(ctx, int64_t, messages->all.count);
    measure(ctx, &tasks, messages);
    const uint32_t *family_of = judge_families(ctx, messages, latencies_ns);
    const mf_str other = mf_intern(ctx, MF_STAGE_NAME_OTHER);
    uint32_t open_family = MF_NO_GROUP;
    int64_t between_ns = 0;
    for (size_t row = 0; row < tasks.count; row++) {
        const uint32_t place = messages->of_task[row];
        if (place == MF_NO_GROUP) {
            between_ns = mf_add_ns(between_ns, duration_ns(&tasks, row));
            if (tasks.kinds[row] == MF_TASK_COMPUTE && tasks.stages[row] != other)
                open_family = MF_NO_GROUP;
            continue;
        }
        message *each = &messages->all.items[place];
        if (each->expected_ns != MF_NULL_INT)
            save(ctx, row, SLOW_CAUSE, each, each->least_ns - each->expected_ns);
        if (each->is_small && family_of[place] == open_family &&
            between_ns <= latencies_ns[place]) {
            save(ctx, row, SMALL_CAUSE, each, latencies_ns[place]);
            each->merged_count++;
            each->merged_ns = mf_add_ns(each->merged_ns, latencies_ns[place]);
        }
        open_family = each->is_small ? family_of[place] : MF_NO_GROUP;
        between_ns = 0;
    }
}
