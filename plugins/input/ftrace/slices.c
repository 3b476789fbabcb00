#include "slices.h"

#include "piece.h"

#include <moeflow/sdk/general/json_file.h>

/* The order of events that share a time stamp, which slices do not record. */
typedef enum tie_order {
    HANDLER_ENDS,
    WAKE_WITHOUT_WAIT,
    SWITCH,
    WAKE,
    HANDLER_STARTS,
    EMPTY_HANDLER_ENDS
} tie_order;

typedef struct rebuilt_event {
    sched_event event;
    tie_order order;
    int64_t nesting; /* among equals, the lower comes first */
} rebuilt_event;

typedef struct run_slice {
    int64_t start_ns, end_ns;
    mf_str cpu, tid, end_state;
} run_slice;

struct slices {
    capture *into;
    size_t count;
    MF_VECTOR(rebuilt_event) events;
    MF_VECTOR(run_slice) runs;
    MF_VECTOR(sched_event) sleep_ends;
    /* By thread and time: the switches and wake-ups that are among the events. */
    mf_groups switched_in, switched_out, woken;
    mf_buffer text;
};

slices *slices_create(capture *into)
{
    slices *self = MF_NEW(into->ctx, slices, 1);
    *self = (slices){.into = into,
                     .switched_in = mf_groups_create(into->ctx, 2),
                     .switched_out = mf_groups_create(into->ctx, 2),
                     .woken = mf_groups_create(into->ctx, 2),
                     .text = mf_buffer_create(into->ctx)};
    return self;
}

static void add_event(slices *self, sched_event event, tie_order order, int64_t nesting)
{
    *MF_PUSH(self->into->ctx, &self->events) = (rebuilt_event){event, order, nesting};
}

/* Valid until the next call. */
static piece arg_text(slices *self, const slice *from, const char *key)
{
    const mf_json_value value = mf_json_get(from->args, key);
    self->text.size_bytes = 0;
    if (value.kind != MF_JSON_ABSENT && value.kind != MF_JSON_NULL)
        mf_json_put_text(&self->text, &value);
    return piece_of(mf_buffer_text(&self->text));
}

/* -1 when there is none. */
static int64_t arg_number(slices *self, const slice *from, const char *key)
{
    piece text = arg_text(self, from, key);
    int64_t number = -1;
    take(&text, "CPU ");
    take_digits(&text, &number);
    return number;
}

/* "<comm>:<tid>" */
static mf_str thread_of(slices *self, piece text, int64_t time_ns)
{
    named_task task;
    if (!take_last_digits(&text, &task.tid) || !take_last(&text, ":"))
        return MF_NULL_STR;
    task.comm = text;
    return capture_thread(self->into, &task, time_ns);
}

static mf_str thread_in_args(slices *self, const slice *from, const char *pid_key,
                             const char *comm_key)
{
    named_task task = {.tid = arg_number(self, from, pid_key)};
    task.comm = arg_text(self, from, comm_key);
    return capture_thread(self->into, &task, from->start_ns);
}

static bool add_switch(slices *self, const slice *from, mf_str cpu)
{
    sched_event event = {.time_ns = from->start_ns, .kind = MF_SCHED_SWITCH, .cpu = cpu};
    event.tid = thread_in_args(self, from, "prev_pid", "prev_comm");
    event.target = thread_in_args(self, from, "next_pid", "next_comm");
    event.detail = capture_text(self->into, arg_text(self, from, "prev_state"));
    if (!event.tid || !event.target)
        return false;
    mf_groups_add(&self->switched_out, MF_KEY(event.tid, event.time_ns));
    mf_groups_add(&self->switched_in, MF_KEY(event.target, event.time_ns));
    add_event(self, event, SWITCH, 0);
    return true;
}

static bool add_handler(slices *self, const slice *from, mf_str cpu, bool is_hard)
{
    sched_event event = {.time_ns = from->start_ns,
                         .kind = is_hard ? MF_SCHED_HARDIRQ_ENTRY : MF_SCHED_SOFTIRQ_ENTRY,
                         .cpu = cpu};
    event.target = capture_number(self->into, arg_number(self, from, is_hard ? "irq" : "vec"));
    event.tid = thread_of(self, arg_text(self, from, "task"), MF_NULL_INT);
    piece name = arg_text(self, from, is_hard ? "name" : "action");
    if (!is_hard)
        take_last(&name, "]");
    event.detail = capture_text(self->into, name);
    if (!event.target)
        return false;
    add_event(self, event, HANDLER_STARTS, -from->duration_ns);
    event.kind = is_hard ? MF_SCHED_HARDIRQ_EXIT : MF_SCHED_SOFTIRQ_EXIT;
    event.time_ns += from->duration_ns;
    event.detail = MF_NULL_STR;
    add_event(self, event, from->duration_ns > 0 ? HANDLER_ENDS : EMPTY_HANDLER_ENDS,
              from->duration_ns);
    return true;
}

static bool add_cpu_slice(slices *self, const slice *from)
{
    piece track = piece_of(from->track);
    int64_t number = 0;
    if (!take(&track, "CPU ") || !take_digits(&track, &number) || number >= MAX_CPUS)
        return false;
    const int64_t end_ns = from->start_ns + from->duration_ns;
    capture_stamp(self->into, number, from->start_ns);
    const mf_str cpu = capture_stamp(self->into, number, end_ns);
    if (mf_equal(from->name, "sched_switch"))
        return add_switch(self, from, cpu);
    if (mf_equal(from->name, "irq") || mf_equal(from->name, "softirq"))
        return add_handler(self, from, cpu, mf_equal(from->name, "irq"));
    const mf_str tid = thread_of(self, piece_of(from->name), end_ns);
    if (tid)
        *MF_PUSH(self->into->ctx, &self->runs) =
            (run_slice){from->start_ns, end_ns, cpu, tid,
                        capture_text(self->into, arg_text(self, from, "end_state"))};
    return true;
}

/* A wait that follows a preemption gives a wake-up too, which changes nothing. */
static bool add_thread_slice(slices *self, const slice *from)
{
    sched_event wake = {.time_ns = from->start_ns, .kind = MF_SCHED_WAKEUP};
    wake.target = thread_of(self, piece_of(from->track), from->start_ns);
    if (!wake.target)
        return false;
    self->into->first_ns = MF_MIN(self->into->first_ns, from->start_ns);
    self->into->last_ns = MF_MAX(self->into->last_ns, from->start_ns + from->duration_ns);
    if (mf_equal(from->name, "Runnable")) {
        const int64_t cpu = arg_number(self, from, "cpu");
        wake.target_cpu = capture_number(self->into, cpu < MAX_CPUS ? cpu : -1);
        mf_groups_add(&self->woken, MF_KEY(wake.target, wake.time_ns));
        add_event(self, wake, from->duration_ns > 0 ? WAKE : WAKE_WITHOUT_WAIT, 0);
    } else if (mf_equal(from->name, "Sleeping")) {
        wake.time_ns += from->duration_ns;
        *MF_PUSH(self->into->ctx, &self->sleep_ends) = wake;
    }
    return true;
}

void slices_add(slices *self, const slice *added)
{
    const bool is_of_cpu = mf_equal(added->process, CPU_PROCESS);
    if (!is_of_cpu && !mf_equal(added->process, THREAD_PROCESS))
        return;
    self->into->is_converted = true;
    self->count++;
    if (added->start_ns < 0 || added->duration_ns < 0 ||
        added->duration_ns > INT64_MAX - added->start_ns ||
        !(is_of_cpu ? add_cpu_slice(self, added) : add_thread_slice(self, added)))
        capture_note_unreadable(self->into, self->count);
}

static int compare_runs(const void *user, uint32_t a, uint32_t b)
{
    const run_slice *runs = user;
    return runs[a].start_ns != runs[b].start_ns ? MF_COMPARE(runs[a].start_ns, runs[b].start_ns)
                                                : MF_COMPARE(runs[a].end_ns, runs[b].end_ns);
}

static bool is_new(mf_groups *known, mf_str tid, int64_t time_ns)
{
    return mf_groups_find(known, MF_KEY(tid, time_ns)) == MF_NO_GROUP;
}

/* Where the file lacks a slice's switch, the other side is the adjoining slice or else unknown: the
 * converter leaves out the idle task and the kernel's workers. */
static void add_missing_switches(slices *self)
{
    mf_context *ctx = self->into->ctx;
    uint32_t *rows = mf_row_numbers(ctx, self->runs.count);
    mf_sort_rows(ctx, rows, self->runs.count, compare_runs, self->runs.items);
    size_t *end_of_last_exit = MF_NEW(ctx, size_t, mf_string_count(ctx)); /* by CPU */
    for (size_t i = 0; i < self->runs.count; i++) {
        const run_slice *run = &self->runs.items[rows[i]];
        const size_t last = end_of_last_exit[run->cpu];
        const sched_event base = {
            .time_ns = run->start_ns, .kind = MF_SCHED_SWITCH, .cpu = run->cpu};
        if (is_new(&self->switched_in, run->tid, run->start_ns)) {
            if (last > 0 && self->events.items[last - 1].event.time_ns == run->start_ns) {
                self->events.items[last - 1].event.target = run->tid;
            } else {
                add_event(self, base, SWITCH, 0);
                self->events.items[self->events.count - 1].event.target = run->tid;
            }
        }
        end_of_last_exit[run->cpu] = 0;
        if (is_new(&self->switched_out, run->tid, run->end_ns)) {
            add_event(self,
                      (sched_event){run->end_ns, MF_SCHED_SWITCH, run->cpu, run->tid,
                                    .detail = run->end_state},
                      SWITCH, 0);
            end_of_last_exit[run->cpu] = self->events.count;
        }
    }
    for (size_t i = 0; i < self->runs.count; i++)
        mf_groups_add(&self->switched_in,
                      MF_KEY(self->runs.items[i].tid, self->runs.items[i].start_ns));
    mf_free(ctx, rows);
    mf_free(ctx, end_of_last_exit);
}

static int compare_events(const void *user, uint32_t a, uint32_t b)
{
    const rebuilt_event *first = (const rebuilt_event *)user + a;
    const rebuilt_event *second = (const rebuilt_event *)user + b;
    if (first->event.time_ns != second->event.time_ns)
        return MF_COMPARE(first->event.time_ns, second->event.time_ns);
    return first->order != second->order ? MF_COMPARE(first->order, second->order)
                                         : MF_COMPARE(first->nesting, second->nesting);
}

void slices_finish(slices *self)
{
    mf_context *ctx = self->into->ctx;
    add_missing_switches(self);
    /* The wait after such a sleep had not ended when the trace did, so it has no slice. */
    for (size_t i = 0; i < self->sleep_ends.count; i++) {
        const sched_event *wake = &self->sleep_ends.items[i];
        if (is_new(&self->woken, wake->target, wake->time_ns) &&
            is_new(&self->switched_in, wake->target, wake->time_ns))
            add_event(self, *wake, WAKE, 0);
    }
    mf_groups_release(&self->switched_in);
    mf_groups_release(&self->switched_out);
    mf_groups_release(&self->woken);
    uint32_t *rows = mf_row_numbers(ctx, self->events.count);
    mf_sort_rows(ctx, rows, self->events.count, compare_events, self->events.items);
    for (size_t i = 0; i < self->events.count; i++)
        capture_add(self->into, &self->events.items[rows[i]].event);
}
