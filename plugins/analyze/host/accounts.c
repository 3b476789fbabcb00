/* The accounts of a trace as tables: by thread, name, process, CPU and interrupt. */
#include "parts.h"

#include <math.h>
#include <moeflow/sdk/general/stream.h>

#define TENTHS_PER_SECOND_NS 1e10

static bool rests_on_states(size_t which)
{
    return which >= PREEMPTED && which <= UNSPLIT_NS;
}

/* Fills the last columns of a row. */
static void put_account(const trace *events, mf_table *table, size_t row, const account *figures)
{
    const mf_column *columns = table->columns + table->column_count - FIGURE_COUNT;
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        if (!events->has_shifted_states || !rests_on_states(i))
            columns[i].ints[row] = figures->of[i];
    }
}

static void publish_threads(const trace *events, const ledger *books)
{
    mf_context *ctx = events->ctx;
    mf_table *table = mf_table_create(ctx, &threads_table);
    int64_t total_run_ns = 0;
    for (uint32_t thread = 0; thread < events->thread_count; thread++) {
        if (thread == events->idle)
            continue;
        const size_t row =
            MF_APPEND(ctx, table, tid_cell(events, thread), comm_cell(events, thread));
        put_account(events, table, row, &books->threads[thread]);
        total_run_ns = mf_add_ns(total_run_ns, books->threads[thread].of[RUN_NS]);
    }
    mf_table_sort(ctx, table, "tid");

    const size_t *counts = events->counts;
    MF_APPEND(ctx, mf_table_create(ctx, &summary_table),
              mf_cell_text(mf_path_name(mf_stream_name(ctx->source->path))),
              mf_cell_int(trace_fact(events, "cpus_seen")), mf_cell_int(events->first_ns),
              mf_cell_int(events->last_ns), mf_cell_count(table->row_count),
              mf_cell_count(counts[MF_SCHED_SWITCH]), mf_cell_count(counts[MF_SCHED_WAKEUP]),
              mf_cell_count(counts[MF_SCHED_WAKING]), mf_cell_count(counts[MF_SCHED_MIGRATE]),
              mf_cell_count(counts[MF_SCHED_HARDIRQ_ENTRY]),
              mf_cell_count(counts[MF_SCHED_SOFTIRQ_ENTRY]), mf_cell_count(counts[MF_SCHED_LOST]),
              mf_cell_int(books->dropped_slices), mf_cell_int(books->orphan_exits),
              mf_cell_int(total_run_ns));
}

typedef struct team {
    account sum;
    size_t thread_count;
    uint32_t leader; /* the main thread, or else the busiest */
} team;

static bool leads(const trace *events, const ledger *books, uint32_t thread, uint32_t leader)
{
    if (events->thread_ids[leader] == events->process_ids[leader])
        return false;
    return events->thread_ids[thread] == events->process_ids[thread] ||
           account_on_cpu_ns(&books->threads[thread]) > account_on_cpu_ns(&books->threads[leader]);
}

static void publish_teams(const trace *events, const ledger *books, bool is_by_process)
{
    mf_context *ctx = events->ctx;
    mf_groups keys = mf_groups_create(ctx, 1);
    team *teams = MF_NEW(ctx, team, events->thread_count);
    for (uint32_t thread = 0; thread < events->thread_count; thread++) {
        if (thread == events->idle)
            continue;
        const int64_t key = is_by_process ? events->process_ids[thread] : events->comms[thread];
        team *joined = &teams[mf_groups_add(&keys, &key)];
        account_add(&joined->sum, &books->threads[thread]);
        if (joined->thread_count++ == 0 || leads(events, books, thread, joined->leader))
            joined->leader = thread;
    }
    mf_table *table = mf_table_create(ctx, is_by_process ? &processes_table : &names_table);
    for (const team *each = teams; each < teams + keys.count; each++) {
        const int64_t pid = events->process_ids[each->leader];
        const mf_cell cells[] = {
            mf_cell_int(pid),
            comm_cell(events, is_by_process && pid == MF_NULL_INT ? NONE : each->leader),
            mf_cell_count(each->thread_count)};
        const size_t skipped = is_by_process ? 0 : 1;
        put_account(events, table,
                    mf_table_append(ctx, table, cells + skipped, MF_COUNT_OF(cells) - skipped),
                    &each->sum);
    }
    mf_table_sort(ctx, table, is_by_process ? "-run_ns,pid" : "-run_ns,comm");
}

static void publish_cpus(const trace *events, const ledger *books)
{
    mf_context *ctx = events->ctx;
    mf_table *table = mf_table_create(ctx, &cpus_table);
    for (uint32_t cpu = 0; cpu < events->cpu_numbers.count; cpu++) {
        const cpu_account *of = &books->cpus[cpu];
        const int64_t known_ns = mf_add_ns(of->busy_ns, of->idle_ns);
        if (of->switches == 0 && of->hardirq_ns == 0 && of->softirq_ns == 0)
            continue;
        /* Converted slices may leave out the idle task, so all that is not busy counts as idle. */
        const int64_t whole_ns =
            trace_fact(events, "is_converted") ? events->last_ns - events->first_ns : known_ns;
        MF_APPEND(ctx, table, cpu_cell(events, cpu),
                  mf_cell_real(known_ns > 0 ? mf_ratio(of->busy_ns, whole_ns) : NAN),
                  mf_cell_int(of->busy_ns), mf_cell_int(whole_ns - of->busy_ns),
                  mf_cell_int(events->has_shifted_states ? MF_NULL_INT : of->wait_ns),
                  mf_cell_int(of->switches), mf_cell_int(of->hardirq_ns),
                  mf_cell_int(of->softirq_ns));
    }
    mf_table_sort(ctx, table, "cpu");
}

static void publish_irqs(const trace *events, const ledger *books)
{
    mf_context *ctx = events->ctx;
    handler_total *sums = MF_NEW(ctx, handler_total, books->irqs.count);
    mf_table *details = mf_table_create(ctx, &thread_irqs_table);
    for (size_t group = 0; group < books->handlers.sums.count; group++) {
        const int64_t *key = mf_groups_key(&books->handlers.keys, group);
        const uint32_t thread = (uint32_t)key[HANDLER_THREAD];
        const uint32_t irq = (uint32_t)key[HANDLER_IRQ];
        const handler_total *total = &books->handlers.sums.items[group];
        sums[irq].count += total->count;
        sums[irq].self_ns = mf_add_ns(sums[irq].self_ns, total->self_ns);
        if (thread != NONE && thread != events->idle)
            MF_APPEND(ctx, details, tid_cell(events, thread), comm_cell(events, thread),
                      cpu_cell(events, total->main_cpu), IRQ_CELLS(events, books, irq),
                      mf_cell_int(total->count), mf_cell_int(total->self_ns));
    }
    mf_table_sort(ctx, details, "-time_us,tid");
    mf_table *table = mf_table_create(ctx, &irqs_table);
    for (uint32_t irq = 0; irq < books->irqs.count; irq++) {
        if (sums[irq].count > 0)
            MF_APPEND(ctx, table, IRQ_CELLS(events, books, irq), mf_cell_int(sums[irq].count),
                      mf_cell_int(sums[irq].self_ns));
    }
    mf_table_sort(ctx, table, "kind,number,name");
}

static mf_cell known_cell(const trace *events, uint32_t needed, int64_t value)
{
    return mf_cell_int(events->knowledge & needed ? value : MF_NULL_INT);
}

static int64_t rate_in_tenths(const trace *events, int64_t count)
{
    const double tenths =
        TENTHS_PER_SECOND_NS * mf_ratio(count, events->last_ns - events->first_ns);
    return llround(MF_MIN(tenths, 1e18));
}

static void publish_rates(const trace *events, const ledger *books)
{
    mf_context *ctx = events->ctx;
    const uint32_t knows_moves = KNOWS_MIGRATIONS | KNOWS_SWITCHES;
    mf_table *table = mf_table_create(ctx, &rates_table);
    for (uint32_t thread = 0; thread < events->thread_count; thread++) {
        if (thread == events->idle)
            continue;
        const account *its = &books->threads[thread];
        const int64_t moves =
            its->of[events->knowledge & KNOWS_MIGRATIONS ? MIGRATIONS : CPU_CHANGES];
        const int64_t on_cpu_ns = account_on_cpu_ns(its);
        /* Interrupts are also charged in slices that are not whole, and so not in the run time. */
        const double irq_share = MF_MIN(mf_ratio(account_irq_ns(its), on_cpu_ns), 1.0);
        MF_APPEND(ctx, table, tid_cell(events, thread), comm_cell(events, thread),
                  known_cell(events, KNOWS_SWITCHES, on_cpu_ns),
                  known_cell(events, KNOWS_SWITCHES, its->of[SWITCHES]),
                  known_cell(events, KNOWS_SWITCHES, rate_in_tenths(events, its->of[SWITCHES])),
                  known_cell(events, KNOWS_STATES, its->of[PREEMPTED]),
                  known_cell(events, knows_moves, moves),
                  known_cell(events, knows_moves, rate_in_tenths(events, moves)),
                  known_cell(events, KNOWS_IRQS, account_irq_ns(its)),
                  mf_cell_real(events->knowledge & KNOWS_IRQS && on_cpu_ns > 0 ? irq_share : NAN));
    }
    mf_table_sort(ctx, table, "-on_cpu_us,tid");
}

void publish_accounts(const trace *events, const ledger *books)
{
    publish_threads(events, books);
    publish_teams(events, books, false);
    publish_teams(events, books, true);
    publish_cpus(events, books);
    publish_irqs(events, books);
    publish_rates(events, books);
}
