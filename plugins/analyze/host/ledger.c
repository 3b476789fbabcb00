/* The accounts of a replay. */
#include "replay.h"

void account_add(account *sum, const account *added)
{
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        sum->of[i] = i == MAX_WAIT_NS ? MF_MAX(sum->of[i], added->of[i])
                                      : mf_add_ns(sum->of[i], added->of[i]);
}

int64_t account_on_cpu_ns(const account *self)
{
    return mf_add_ns(self->of[RUN_NS], self->of[OPEN_NS]);
}

int64_t account_wait_ns(const account *self)
{
    return mf_add_ns(self->of[WAKE_WAIT_NS], self->of[PREEMPT_WAIT_NS]);
}

int64_t account_irq_ns(const account *self)
{
    return mf_add_ns(self->of[HARDIRQ_NS], self->of[SOFTIRQ_NS]);
}

void count_handler(handler_totals *into, const int64_t *key, int64_t self_ns)
{
    const uint32_t group = mf_groups_add(&into->keys, key);
    if (group >= into->sums.count)
        MF_PUSH(into->keys.ctx, &into->sums)->main_cpu = (uint32_t)key[HANDLER_CPU];
    handler_total *sum = &into->sums.items[group];
    sum->count++;
    sum->self_ns = mf_add_ns(sum->self_ns, self_ns);
    sum->lead_ns = mf_add_ns(sum->lead_ns, sum->main_cpu == key[HANDLER_CPU] ? self_ns : -self_ns);
    if (sum->lead_ns < 0) {
        sum->main_cpu = (uint32_t)key[HANDLER_CPU];
        sum->lead_ns = -sum->lead_ns;
    }
}

mf_cell irq_cell(const trace *events, const ledger *books, uint32_t irq, enum irq_key part)
{
    if (irq == NONE)
        return part == IRQ_NUMBER ? mf_cell_int(MF_NULL_INT) : mf_cell_text(NULL);
    const int64_t value = mf_groups_key(&books->irqs, irq)[part];
    if (part == IRQ_IS_SOFT)
        return mf_cell_text(value ? "soft" : "hard");
    return part == IRQ_NAME ? mf_cell_str((mf_str)value)
                            : mf_cell_int(trace_number(events, (mf_str)value));
}
