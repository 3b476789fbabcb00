#include "advice.h"

#include <string.h>

#define MAX_QUIET_SHARE 0.5

advisor advisor_create(mf_context *ctx, const records *cpus)
{
    advisor self = {.ctx = ctx};
    uint32_t *order = mf_row_numbers(ctx, cpus->count);
    int64_t *loads_ns = MF_NEW(ctx, int64_t, cpus->count);
    for (size_t i = 0; i < cpus->count; i++)
        loads_ns[i] = mf_add_ns(
            int_of(cpus->items[i], "busy_us"),
            mf_add_ns(int_of(cpus->items[i], "hardirq_us"), int_of(cpus->items[i], "softirq_us")));
    mf_sort_rows_by_key(ctx, order, cpus->count, loads_ns);
    for (size_t i = 0; i < cpus->count; i++) {
        if (real_of(cpus->items[order[i]], "busy_share") <= MAX_QUIET_SHARE) {
            *MF_PUSH(ctx, &self.quiet_cpus) = int_of(cpus->items[order[i]], "cpu");
            *MF_PUSH(ctx, &self.taken_by) = MF_NULL_INT;
        }
    }
    self.is_saturated = cpus->count > 1 && self.quiet_cpus.count == 0;
    return self;
}

/* `taker` is a thread, or a negative number for an interrupt. MF_NULL_INT when none is left. */
static int64_t take_quiet_cpu(advisor *self, int64_t taker, int64_t crowded_cpu)
{
    for (size_t i = 0; i < self->quiet_cpus.count; i++) {
        int64_t *owner = &self->taken_by.items[i];
        if (*owner == taker ||
            (*owner == MF_NULL_INT && self->quiet_cpus.items[i] != crowded_cpu)) {
            *owner = taker;
            return self->quiet_cpus.items[i];
        }
    }
    return MF_NULL_INT;
}

bool is_kernel_thread(const char *comm)
{
    static const char *const prefixes[] = {"kworker/",  "ksoftirqd/", "migration/", "cpuhp/",
                                           "watchdog/", "irq/",       "rcu_",       "rcuo",
                                           "rcuc/",     "kswapd",     "kcompactd",  "khugepaged"};
    for (size_t i = 0; i < MF_COUNT_OF(prefixes); i++) {
        if (mf_starts_with(comm, prefixes[i]))
            return true;
    }
    return false;
}

const char *thread_text(record from)
{
    return mf_format(from.ctx, "%s (%lld)", text_of(from, "comm"), (long long)int_of(from, "tid"));
}

const char *holder_text(record from)
{
    const int64_t tid = int_of(from, "by_tid");
    if (tid == MF_NULL_INT)
        return mf_tr(from.ctx, "an unknown thread");
    return tid == 0 ? mf_tr(from.ctx, "the idle task")
                    : mf_format(from.ctx, "%s (%lld)", text_of(from, "by_comm"), (long long)tid);
}

static bool is_soft(record hit)
{
    return mf_equal(text_of(hit, "irq_kind"), "soft");
}

const char *irq_text(record from)
{
    return is_soft(from)
               ? mf_format(from.ctx, "softirq %s", text_of(from, "irq_name"))
               : mf_format(from.ctx, "IRQ %lld (%s)", (long long)int_of(from, "irq_number"),
                           text_of(from, "irq_name"));
}

const char *advise_pinning(advisor *self, int64_t tid, int64_t crowded_cpu)
{
    mf_context *ctx = self->ctx;
    const long long cpu = take_quiet_cpu(self, tid, crowded_cpu);
    if (cpu != MF_NULL_INT)
        return mf_tr(ctx,
                     "Pin thread %lld to a quiet CPU on its device's NUMA node, such as CPU %lld: "
                     "`taskset -pc %lld %lld`.",
                     (long long)tid, cpu, cpu, (long long)tid);
    if (self->is_saturated)
        return mf_tr(ctx,
                     "No traced CPU is quiet. Run fewer threads (data loader workers, "
                     "OMP_NUM_THREADS), then pin thread %lld to a CPU of its own: `taskset -pc CPU "
                     "%lld`.",
                     (long long)tid, (long long)tid);
    return mf_tr(ctx, "Pin thread %lld to a CPU of its own: `taskset -pc CPU %lld`.",
                 (long long)tid, (long long)tid);
}

const char *advise_on_holder(advisor *self, record hold)
{
    mf_context *ctx = self->ctx;
    const long long holder = int_of(hold, "by_tid");
    const long long cpu = int_of(hold, "cpu");
    if (holder == 0)
        return mf_tr(ctx,
                     "CPU %lld was idle meanwhile. Long waits point to a cgroup's CPU quota (see "
                     "nr_throttled in cpu.stat): raise it. Short ones point to deep idle states: "
                     "`cpupower -c %lld idle-set -D 10`.",
                     cpu, cpu);
    const char *pinning = advise_pinning(self, int_of(hold, "tid"), cpu);
    if (holder == MF_NULL_INT || is_kernel_thread(text_of(hold, "by_comm")))
        return pinning;
    return mf_tr(ctx, "%s Keep %s off that CPU, or lower its priority: `renice -n 10 -p %lld`.",
                 pinning, holder_text(hold), holder);
}

const char *advise_on_irq(advisor *self, record hit)
{
    mf_context *ctx = self->ctx;
    const char *name = text_of(hit, "irq_name");
    const long long cpu = int_of(hit, "cpu");
    const long long number = int_of(hit, "irq_number");
    if (is_soft(hit) ? mf_list_contains("TIMER,HRTIMER,SCHED,RCU", name)
                     : strstr(name, "timer") || mf_starts_with(name, "IPI"))
        return mf_tr(ctx,
                     "Every CPU takes its own %s, so it cannot be moved. To quiet CPU %lld, boot "
                     "with `nohz_full=%lld rcu_nocbs=%lld` and pin only thread %lld there.",
                     irq_text(hit), cpu, cpu, cpu, (long long)int_of(hit, "tid"));
    if (is_soft(hit))
        return mf_tr(ctx,
                     "%s runs where its device's hard interrupt arrives. Find that in "
                     "/proc/interrupts, and move it off CPU %lld through "
                     "/proc/irq/N/smp_affinity_list.",
                     irq_text(hit), cpu);
    const int64_t quiet = take_quiet_cpu(self, -1, cpu);
    return mf_tr(ctx,
                 "Move %s off CPU %lld: stop irqbalance, then `echo %s > "
                 "/proc/irq/%lld/smp_affinity_list`.",
                 irq_text(hit), cpu,
                 quiet == MF_NULL_INT ? "OTHER_CPU" : mf_format(ctx, "%lld", (long long)quiet),
                 number);
}
