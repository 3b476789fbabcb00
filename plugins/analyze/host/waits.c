/* Who waited for a CPU, and who held it meanwhile. */
#include "parts.h"

#define MIN_WATCHED_THREADS 8
#define MAX_WATCHED_THREADS 64
#define MAX_TURNS_PER_EVENT 2
#define MAX_HOLDERS_PER_THREAD 20
#define CHARTED_THREADS 20

enum hold_key { WAITER, HOLDER, ON_CPU };

typedef struct holds {
    mf_groups keys; /* by hold_key */
    MF_VECTOR(int64_t) times_ns;
} holds;

/* Of one waiter by one holder, on all CPUs. */
typedef struct hold {
    int64_t held_ns, main_cpu_ns;
    uint32_t waiter, holder, main_cpu;
} hold;

static void observe(void *user, uint32_t thread, const stretch *seen)
{
    holds *self = user;
    if (seen->what != DESCHEDULED)
        return;
    const uint32_t group = mf_groups_add(&self->keys, MF_KEY(thread, seen->by, seen->cpu));
    if (group >= self->times_ns.count)
        (void)MF_PUSH(self->keys.ctx, &self->times_ns);
    self->times_ns.items[group] += seen->end_ns - seen->start_ns;
}

static int compare_longer_first(const void *user, uint32_t a, uint32_t b)
{
    const hold *sums = user;
    return MF_COMPARE(sums[b].held_ns, sums[a].held_ns);
}

/* Publishes the main holders, and gives each waiter's longest. */
static hold *publish_holders(const trace *events, const holds *found)
{
    mf_context *ctx = events->ctx;
    mf_groups pairs = mf_groups_create(ctx, 2);
    hold *sums = MF_NEW(ctx, hold, found->times_ns.count);
    for (size_t group = 0; group < found->times_ns.count; group++) {
        const int64_t *key = mf_groups_key(&found->keys, group);
        const int64_t time_ns = found->times_ns.items[group];
        hold *sum = &sums[mf_groups_add(&pairs, key)];
        if (time_ns > sum->main_cpu_ns)
            *sum = (hold){sum->held_ns, time_ns, (uint32_t)key[WAITER], (uint32_t)key[HOLDER],
                          (uint32_t)key[ON_CPU]};
        sum->held_ns += time_ns;
    }
    uint32_t *order = mf_row_numbers(ctx, pairs.count);
    mf_sort_rows(ctx, order, pairs.count, compare_longer_first, sums);
    hold *longest = MF_NEW(ctx, hold, events->thread_count);
    size_t *row_counts = MF_NEW(ctx, size_t, events->thread_count);
    mf_table *table = mf_table_create(ctx, &holders_table);
    for (size_t i = 0; i < pairs.count; i++) {
        const hold *sum = &sums[order[i]];
        if (row_counts[sum->waiter]++ == 0)
            longest[sum->waiter] = *sum;
        if (row_counts[sum->waiter] <= MAX_HOLDERS_PER_THREAD)
            MF_APPEND(ctx, table, tid_cell(events, sum->waiter), comm_cell(events, sum->waiter),
                      tid_cell(events, sum->holder), comm_cell(events, sum->holder),
                      mf_cell_int(sum->held_ns), cpu_cell(events, sum->main_cpu));
    }
    return longest;
}

/* Following a wait costs a step for each switch of its CPU, so fewer threads are followed where
 * the run queues are very long. */
static bool *choose_watched(const trace *events, const ledger *books, const uint32_t *waiters,
                            size_t count)
{
    int64_t most_switches = 0;
    for (size_t cpu = 0; cpu < events->cpu_numbers.count; cpu++)
        most_switches = MF_MAX(most_switches, books->cpus[cpu].switches);
    bool *is_watched = MF_NEW(events->ctx, bool, events->thread_count);
    double turns = 0;
    for (size_t i = 0; i < MF_MIN(count, MAX_WATCHED_THREADS); i++) {
        turns += (double)most_switches * mf_ratio(account_wait_ns(&books->threads[waiters[i]]),
                                                  events->last_ns - events->first_ns);
        is_watched[waiters[i]] =
            i < MIN_WATCHED_THREADS || turns <= MAX_TURNS_PER_EVENT * (double)events->event_count;
    }
    return is_watched;
}

static int64_t wanted_ns(const account *its)
{
    return mf_add_ns(account_on_cpu_ns(its), account_wait_ns(its));
}

/* The threads for which `measure` is above 0, largest first. */
static uint32_t *rank_threads(const trace *events, const ledger *books,
                              int64_t (*measure)(const account *), size_t *count)
{
    mf_context *ctx = events->ctx;
    uint32_t *threads = mf_row_numbers(ctx, events->thread_count);
    int64_t *keys = MF_NEW(ctx, int64_t, events->thread_count);
    *count = 0;
    for (size_t thread = 0; thread < events->thread_count; thread++) {
        keys[thread] = -measure(&books->threads[thread]);
        *count += keys[thread] < 0;
    }
    mf_sort_rows_by_key(ctx, threads, events->thread_count, events->thread_ids);
    mf_sort_rows_by_key(ctx, threads, events->thread_count, keys);
    return threads;
}

static void publish_chart_rows(const trace *events, const ledger *books)
{
    mf_context *ctx = events->ctx;
    const bool has_waits = events->knowledge & KNOWS_STATES;
    size_t count = 0;
    const uint32_t *threads =
        rank_threads(events, books, has_waits ? wanted_ns : account_on_cpu_ns, &count);
    mf_table *table = mf_table_create(ctx, &thread_times_table);
    for (size_t i = 0; i < MF_MIN(count, CHARTED_THREADS); i++) {
        const account *its = &books->threads[threads[i]];
        const int64_t irq_ns = MF_MIN(account_irq_ns(its), account_on_cpu_ns(its));
        const struct {
            const char *state;
            int64_t time_ns;
        } parts[] = {{"running", account_on_cpu_ns(its) - irq_ns},
                     {"interrupted", irq_ns},
                     {"descheduled", has_waits ? account_wait_ns(its) : 0}};
        for (size_t j = 0; j < MF_COUNT_OF(parts); j++) {
            if (parts[j].time_ns > 0)
                MF_APPEND(ctx, table, tid_cell(events, threads[i]), comm_cell(events, threads[i]),
                          mf_cell_text(parts[j].state), mf_cell_int(parts[j].time_ns));
        }
    }
}

void publish_waits(const trace *events, const ledger *books)
{
    mf_context *ctx = events->ctx;
    size_t count = 0;
    const uint32_t *waiters = rank_threads(events, books, account_wait_ns, &count);
    if (!(events->knowledge & KNOWS_STATES))
        count = 0;
    const bool *is_watched = choose_watched(events, books, waiters, count);
    holds found = {.keys = mf_groups_create(ctx, 3)};
    if (count > 0)
        replay(events, &(replay_plan){.is_watched = is_watched,
                                      .wants_only_waits = true,
                                      .observe = observe,
                                      .user = &found});
    const hold *longest = publish_holders(events, &found);

    mf_table *table = mf_table_create(ctx, &waits_table);
    for (size_t i = 0; i < count; i++) {
        const uint32_t thread = waiters[i];
        const account *its = &books->threads[thread];
        const uint32_t holder = is_watched[thread] ? longest[thread].holder : NONE;
        MF_APPEND(ctx, table, tid_cell(events, thread), comm_cell(events, thread),
                  mf_cell_int(account_wait_ns(its)),
                  mf_cell_real(mf_ratio(account_wait_ns(its), events->last_ns - events->first_ns)),
                  mf_cell_int(its->of[MAX_WAIT_NS]), mf_cell_int(account_on_cpu_ns(its)),
                  tid_cell(events, holder), comm_cell(events, holder),
                  mf_cell_int(is_watched[thread] ? longest[thread].held_ns : MF_NULL_INT));
    }
    publish_chart_rows(events, books);
}
