/* The fields of the scheduler and interrupt events. What a vendor's kernel appends is ignored. */
#include "piece.h"

mf_sched_kind kind_of_event(piece event)
{
    if (take(&event, "sched_"))
        return piece_is(event, "switch")         ? MF_SCHED_SWITCH
               : piece_is(event, "waking")       ? MF_SCHED_WAKING
               : piece_is(event, "wakeup")       ? MF_SCHED_WAKEUP
               : piece_is(event, "wakeup_new")   ? MF_SCHED_WAKEUP_NEW
               : piece_is(event, "migrate_task") ? MF_SCHED_MIGRATE
                                                 : MF_SCHED_KIND_COUNT;
    return piece_is(event, "irq_handler_entry")  ? MF_SCHED_HARDIRQ_ENTRY
           : piece_is(event, "irq_handler_exit") ? MF_SCHED_HARDIRQ_EXIT
           : piece_is(event, "softirq_entry")    ? MF_SCHED_SOFTIRQ_ENTRY
           : piece_is(event, "softirq_exit")     ? MF_SCHED_SOFTIRQ_EXIT
                                                 : MF_SCHED_KIND_COUNT;
}

static inline bool take_key(piece *text, const char *key)
{
    take_blanks(text);
    return take(text, key);
}

/* "NAME pid=1 prio=120". The key of the priority shows that the id is whole, and is not part of the
 * name. */
static inline bool take_keyed_task(piece *text, const char *pid_key, const char *priority_key,
                                   named_task *task)
{
    const char *start = text->start;
    while (take_through(text, pid_key, &task->comm)) {
        piece rest = *text;
        if (take_digits(&rest, &task->tid) && take_key(&rest, priority_key)) {
            task->comm.start = start;
            take_word(&rest);
            *text = rest;
            return true;
        }
    }
    return false;
}

/* trace-cmd's "NAME:1 [120]", which ends the text. */
static bool parse_short_task(piece text, named_task *task)
{
    int64_t priority = 0;
    take_last_blanks(&text);
    if (!take_last(&text, "]") || !take_last_digits(&text, &priority))
        return false;
    take_last(&text, "-");
    if (!take_last(&text, "["))
        return false;
    take_last_blanks(&text);
    if (!take_last_digits(&text, &task->tid) || !take_last(&text, ":"))
        return false;
    task->comm = text;
    return true;
}

/* The same with other text after it. */
static bool find_short_task(piece text, named_task *task)
{
    for (const char *at = text.end; (at = memrchr(text.start, ']', (size_t)(at - text.start)));) {
        if (parse_short_task((piece){text.start, at + 1}, task))
            return true;
    }
    return false;
}

static bool parse_keyed_switch(piece text, payload *fields)
{
    if (!take(&text, "prev_comm=") ||
        !take_keyed_task(&text, " prev_pid=", "prev_prio=", &fields->previous) ||
        !take_key(&text, "prev_state="))
        return false;
    fields->detail = take_word(&text);
    piece skipped;
    return (take(&text, " ==> next_comm=") || take_through(&text, " next_comm=", &skipped)) &&
           take_keyed_task(&text, " next_pid=", "next_prio=", &fields->target);
}

static bool parse_short_switch(piece text, payload *fields)
{
    const char *start = text.start;
    piece left;
    while (take_through(&text, " ==>", &left)) {
        left.start = start;
        take_last_blanks(&left);
        fields->detail = take_last_word(&left);
        if (parse_short_task(left, &fields->previous)) {
            take_blanks(&text);
            return find_short_task(text, &fields->target);
        }
    }
    return false;
}

static inline bool find_cpu(piece *text, const char *key, int64_t *cpu)
{
    piece skipped;
    int64_t number = 0;
    if (!take_through(text, key, &skipped) || !take_digits(text, &number) || number >= MAX_CPUS)
        return false;
    *cpu = number;
    return true;
}

static bool parse_wake(piece text, payload *fields)
{
    piece keyed = text;
    if (take(&keyed, "comm=") && take_keyed_task(&keyed, " pid=", "prio=", &fields->target)) {
        find_cpu(&keyed, " target_cpu=", &fields->target_cpu);
        return true;
    }
    if (!find_short_task(text, &fields->target))
        return false;
    text.start = fields->target.comm.end;
    find_cpu(&text, "CPU:", &fields->target_cpu);
    return true;
}

static bool parse_migration(piece text, payload *fields)
{
    return take(&text, "comm=") && take_keyed_task(&text, " pid=", "prio=", &fields->target) &&
           find_cpu(&text, " orig_cpu=", &fields->number) &&
           find_cpu(&text, " dest_cpu=", &fields->target_cpu);
}

static bool parse_softirq(piece text, payload *fields)
{
    /* trace-cmd's raw spelling has only the number. */
    static const char *const actions[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                          "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    if (!take(&text, "vec=") || !take_digits(&text, &fields->number))
        return false;
    if (take_key(&text, "[action="))
        return take_through(&text, "]", &fields->detail);
    if (fields->number < (int64_t)MF_COUNT_OF(actions))
        fields->detail = piece_of(actions[fields->number]);
    return true;
}

static bool parse_hardirq(piece text, const char *next_key, payload *fields)
{
    if (!take(&text, "irq=") || !take_digits(&text, &fields->number) || !take_key(&text, next_key))
        return false;
    fields->detail = text;
    return true;
}

bool parse_payload(mf_sched_kind kind, piece text, payload *fields)
{
    fields->detail = (piece){text.end, text.end};
    fields->target_cpu = MF_NULL_INT;
    switch (kind) {
    case MF_SCHED_SWITCH:
        return parse_keyed_switch(text, fields) || parse_short_switch(text, fields);
    case MF_SCHED_MIGRATE:
        return parse_migration(text, fields);
    case MF_SCHED_HARDIRQ_ENTRY:
        return parse_hardirq(text, "name=", fields);
    case MF_SCHED_HARDIRQ_EXIT:
        return parse_hardirq(text, "ret=", fields);
    case MF_SCHED_SOFTIRQ_ENTRY:
    case MF_SCHED_SOFTIRQ_EXIT:
        return parse_softirq(text, fields);
    default:
        return parse_wake(text, fields);
    }
}
