#include "tables.h"

#define TID_AND_COMM                                                                               \
    MF_INT_COLUMN("tid", "", "The thread id."), MF_STR_COLUMN("comm", "Its last name.")
#define IRQ_COLUMNS(prefix)                                                                        \
    MF_STR_COLUMN(prefix "kind", "The kind of interrupt: hard or soft."),                          \
        MF_INT_COLUMN(prefix "number", "", "The IRQ number, or the softirq vector."),              \
        MF_STR_COLUMN(prefix "name", "The interrupt's name.")
#define RATE_COLUMN(name, help)                                                                    \
    {                                                                                              \
        (name), MF_INT, 1, 0, "1/s", (help)                                                        \
    }
#define ACCOUNT_COLUMNS                                                                            \
    MF_NS_COLUMN("run_ns", "Time on a CPU in whole slices, interrupts included."),                 \
        MF_NS_COLUMN("open_ns", "Time on a CPU in slices that the end of the trace cuts."),        \
        MF_INT_COLUMN("switches", "", "Times switched out."),                                      \
        MF_INT_COLUMN("preempted", "", "Times switched out while still runnable."),                \
        MF_NS_COLUMN("wake_wait_ns", "Time from a wake-up to the CPU."),                           \
        MF_NS_COLUMN("preempt_wait_ns", "Time from a preemption back to the CPU."),                \
        MF_NS_COLUMN("max_wait_ns", "The longest single wait for a CPU."),                         \
        MF_NS_COLUMN("sleep_ns", "Time asleep, up to the wake-up."),                               \
        MF_NS_COLUMN("unsplit_ns", "Sleep and wait together, where no wake-up parts them."),       \
        MF_INT_COLUMN("migrations", "", "Moves to another CPU, by sched_migrate_task."),           \
        MF_INT_COLUMN("cpu_changes", "", "Times switched in on another CPU than the last."),       \
        MF_INT_COLUMN("hardirq_count", "", "Hard interrupts taken."),                              \
        MF_NS_COLUMN("hardirq_ns", "Time in hard interrupts."),                                    \
        MF_INT_COLUMN("softirq_count", "", "Soft interrupts taken."),                              \
        MF_NS_COLUMN("softirq_ns", "Time in soft interrupts, without nested hard ones.")
#define RANK_COLUMN MF_INT_COLUMN("rank", "", "The rank of the device.")
#define CAUSE_COLUMNS                                                                              \
    MF_US_COLUMN("descheduled_us", "The responsible thread waited for a CPU."),                    \
        MF_US_COLUMN("interrupted_us", "An interrupt ran in its place."),                          \
        MF_US_COLUMN("asleep_us", "It slept."),                                                    \
        MF_US_COLUMN("host_code_us", "It ran its own code."),                                      \
        MF_US_COLUMN("unknown_us", "The trace does not say what it did."),                         \
        MF_US_COLUMN("after_launch_us", "From the launch to the start of the task.")
#define ALIGNMENT_COLUMNS                                                                          \
    MF_INT_COLUMN("profile", "", "The profile's row of sources."), RANK_COLUMN,                    \
        MF_INT_COLUMN("trace", "", "The scheduler trace's row of sources."),                       \
        MF_STR_COLUMN("status", "aligned, mismatch, no_threads, no_overlap or no_anchor."),        \
        MF_STR_COLUMN("clock", "Where the offset is from: given, mono_raw, mono, parent_ts, "      \
                               "realtime_ts or epoch."),                                           \
        MF_NS_COLUMN("offset_ns", "Epoch time less trace time."),                                  \
        MF_US_COLUMN("overlap_us", "The time that both cover; below 0, how far apart they are."),  \
        MF_INT_COLUMN("checked", "", "Events of the profile whose thread's state is known."),      \
        MF_REAL_COLUMN("on_cpu_share", "", "The part of them that start with it on a CPU."),       \
        MF_STR_COLUMN("confidence", "How sure the offset is: high, medium or low.")

const mf_table_decl summary_table = {
    "host_summary", "What each scheduler trace holds.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_STR_COLUMN("file", "The file's name."),
               MF_INT_COLUMN("cpus_seen", "", "CPUs that logged an event."),
               MF_NS_COLUMN("first_ts_ns", "The first time stamp."),
               MF_NS_COLUMN("last_ts_ns", "The last time stamp."),
               MF_INT_COLUMN("threads", "", "Threads, without the idle task."),
               MF_INT_COLUMN("sched_switch", "", "Events of this kind."),
               MF_INT_COLUMN("sched_wakeup", "", "Events of this kind."),
               MF_INT_COLUMN("sched_waking", "", "Events of this kind."),
               MF_INT_COLUMN("sched_migrate_task", "", "Events of this kind."),
               MF_INT_COLUMN("irq_handler_entry", "", "Events of this kind."),
               MF_INT_COLUMN("softirq_entry", "", "Events of this kind."),
               MF_INT_COLUMN("lost_markers", "", "Lines that mark lost events."),
               MF_INT_COLUMN("dropped_slices", "", "Run slices whose end was lost."),
               MF_INT_COLUMN("orphan_irq_exits", "", "Interrupt exits without an entry."),
               MF_NS_COLUMN("total_run_ns", "The run time of all threads."))};

const mf_table_decl threads_table = {"host_threads", "Where each host thread's time went.",
                                     MF_TABLE_RESULT, MF_COLUMNS(TID_AND_COMM, ACCOUNT_COLUMNS)};

const mf_table_decl irqs_table = {
    "host_irqs", "Each interrupt on all CPUs, idle ones included.", MF_TABLE_RESULT,
    MF_COLUMNS(IRQ_COLUMNS(""), MF_INT_COLUMN("count", "", "Completed handlers."),
               MF_NS_COLUMN("self_ns", "Their time, without nested handlers."))};

const mf_table_decl thread_irqs_table = {
    "host_thread_irqs", "Which interrupt hit which thread.", MF_TABLE_RESULT,
    MF_COLUMNS(TID_AND_COMM,
               MF_INT_COLUMN("cpu", "",
                             "Where: the CPU with over half of the time, or else a recent one."),
               IRQ_COLUMNS("irq_"), MF_INT_COLUMN("count", "", "Completed handlers."),
               MF_US_COLUMN("time_us", "Their time, without nested handlers."))};

const mf_table_decl names_table = {"host_names", "Host threads, added up by name.", MF_TABLE_RESULT,
                                   MF_COLUMNS(MF_STR_COLUMN("comm", "The threads' name."),
                                              MF_INT_COLUMN("threads", "", "How many threads."),
                                              ACCOUNT_COLUMNS)};

const mf_table_decl processes_table = {
    "host_processes", "Host threads, added up by process.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_INT_COLUMN("pid", "", "The process id; empty for threads of no known process."),
               MF_STR_COLUMN("comm", "The name of its main thread, or else of its busiest."),
               MF_INT_COLUMN("threads", "", "How many threads."), ACCOUNT_COLUMNS)};

const mf_table_decl cpus_table = {
    "host_cpus", "The load of each CPU.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_INT_COLUMN("cpu", "", "The CPU."),
               MF_REAL_COLUMN("busy_share", "", "Its busy time over its busy and idle time."),
               MF_US_COLUMN("busy_us", "Time with a thread on it."),
               MF_US_COLUMN("idle_us", "Time with the idle task on it."),
               MF_US_COLUMN("wait_us", "The runnable waits that ended on it."),
               MF_INT_COLUMN("switches", "", "Its context switches."),
               MF_US_COLUMN("hardirq_us", "Time in hard interrupts."),
               MF_US_COLUMN("softirq_us", "Time in soft interrupts, without nested hard ones."))};

const mf_table_decl waits_table = {
    "host_waits", "The threads that waited for a CPU, longest first.", MF_TABLE_RESULT,
    MF_COLUMNS(TID_AND_COMM, MF_US_COLUMN("wait_us", "Time runnable without a CPU."),
               MF_REAL_COLUMN("wait_share", "", "That time over the length of the trace."),
               MF_US_COLUMN("max_wait_us", "The longest single wait for a CPU."),
               MF_US_COLUMN("on_cpu_us", "Time on a CPU."),
               MF_INT_COLUMN("by_tid", "", "The thread that held the CPU longest meanwhile."),
               MF_STR_COLUMN("by_comm", "The name of that thread."),
               MF_US_COLUMN("held_us", "How long it held the CPU meanwhile."))};

const mf_table_decl holders_table = {
    "host_holders", "Who held the CPU while the threads with the longest waits were runnable.",
    MF_TABLE_RESULT,
    MF_COLUMNS(TID_AND_COMM,
               MF_INT_COLUMN("by_tid", "", "The holder: 0 is the idle task, empty is unknown."),
               MF_STR_COLUMN("by_comm", "The name of that thread."),
               MF_US_COLUMN("held_us", "How long it held the CPU meanwhile."),
               MF_INT_COLUMN("cpu", "", "The CPU on which most of that was."))};

const mf_table_decl rates_table = {
    "host_rates", "How often each thread is switched, moved and interrupted; empty is unknown.",
    MF_TABLE_RESULT,
    MF_COLUMNS(TID_AND_COMM, MF_US_COLUMN("on_cpu_us", "Time on a CPU."),
               MF_INT_COLUMN("switches", "", "Times switched out."),
               RATE_COLUMN("switches_per_s", "Switches over the length of the trace."),
               MF_INT_COLUMN("preempted", "", "Times switched out while still runnable."),
               MF_INT_COLUMN("moves", "", "Migrations or, where they are unknown, CPU changes."),
               RATE_COLUMN("moves_per_s", "Moves over the length of the trace."),
               MF_US_COLUMN("irq_us", "Time in interrupts."),
               MF_REAL_COLUMN("irq_share", "", "That time over the time on a CPU."))};

const mf_table_decl coverage_table = {
    "host_coverage", "Which figures the recorded events can give.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_STR_COLUMN("figure", "The figure."), MF_STR_COLUMN("status", "known or unknown."),
               MF_STR_COLUMN("reason", "Why it is unknown."))};

const mf_table_decl traces_table = {
    "host:traces", "What the findings need to know of each scheduler trace.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_NS_COLUMN("length_ns", "From its first time stamp to its last."),
               MF_INT_COLUMN("knowledge", "", "A bit for each kind of figure that is known."),
               MF_INT_COLUMN("is_whole", "", "0 when events are lost or left out."))};

const mf_table_decl thread_times_table = {
    "host_thread_times", "The time of the busiest threads, for a chart.", MF_TABLE_CROSSES,
    MF_COLUMNS(TID_AND_COMM, MF_STR_COLUMN("state", "What it did."),
               MF_US_COLUMN("time_us", "For how long."))};

const mf_table_decl cpu_chart_table = {
    "host_busiest_cpus", "The CPUs by their load, for a chart.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_INT_COLUMN("cpu", "", "The CPU."),
               MF_REAL_COLUMN("busy_share", "", "Its busy time over its busy and idle time."))};

const mf_table_decl irq_chart_table = {
    "host_longest_irqs", "The interrupts by their time, for a chart.", MF_TABLE_CROSSES,
    MF_COLUMNS(IRQ_COLUMNS(""), MF_NS_COLUMN("self_ns", "Their time, without nested handlers."))};

const mf_table_decl profiles_table = {
    "gap-blame:profiles", "The clock of each device profile.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_INT_COLUMN("profile_rank", "", "Its first rank."),
               MF_NS_COLUMN("first_ns", "Its first start, in its own clock."),
               MF_NS_COLUMN("last_ns", "Its last end."),
               MF_NS_COLUMN("base_ns", "Epoch time less its own."),
               MF_NS_COLUMN("raw_offset_ns", "Epoch time less CLOCK_MONOTONIC_RAW."),
               MF_NS_COLUMN("monotonic_offset_ns", "Epoch time less CLOCK_MONOTONIC."))};

const mf_table_decl profile_gaps_table = {
    "gap-blame:gaps", "The part of device_gaps that gap blame needs.", MF_TABLE_CROSSES,
    MF_COLUMNS(RANK_COLUMN, MF_INT_COLUMN("step", "", "The step of the next task."),
               MF_NS_COLUMN("start_ns", "The start."), MF_NS_COLUMN("end_ns", "The end."),
               MF_STR_COLUMN("next_kernel", "The task that ends the gap."),
               MF_NS_COLUMN("issue_ns", "When that task was issued."),
               MF_INT_COLUMN("issue_tid", "", "The thread that issued it."),
               MF_NS_COLUMN("launch_ns", "When it was launched."),
               MF_INT_COLUMN("launch_tid", "", "The thread that launched it."))};

const mf_table_decl profile_samples_table = {
    "gap-blame:samples", "Times at which a profile's threads must be on a CPU.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_INT_COLUMN("tid", "", "The thread, as the profile numbers it."),
               MF_NS_COLUMN("time_ns", "The start of one of its events."))};

const mf_table_decl attempts_table = {"gap-blame:attempts",
                                      "How each profile lines up with each scheduler trace.",
                                      MF_TABLE_CROSSES, MF_COLUMNS(ALIGNMENT_COLUMNS)};

const mf_table_decl alignment_table = {"host_alignment",
                                       "How each profile lines up with its scheduler trace.",
                                       MF_TABLE_RESULT, MF_COLUMNS(ALIGNMENT_COLUMNS)};

const mf_table_decl gaps_table = {
    "host_gaps", "The device gaps that waited for the host, split by what its threads did.",
    MF_TABLE_RESULT,
    MF_COLUMNS(RANK_COLUMN, MF_INT_COLUMN("step", "", "The step of the next task."),
               MF_US_COLUMN("start_us", "The start, in the profile's clock."),
               MF_US_COLUMN("gap_us", "The length of the gap."),
               MF_STR_COLUMN("next_kernel", "The task that ends the gap."),
               MF_INT_COLUMN("issue_tid", "", "The thread that issued it."),
               MF_INT_COLUMN("launch_tid", "", "The thread that launched it."), CAUSE_COLUMNS,
               MF_INT_COLUMN("by_tid", "", "The thread that held the CPU longest meanwhile."),
               MF_STR_COLUMN("by_comm", "The name of that thread."))};

const mf_table_decl blame_table = {
    "host_blame", "The device's idle time while the scheduler was traced, by cause.",
    MF_TABLE_RESULT,
    MF_COLUMNS(RANK_COLUMN,
               MF_STR_COLUMN("cause", "descheduled, interrupted, asleep, host_code, unknown, "
                                      "after_launch or queued."),
               MF_US_COLUMN("time_us", "The device's idle time."),
               MF_REAL_COLUMN("share", "", "That time over the time that both recordings cover."),
               MF_INT_COLUMN("gaps", "", "The gaps that it is in."),
               MF_US_COLUMN("max_us", "The most in one gap."),
               MF_INT_COLUMN("tid", "", "The responsible thread."),
               MF_STR_COLUMN("comm", "Its last name."),
               MF_INT_COLUMN("by_tid", "", "The thread that held the CPU, or that woke it."),
               MF_STR_COLUMN("by_comm", "The name of that thread."), IRQ_COLUMNS("irq_"),
               MF_INT_COLUMN("cpu", "", "The CPU of the longest stretch."),
               MF_INT_COLUMN("profile", "", "The profile's row of sources."))};

const mf_table_decl idle_table = {
    "host_idle", "Each rank's idle time while the scheduler was traced, by cause.", MF_TABLE_RESULT,
    MF_COLUMNS(RANK_COLUMN, MF_US_COLUMN("idle_us", "The device's idle time."), CAUSE_COLUMNS,
               MF_US_COLUMN("queued_us", "The next task was launched before the gap began."))};

int64_t int_of(record from, const char *column)
{
    return mf_ints(from.ctx, from.table, column)[from.row];
}

double real_of(record from, const char *column)
{
    return mf_cell_number(mf_column_find(from.table, column), from.row);
}

const char *text_of(record from, const char *column)
{
    return mf_text(from.ctx, mf_strs(from.ctx, from.table, column)[from.row]);
}

const char *duration_of(record from, const char *column)
{
    return mf_duration_text(from.ctx, int_of(from, column));
}

records *records_by_source(mf_context *ctx, const mf_table_decl *decl)
{
    records *lists = MF_NEW(ctx, records, ctx->source_count);
    const mf_table *table = mf_table_find(ctx, decl->name);
    const int64_t *sources = mf_find_ints(table, "source");
    for (size_t row = 0; sources && row < table->row_count; row++)
        *MF_PUSH(ctx, &lists[sources[row]]) = (record){ctx, table, row};
    return lists;
}
