/* Cuts the time of watched threads into stretches. */
#include "machine.h"

static void add_stretch(machine *self, stretches *to, const stretch *added)
{
    if (added->end_ns > added->start_ns)
        *MF_PUSH(self->ctx, to) = *added;
}

void describe_slice(machine *self, uint32_t cpu)
{
    cpu_state *state = &self->cpus[cpu];
    const uint32_t irq =
        state->handler_count > 0 ? state->handlers[state->handler_count - 1].irq : NONE;
    add_stretch(self, &state->pending,
                &(stretch){state->described_ns, self->now_ns, irq == NONE ? RUNNING : INTERRUPTED,
                           cpu, NONE, irq});
    state->described_ns = self->now_ns;
}

/* Who had the CPU after so many of its turns. The next turn must bear it out. */
static uint32_t holder_after(const machine *self, const cpu_state *state, size_t turn_count)
{
    const trace *events = self->events;
    const uint32_t holder =
        turn_count == 0
            ? state->first_thread
            : events->meanings[events->targets[state->turns.items[turn_count - 1]]].thread;
    if (turn_count == state->turns.count)
        return holder;
    return events->meanings[events->tids[state->turns.items[turn_count]]].thread == holder ? holder
                                                                                           : NONE;
}

void describe_wait(machine *self, uint32_t thread, uint32_t cpu)
{
    thread_state *waiter = &self->threads[thread];
    const cpu_state *state = &self->cpus[cpu];
    const int64_t *times_ns = self->events->times_ns;
    size_t turn = state->turns.count;
    while (turn > 0 && times_ns[state->turns.items[turn - 1]] > waiter->queued_ns)
        turn--;
    for (; turn <= state->turns.count; turn++) {
        const int64_t end_ns =
            turn < state->turns.count ? times_ns[state->turns.items[turn]] : self->now_ns;
        const uint32_t holder = holder_after(self, state, turn);
        add_stretch(self, &waiter->pending,
                    &(stretch){waiter->queued_ns, end_ns, DESCHEDULED, cpu,
                               holder == thread ? NONE : holder, NONE});
        waiter->queued_ns = end_ns;
    }
}

void describe_sleep(machine *self, uint32_t thread, bool was_woken)
{
    thread_state *sleeper = &self->threads[thread];
    stretch slept = {sleeper->since_ns, self->now_ns, UNKNOWN, NONE, NONE, NONE};
    if (was_woken) {
        slept.what = ASLEEP;
        slept.by = sleeper->waker;
        slept.irq = sleeper->waker_irq;
    }
    add_stretch(self, &sleeper->pending, &slept);
    confirm(self, thread, &sleeper->pending);
}

void confirm(machine *self, uint32_t thread, stretches *pending)
{
    for (size_t i = 0; i < pending->count; i++) {
        stretch seen = pending->items[i];
        if (self->events->has_shifted_states && !is_on_cpu(seen.what))
            seen = (stretch){seen.start_ns, seen.end_ns, UNKNOWN, NONE, NONE, NONE};
        self->plan->observe(self->plan->user, thread, &seen);
    }
    pending->count = 0;
}
