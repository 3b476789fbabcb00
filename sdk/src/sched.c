#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/vendor/sched.h>
#include <string.h>

/* The bits above these say why a runnable thread was preempted. */
#define SLEEP_STATE_BITS 0xff

const char *const mf_sched_kind_names[MF_SCHED_KIND_COUNT] = {
    "sched_switch",       "sched_waking",
    "sched_wakeup",       "sched_wakeup_new",
    "sched_migrate_task", "irq_handler_entry",
    "irq_handler_exit",   "softirq_entry",
    "softirq_exit",       "lost",
};

const mf_table_decl mf_sched_events_table = {
    .name = "sched_events",
    .help = "Context switches, wake-ups, migrations, interrupts and holes, in order of time.",
    .columns = MF_COLUMNS(
        MF_NS_COLUMN("time_ns", "When, in the trace's own clock."),
        MF_STR_COLUMN("event", "The kernel's name for the event, or lost."),
        MF_STR_COLUMN("cpu", "The CPU that logged it."),
        MF_STR_COLUMN("tid", "The thread that was on that CPU; null when unknown."),
        MF_STR_COLUMN("target", "The thread switched in, woken or moved, or the interrupt."),
        MF_STR_COLUMN("target_cpu", "Where a woken or moved thread is queued."),
        MF_STR_COLUMN("detail", "The state left in, the CPU moved from, or the interrupt's name.")),
};

const mf_table_decl mf_sched_threads_table = {
    .name = "sched_threads",
    .help = "The threads of a scheduler trace.",
    .columns = MF_COLUMNS(MF_STR_COLUMN("tid", "The thread id as text; 0 is the idle task."),
                          MF_STR_COLUMN("comm", "Its last name."),
                          MF_INT_COLUMN("pid", "", "Its process, when the trace says.")),
};

const mf_table_decl mf_sched_capture_table = {
    .name = "sched_capture",
    .help = "What a scheduler trace says about itself.",
    .columns = MF_COLUMNS(
        MF_NS_COLUMN("first_ns", "The first time stamp of any event."),
        MF_NS_COLUMN("last_ns", "The last."),
        MF_INT_COLUMN("cpus_seen", "", "CPUs that logged any event."),
        MF_INT_COLUMN("lost_events", "", "Events that holes are known to have cost."),
        MF_INT_COLUMN("overwritten_events", "", "Oldest events overwritten; null when uncounted."),
        MF_NS_COLUMN("realtime_offset_ns", "Epoch time less trace time, from a marker; to 1 ms."),
        MF_NS_COLUMN("monotonic_offset_ns", "CLOCK_MONOTONIC less trace time, from a marker."),
        MF_INT_COLUMN("is_converted", "", "1 when the events were rebuilt from slices.")),
};

bool mf_sched_is_runnable(const char *state)
{
    int64_t bits = 0;
    if (mf_parse_int(state, strlen(state), &bits))
        return (bits & SLEEP_STATE_BITS) == 0;
    return mf_equal(state, "R") || mf_equal(state, "R+");
}
