#include "trace.h"

#include <string.h>

int64_t trace_fact(const trace *self, const char *column)
{
    return mf_ints(self->ctx, self->capture, column)[0];
}

int64_t trace_number(const trace *self, mf_str cell)
{
    const char *text = mf_text(self->ctx, cell);
    int64_t number = 0;
    return mf_parse_int(text, strlen(text), &number) ? number : MF_NULL_INT;
}

uint32_t trace_find_thread(const trace *self, int64_t tid)
{
    const uint32_t thread = mf_groups_find(&self->thread_index, &tid);
    return thread == MF_NO_GROUP ? NONE : thread;
}

static void index_threads(trace *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *threads = mf_table_get(ctx, mf_sched_threads_table.name);
    const mf_str *tids = mf_strs(ctx, threads, "tid");
    self->thread_count = threads->row_count;
    self->comms = mf_strs(ctx, threads, "comm");
    self->process_ids = mf_ints(ctx, threads, "pid");
    self->thread_ids = MF_NEW(ctx, int64_t, self->thread_count);
    self->thread_index = mf_groups_create(ctx, 1);
    for (uint32_t thread = 0; thread < self->thread_count; thread++) {
        self->meanings[tids[thread]].thread = thread;
        self->thread_ids[thread] = trace_number(self, tids[thread]);
        mf_groups_add(&self->thread_index, &self->thread_ids[thread]);
        if (self->process_ids[thread] != MF_NULL_INT)
            self->knowledge |= KNOWS_PROCESSES;
    }
    self->idle = trace_find_thread(self, 0);
}

static void index_cpu(trace *self, mf_str cell)
{
    if (cell && self->meanings[cell].cpu == NONE) {
        self->meanings[cell].cpu = (uint32_t)self->cpu_numbers.count;
        *MF_PUSH(self->ctx, &self->cpu_numbers) = trace_number(self, cell);
    }
}

/* The idle task never sleeps. Where it always seems to, the kernel prints each state as the next.
 */
static void index_events(trace *self)
{
    const mf_str asleep = mf_intern(self->ctx, "S");
    size_t idle_exit_count = 0;
    size_t idle_sleep_count = 0;
    for (size_t row = 0; row < self->event_count; row++) {
        const uint8_t kind = self->meanings[self->kinds[row]].kind;
        index_cpu(self, self->cpus[row]);
        index_cpu(self, self->target_cpus[row]);
        if (kind < MF_SCHED_KIND_COUNT)
            self->counts[kind]++;
        if (kind == MF_SCHED_MIGRATE)
            index_cpu(self, self->details[row]);
        if (kind != MF_SCHED_SWITCH)
            continue;
        meaning *state = &self->meanings[self->details[row]];
        if (!state->is_known_state)
            state->is_runnable = mf_sched_is_runnable(mf_text(self->ctx, self->details[row]));
        state->is_known_state = true;
        if (self->idle != NONE && self->meanings[self->tids[row]].thread == self->idle) {
            idle_exit_count++;
            idle_sleep_count += self->details[row] == asleep;
        }
    }
    self->has_shifted_states = idle_exit_count > 0 && idle_sleep_count == idle_exit_count;
}

static uint32_t knowledge_of_events(const trace *self)
{
    const size_t *counts = self->counts;
    const bool has_states = counts[MF_SCHED_SWITCH] > 0 && !self->has_shifted_states;
    uint32_t knowledge = has_states ? KNOWS_STATES : 0;
    if (counts[MF_SCHED_SWITCH] > 0)
        knowledge |= KNOWS_SWITCHES;
    if (has_states && counts[MF_SCHED_WAKEUP] + counts[MF_SCHED_WAKING] > 0)
        knowledge |= KNOWS_WAKES;
    if (counts[MF_SCHED_MIGRATE] > 0)
        knowledge |= KNOWS_MIGRATIONS;
    if (counts[MF_SCHED_HARDIRQ_ENTRY] > 0 && counts[MF_SCHED_HARDIRQ_EXIT] > 0)
        knowledge |= KNOWS_HARDIRQS;
    if (counts[MF_SCHED_SOFTIRQ_ENTRY] > 0 && counts[MF_SCHED_SOFTIRQ_EXIT] > 0)
        knowledge |= KNOWS_SOFTIRQS;
    return knowledge;
}

trace trace_open(mf_context *ctx)
{
    const mf_table *events = mf_table_get(ctx, mf_sched_events_table.name);
    trace self = {.ctx = ctx,
                  .event_count = events->row_count,
                  .times_ns = mf_ints(ctx, events, "time_ns"),
                  .kinds = mf_strs(ctx, events, "event"),
                  .cpus = mf_strs(ctx, events, "cpu"),
                  .tids = mf_strs(ctx, events, "tid"),
                  .targets = mf_strs(ctx, events, "target"),
                  .target_cpus = mf_strs(ctx, events, "target_cpu"),
                  .details = mf_strs(ctx, events, "detail"),
                  .capture = mf_table_get(ctx, mf_sched_capture_table.name)};
    self.first_ns = trace_fact(&self, "first_ns");
    self.last_ns = trace_fact(&self, "last_ns");

    mf_str kind_names[MF_SCHED_KIND_COUNT];
    for (size_t kind = 0; kind < MF_SCHED_KIND_COUNT; kind++)
        kind_names[kind] = mf_intern(ctx, mf_sched_kind_names[kind]);
    const size_t string_count = mf_string_count(ctx);
    self.meanings = MF_NEW(ctx, meaning, string_count);
    for (size_t id = 0; id < string_count; id++)
        self.meanings[id] = (meaning){.thread = NONE, .cpu = NONE, .kind = MF_SCHED_KIND_COUNT};
    for (size_t kind = 0; kind < MF_SCHED_KIND_COUNT; kind++)
        self.meanings[kind_names[kind]].kind = (uint8_t)kind;

    index_threads(&self);
    index_events(&self);
    self.knowledge |= knowledge_of_events(&self);
    return self;
}

mf_cell tid_cell(const trace *self, uint32_t thread)
{
    return mf_cell_int(thread == NONE ? MF_NULL_INT : self->thread_ids[thread]);
}

mf_cell comm_cell(const trace *self, uint32_t thread)
{
    return mf_cell_str(thread == NONE ? MF_NULL_STR : self->comms[thread]);
}

mf_cell cpu_cell(const trace *self, uint32_t cpu)
{
    return mf_cell_int(cpu == NONE ? MF_NULL_INT : self->cpu_numbers.items[cpu]);
}
