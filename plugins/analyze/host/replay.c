#include "machine.h"

#include <string.h>

static void add_to(int64_t *sum, int64_t added)
{
    *sum = mf_add_ns(*sum, added);
}

static account *account_of(machine *self, uint32_t thread, uint32_t cpu)
{
    ledger *books = &self->books;
    if (!self->plan->splits_by_cpu)
        return &books->threads[thread];
    const uint32_t place = mf_groups_add(&books->places, MF_KEY(thread, cpu));
    if (place >= books->place_accounts.count)
        (void)MF_PUSH(self->ctx, &books->place_accounts);
    return &books->place_accounts.items[place];
}

static bool is_followed(const machine *self, uint32_t thread)
{
    return thread != NONE && thread != self->events->idle &&
           (!self->plan->wants_only_waits || is_watched(self, thread));
}

static void enter_state(machine *self, uint32_t thread, activity what)
{
    thread_state *state = &self->threads[thread];
    state->what = what;
    state->since_ns = state->queued_ns = self->now_ns;
    state->waker = state->waker_irq = state->queue_cpu = NONE;
    state->pending.count = 0;
}

static void start_slice(machine *self, uint32_t cpu, uint32_t thread, bool is_presumed)
{
    cpu_state *state = &self->cpus[cpu];
    state->thread = thread;
    state->is_presumed = is_presumed;
    state->since_ns = state->described_ns = self->now_ns;
    state->pending.count = 0;
}

static void end_slice(machine *self, uint32_t cpu, figure kept_as)
{
    cpu_state *state = &self->cpus[cpu];
    if (is_watched(self, state->thread)) {
        describe_slice(self, cpu);
        confirm(self, state->thread, &state->pending);
    }
    if (state->is_presumed || state->thread == NONE)
        return;
    const int64_t length_ns = self->now_ns - state->since_ns;
    cpu_account *totals = &self->books.cpus[cpu];
    add_to(is_followed(self, state->thread) ? &totals->busy_ns : &totals->idle_ns, length_ns);
    if (is_followed(self, state->thread))
        add_to(&account_of(self, state->thread, cpu)->of[kept_as], length_ns);
}

static void drop_slice(machine *self, uint32_t cpu)
{
    const cpu_state *state = &self->cpus[cpu];
    if (state->is_presumed || state->thread == NONE)
        return;
    self->books.dropped_slices++;
    const thread_state *thread = &self->threads[state->thread];
    if (thread->what == RUNNING && thread->last_cpu == cpu)
        enter_state(self, state->thread, UNKNOWN);
}

static void switch_out(machine *self, uint32_t thread, uint32_t cpu, bool is_runnable)
{
    account *books = account_of(self, thread, cpu);
    books->of[SWITCHES]++;
    books->of[PREEMPTED] += is_runnable;
    enter_state(self, thread, is_runnable ? DESCHEDULED : ASLEEP);
    thread_state *state = &self->threads[thread];
    state->was_preempted = true;
    state->last_cpu = state->queue_cpu = cpu;
}

static void switch_in(machine *self, uint32_t thread, uint32_t cpu)
{
    thread_state *state = &self->threads[thread];
    account *books = account_of(self, thread, cpu);
    const int64_t off_ns = self->now_ns - state->since_ns;
    if (state->what == DESCHEDULED) {
        books->of[state->was_preempted ? PREEMPT_WAIT_NS : WAKE_WAIT_NS] += off_ns;
        books->of[MAX_WAIT_NS] = MF_MAX(books->of[MAX_WAIT_NS], off_ns);
        add_to(&self->books.cpus[cpu].wait_ns, off_ns);
        if (is_watched(self, thread)) {
            describe_wait(self, thread, state->queue_cpu != NONE ? state->queue_cpu : cpu);
            confirm(self, thread, &state->pending);
        }
    } else if (state->what == ASLEEP) {
        books->of[UNSPLIT_NS] += off_ns;
        if (is_watched(self, thread))
            describe_sleep(self, thread, false);
    }
    books->of[CPU_CHANGES] += state->last_cpu != NONE && state->last_cpu != cpu;
    enter_state(self, thread, RUNNING);
    state->last_cpu = cpu;
}

static void note_turn(machine *self, uint32_t cpu, size_t row)
{
    if (self->plan->is_watched)
        *MF_PUSH(self->ctx, &self->cpus[cpu].turns) = (uint32_t)row;
    self->cpus[cpu].handler_count = 0;
}

static void play_switch(machine *self, size_t row, uint32_t cpu, uint32_t previous)
{
    const trace *events = self->events;
    const uint32_t next = events->meanings[events->targets[row]].thread;
    if (self->cpus[cpu].thread == previous)
        end_slice(self, cpu, RUN_NS);
    else
        drop_slice(self, cpu);
    note_turn(self, cpu, row);
    self->books.cpus[cpu].switches++;
    if (is_followed(self, previous))
        switch_out(self, previous, cpu, events->meanings[events->details[row]].is_runnable);
    if (is_followed(self, next))
        switch_in(self, next, cpu);
    start_slice(self, cpu, next, false);
}

static void play_hole(machine *self, size_t row, uint32_t cpu)
{
    drop_slice(self, cpu);
    note_turn(self, cpu, row);
    start_slice(self, cpu, NONE, true);
}

static void play_wake(machine *self, size_t row, mf_sched_kind kind, uint32_t cpu, uint32_t waker)
{
    const trace *events = self->events;
    const uint32_t thread = events->meanings[events->targets[row]].thread;
    if (!is_followed(self, thread))
        return;
    thread_state *state = &self->threads[thread];
    if (state->what == RUNNING || state->what == DESCHEDULED)
        return;
    /* sched_wakeup may be logged by the woken thread's CPU, so sched_waking knows better. */
    if (state->waker == NONE && cpu != NONE) {
        const cpu_state *logger = &self->cpus[cpu];
        state->waker = waker;
        if (logger->handler_count > 0)
            state->waker_irq = logger->handlers[logger->handler_count - 1].irq;
    }
    if (kind != self->wake_kind && kind != MF_SCHED_WAKEUP_NEW)
        return;
    if (state->what == ASLEEP) {
        account_of(self, thread, state->last_cpu)->of[SLEEP_NS] += self->now_ns - state->since_ns;
        if (is_watched(self, thread))
            describe_sleep(self, thread, true);
    }
    enter_state(self, thread, DESCHEDULED);
    state->was_preempted = false;
    /* sched_waking comes before a CPU is chosen, and names the old one. */
    if (kind != MF_SCHED_WAKING)
        state->queue_cpu = events->meanings[events->target_cpus[row]].cpu;
}

static void play_migration(machine *self, size_t row)
{
    const trace *events = self->events;
    const uint32_t thread = events->meanings[events->targets[row]].thread;
    const uint32_t from = events->meanings[events->details[row]].cpu;
    const uint32_t to = events->meanings[events->target_cpus[row]].cpu;
    if (!is_followed(self, thread) || to == NONE || from == to)
        return;
    account_of(self, thread, to)->of[MIGRATIONS]++;
    thread_state *state = &self->threads[thread];
    if (state->what == DESCHEDULED && from != NONE && is_watched(self, thread))
        describe_wait(self, thread, from);
    state->queue_cpu = to;
}

static void play_entry(machine *self, size_t row, bool is_soft, uint32_t cpu, uint32_t thread)
{
    cpu_state *state = &self->cpus[cpu];
    if (is_watched(self, state->thread))
        describe_slice(self, cpu);
    if (state->handler_count == MAX_OPEN_HANDLERS)
        memmove(state->handlers, state->handlers + 1,
                --state->handler_count * sizeof state->handlers[0]);
    const trace *events = self->events;
    const uint32_t irq = mf_groups_add(&self->books.irqs,
                                       MF_KEY(is_soft, events->targets[row], events->details[row]));
    state->handlers[state->handler_count++] = (open_handler){self->now_ns, 0, irq, thread};
}

static void charge_handler(machine *self, const open_handler *ended, bool is_soft, uint32_t cpu)
{
    ledger *books = &self->books;
    const int64_t self_ns = self->now_ns - ended->start_ns - ended->nested_ns;
    const int64_t key[] = {ended->thread, ended->irq, cpu};
    count_handler(&books->handlers, key, self_ns);
    if (self->plan->splits_by_cpu)
        count_handler(&books->place_handlers, key, self_ns);
    add_to(is_soft ? &books->cpus[cpu].softirq_ns : &books->cpus[cpu].hardirq_ns, self_ns);
    if (is_followed(self, ended->thread)) {
        account *charged = account_of(self, ended->thread, cpu);
        charged->of[is_soft ? SOFTIRQ_COUNT : HARDIRQ_COUNT]++;
        add_to(&charged->of[is_soft ? SOFTIRQ_NS : HARDIRQ_NS], self_ns);
    }
}

static void play_exit(machine *self, size_t row, bool is_soft, uint32_t cpu)
{
    cpu_state *state = &self->cpus[cpu];
    for (size_t depth = state->handler_count; depth-- > 0;) {
        const open_handler *open = &state->handlers[depth];
        const int64_t *irq = mf_groups_key(&self->books.irqs, open->irq);
        if (irq[IRQ_IS_SOFT] != is_soft || irq[IRQ_NUMBER] != self->events->targets[row])
            continue;
        if (is_watched(self, state->thread))
            describe_slice(self, cpu);
        charge_handler(self, open, is_soft, cpu);
        if (depth > 0)
            state->handlers[depth - 1].nested_ns += self->now_ns - open->start_ns;
        state->handler_count = depth;
        return;
    }
    self->books.orphan_exits++;
}

/* A pinned thread may run through a whole trace without a switch. Unless older events were
 * overwritten, whoever logs a CPU's first event has run there since the trace began. */
static void presume_thread(machine *self, uint32_t cpu, uint32_t thread)
{
    cpu_state *state = &self->cpus[cpu];
    start_slice(self, cpu, thread, true);
    if (state->has_logged)
        return;
    state->first_thread = thread;
    if (trace_fact(self->events, "overwritten_events") == 0)
        state->described_ns = self->events->first_ns;
}

static bool is_of_handler(mf_sched_kind kind)
{
    return kind >= MF_SCHED_HARDIRQ_ENTRY && kind <= MF_SCHED_SOFTIRQ_EXIT;
}

static void play_event(machine *self, size_t row)
{
    const trace *events = self->events;
    const mf_sched_kind kind = events->meanings[events->kinds[row]].kind;
    const uint32_t cpu = events->meanings[events->cpus[row]].cpu;
    const uint32_t thread = events->meanings[events->tids[row]].thread;
    self->now_ns = events->times_ns[row];
    if (cpu != NONE) {
        if (self->cpus[cpu].is_presumed && self->cpus[cpu].thread != thread && thread != NONE)
            presume_thread(self, cpu, thread);
        self->cpus[cpu].has_logged = true;
    }
    if (kind == MF_SCHED_WAKING || kind == MF_SCHED_WAKEUP || kind == MF_SCHED_WAKEUP_NEW)
        play_wake(self, row, kind, cpu, thread);
    else if (cpu == NONE || (is_of_handler(kind) && self->plan->wants_only_waits))
        return;
    else if (kind == MF_SCHED_SWITCH)
        play_switch(self, row, cpu, thread);
    else if (kind == MF_SCHED_MIGRATE)
        play_migration(self, row);
    else if (kind == MF_SCHED_HARDIRQ_ENTRY || kind == MF_SCHED_SOFTIRQ_ENTRY)
        play_entry(self, row, kind == MF_SCHED_SOFTIRQ_ENTRY, cpu, thread);
    else if (kind == MF_SCHED_HARDIRQ_EXIT || kind == MF_SCHED_SOFTIRQ_EXIT)
        play_exit(self, row, kind == MF_SCHED_SOFTIRQ_EXIT, cpu);
    else if (kind == MF_SCHED_LOST)
        play_hole(self, row, cpu);
}

static machine machine_create(const trace *events, const replay_plan *plan)
{
    mf_context *ctx = events->ctx;
    const size_t cpu_count = events->cpu_numbers.count;
    machine self = {.ctx = ctx,
                    .events = events,
                    .plan = plan,
                    .books = {.threads = MF_NEW(ctx, account, events->thread_count),
                              .cpus = MF_NEW(ctx, cpu_account, cpu_count),
                              .places = mf_groups_create(ctx, 2),
                              .irqs = mf_groups_create(ctx, 3),
                              .handlers = {mf_groups_create(ctx, 2)},
                              .place_handlers = {mf_groups_create(ctx, 3)}},
                    .cpus = MF_NEW(ctx, cpu_state, cpu_count),
                    .threads = MF_NEW(ctx, thread_state, events->thread_count),
                    .wake_kind =
                        events->counts[MF_SCHED_WAKEUP] > 0 ? MF_SCHED_WAKEUP : MF_SCHED_WAKING};
    for (uint32_t cpu = 0; cpu < cpu_count; cpu++) {
        start_slice(&self, cpu, NONE, true);
        self.cpus[cpu].first_thread = NONE;
    }
    for (uint32_t thread = 0; thread < events->thread_count; thread++) {
        enter_state(&self, thread, UNKNOWN);
        self.threads[thread].last_cpu = NONE;
    }
    return self;
}

ledger replay(const trace *events, const replay_plan *plan)
{
    machine self = machine_create(events, plan);
    for (size_t row = 0; row < events->event_count; row++)
        play_event(&self, row);
    self.now_ns = events->last_ns;
    for (uint32_t cpu = 0; cpu < events->cpu_numbers.count; cpu++) {
        end_slice(&self, cpu, OPEN_NS);
        mf_free(self.ctx, self.cpus[cpu].turns.items);
    }
    ledger *books = &self.books;
    for (size_t place = 0; place < books->places.count; place++)
        account_add(&books->threads[mf_groups_key(&books->places, place)[PLACE_THREAD]],
                    &books->place_accounts.items[place]);
    mf_free(self.ctx, self.cpus);
    mf_free(self.ctx, self.threads);
    return self.books;
}
