/* Finds the times when a device runs nothing, and asks the next task's launch why. */
#include "work.h"

#include <moeflow/sdk/draft/search.h>
#include <string.h>

typedef enum gap_cause { HOST_LATE, QUEUED, STREAM_WAIT, UNKNOWN, CAUSE_COUNT } gap_cause;

typedef struct gap_finder {
    const timeline *line;
    mf_table *table;
    mf_str causes[CAUSE_COUNT];
    int64_t *thread_ids; /* by track */
    bool *is_stream_wait;
    MF_VECTOR(uint32_t) syncs; /* by end */
} gap_finder;

typedef struct gap {
    int64_t start_ns;
    const task *previous, *next;
    size_t previous_row, next_row;
} gap;

static bool follows_a_wait(const gap_finder *self, const gap *idle)
{
    const timeline *line = self->line;
    const uint32_t first = line->first_span[line->track_of_span[idle->next->span]];
    for (uint32_t span = idle->next->span; span > first; span--) {
        if (role_of(line, span - 1) != MF_SPAN_STREAM_TASK ||
            line->ends[span - 1] <= idle->start_ns)
            break;
        if (self->is_stream_wait[line->names[span - 1]])
            return true;
    }
    return false;
}

static gap_cause cause_of(const gap_finder *self, const gap *idle)
{
    const timeline *line = self->line;
    const uint32_t launch = idle->next->launch_span;
    const uint32_t latest = launch != NO_SPAN ? launch : idle->next->op_span;
    if (latest != NO_SPAN && line->starts[latest] > idle->start_ns)
        return HOST_LATE;
    if (follows_a_wait(self, idle))
        return STREAM_WAIT;
    if (launch == NO_SPAN)
        return UNKNOWN;
    const bool changes_stream =
        line->track_of_span[idle->previous->span] != line->track_of_span[idle->next->span];
    return changes_stream ? STREAM_WAIT : QUEUED;
}

/* A synchronizing call that was under way when the device ran dry, and returned before the launch:
 * it kept the host from working ahead. */
static mf_str sync_before(const gap_finder *self, const gap *idle, int64_t issue_ns)
{
    const timeline *line = self->line;
    const size_t low =
        mf_count_rows_below(line->ends, self->syncs.items, self->syncs.count, idle->start_ns);
    if (low == self->syncs.count)
        return MF_NULL_STR;
    const uint32_t sync = self->syncs.items[low];
    const bool is_cause =
        line->starts[sync] <= idle->start_ns && line->ends[sync] <= issue_ns &&
        (line->is_ascend || worker_of(line, sync) == worker_of(line, idle->next->span));
    return is_cause ? line->names[sync] : MF_NULL_STR;
}

/* In the order of `mf_device_gaps_table`. */
enum gap_column {
    RANK,
    DEVICE,
    STEP,
    START,
    END,
    PREVIOUS_TASK,
    NEXT_TASK,
    NEXT_KERNEL,
    CAUSE,
    LAUNCH,
    LAUNCH_TID,
    ISSUE,
    ISSUE_TID,
    SYNC
};

static void write_gap(const gap_finder *self, const device *owner, const gap *idle, size_t row)
{
    const timeline *line = self->line;
    const mf_column *out = self->table->columns;
    const task *next = idle->next;
    const gap_cause cause = cause_of(self, idle);
    const uint32_t issuer = issuing_span(line, next);
    out[RANK].ints[row] = owner->rank;
    out[DEVICE].strs[row] = owner->id;
    if (next->step != NO_STEP)
        out[STEP].ints[row] = owner->steps.items[next->step].number;
    out[START].ints[row] = idle->start_ns;
    out[END].ints[row] = next->start_ns;
    out[PREVIOUS_TASK].ints[row] = (int64_t)idle->previous_row;
    out[NEXT_TASK].ints[row] = (int64_t)idle->next_row;
    out[NEXT_KERNEL].strs[row] = next->op;
    out[CAUSE].strs[row] = self->causes[cause];
    if (next->launch_span != NO_SPAN) {
        out[LAUNCH].ints[row] = line->starts[next->launch_span];
        out[LAUNCH_TID].ints[row] = self->thread_ids[line->track_of_span[next->launch_span]];
    }
    if (issuer != NO_SPAN) {
        out[ISSUE].ints[row] = line->starts[issuer];
        out[ISSUE_TID].ints[row] = self->thread_ids[line->track_of_span[issuer]];
    }
    if (cause == HOST_LATE)
        out[SYNC].strs[row] = sync_before(self, idle, line->starts[issuer]);
}

/* Counts the gaps, and writes those that the table has rows for. A gap next to a task that is left
 * out is left out. */
static size_t write_gaps(const gap_finder *self, const work *all)
{
    size_t count = 0, task_row = 0;
    for (const device *owner = all->devices; owner < all->devices + all->device_count; owner++) {
        gap idle = {0};
        for (const task *at = owner->tasks; at < owner->tasks + owner->task_count; at++) {
            idle.next = at;
            idle.next_row = task_row;
            const bool is_gap = idle.previous && at->start_ns > idle.start_ns && at->is_kept &&
                                idle.previous->is_kept;
            if (is_gap && count < self->table->row_count)
                write_gap(self, owner, &idle, count);
            count += is_gap;
            if (!idle.previous || at->end_ns >= idle.start_ns)
                idle = (gap){.start_ns = at->end_ns, .previous = at, .previous_row = task_row};
            task_row += at->is_kept;
        }
    }
    return count;
}

static mf_status list_syncs(gap_finder *self, const mf_catalogue *rules)
{
    const timeline *line = self->line;
    bool *is_sync = NULL;
    MF_TRY(rules_mark_names(line, rules, MF_CALL_SYNC, MF_SPAN_CALL, &is_sync));
    for (uint32_t span = 0; span < line->span_count; span++) {
        if (is_sync[line->names[span]] && role_of(line, span) == MF_SPAN_CALL)
            *MF_PUSH(line->ctx, &self->syncs) = span;
    }
    mf_sort_rows_by_key(line->ctx, self->syncs.items, self->syncs.count, line->ends);
    return MF_OK;
}

mf_status publish_gaps(const timeline *line, const mf_catalogue *rules, const work *all)
{
    mf_context *ctx = line->ctx;
    gap_finder self = {.line = line,
                       .table = mf_table_create(ctx, &mf_device_gaps_table),
                       .causes = {mf_intern(ctx, "host_late"), mf_intern(ctx, "queued"),
                                  mf_intern(ctx, "stream_wait"), mf_intern(ctx, "unknown")},
                       .thread_ids = MF_NEW(ctx, int64_t, line->tracks->row_count)};
    for (size_t track = 0; track < line->tracks->row_count; track++) {
        const char *tid = mf_text(ctx, line->tids[track]);
        if (!mf_parse_int(tid, strlen(tid), &self.thread_ids[track]))
            self.thread_ids[track] = MF_NULL_INT;
    }
    MF_TRY(rules_mark_names(line, rules, MF_CALL_STREAM_WAIT, MF_SPAN_STREAM_TASK,
                            &self.is_stream_wait));
    MF_TRY(list_syncs(&self, rules));
    mf_table_resize(ctx, self.table, write_gaps(&self, all));
    write_gaps(&self, all);
    return MF_OK;
}
