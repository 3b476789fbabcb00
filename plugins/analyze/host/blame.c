/* Splits each device gap by what the responsible host thread did meanwhile. */
#include "align.h"
#include "parts.h"

#define EXCERPT_ID "host_gap"

/* The activities of a thread, then the causes that lie elsewhere. */
enum { AFTER_LAUNCH = UNKNOWN + 1, QUEUED, CAUSE_COUNT };
static const char *const cause_names[CAUSE_COUNT] = {
    "descheduled", "interrupted", "asleep", "host_code", "unknown", "after_launch", "queued"};

typedef struct actor {
    uint32_t thread; /* NONE when the trace lacks it */
    int64_t tid;     /* then as the profile numbers it */
} actor;

static const actor nobody = {NONE, MF_NULL_INT};

/* In the trace's clock. */
typedef struct gap {
    size_t row;
    int64_t rank;
    mf_interval time;
    int64_t issue_ns, launch_ns;
    actor issuer, launcher;
} gap;

enum share_key {
    SHARE_RANK,
    SHARE_CAUSE,
    SHARE_THREAD,
    SHARE_TID,
    SHARE_BY,
    SHARE_IRQ,
    SHARE_KEY_WIDTH
};

typedef struct share {
    int64_t time_ns, gap_count, max_ns;
    size_t last_gap; /* its row plus 1 */
    int64_t in_last_gap_ns, longest_stretch_ns;
    uint32_t cpu;
} share;

typedef struct splitter {
    mf_context *ctx;
    const alignment *lined_up;
    const profile *subject;
    const mf_table *gaps;
    mf_groups keys;
    MF_VECTOR(share) shares;

    gap current;
    int64_t parts_ns[CAUSE_COUNT];
    int64_t longest_hold_ns;
    uint32_t longest_holder;
} splitter;

typedef struct worst_gap {
    gap found;
    int64_t displaced_ns;
} worst_gap;

static void charge(splitter *self, int cause, actor who, const stretch *part)
{
    const mf_interval window = self->subject->window;
    const int64_t length_ns =
        mf_length_ns(MF_MAX(part->start_ns, window.start_ns), MF_MIN(part->end_ns, window.end_ns));
    if (length_ns <= 0)
        return;
    const uint32_t group = mf_groups_add(
        &self->keys, MF_KEY(self->current.rank, cause, who.thread, who.tid, part->by, part->irq));
    if (group >= self->shares.count)
        (void)MF_PUSH(self->ctx, &self->shares);
    share *sum = &self->shares.items[group];
    if (sum->last_gap != self->current.row + 1) {
        sum->last_gap = self->current.row + 1;
        sum->in_last_gap_ns = 0;
        sum->gap_count++;
    }
    sum->time_ns = mf_add_ns(sum->time_ns, length_ns);
    sum->in_last_gap_ns += length_ns;
    sum->max_ns = MF_MAX(sum->max_ns, sum->in_last_gap_ns);
    if (length_ns > sum->longest_stretch_ns) {
        sum->longest_stretch_ns = length_ns;
        sum->cpu = part->cpu;
    }
    self->parts_ns[cause] += length_ns;
    if (cause == DESCHEDULED && sum->in_last_gap_ns > self->longest_hold_ns) {
        self->longest_hold_ns = sum->in_last_gap_ns;
        self->longest_holder = part->by;
    }
}

static void charge_plainly(splitter *self, int cause, actor who, int64_t start_ns, int64_t end_ns)
{
    charge(self, cause, who, &(stretch){start_ns, end_ns, UNKNOWN, NONE, NONE, NONE});
}

static void charge_thread(splitter *self, actor who, int64_t start_ns, int64_t end_ns)
{
    const history *past =
        who.thread == NONE ? &(history){0} : &self->lined_up->histories[who.thread];
    for (size_t at = history_find(past, start_ns);
         at < past->count && past->items[at].start_ns < end_ns; at++) {
        stretch part = past->items[at];
        part.start_ns = MF_MAX(part.start_ns, start_ns);
        part.end_ns = MF_MIN(part.end_ns, end_ns);
        charge_plainly(self, UNKNOWN, who, start_ns, part.start_ns);
        /* A handler that wakes a thread acts for its device, not for whom it interrupted. */
        if (part.irq != NONE)
            part.by = NONE;
        charge(self, (int)part.what, who, &part);
        start_ns = part.end_ns;
    }
    charge_plainly(self, UNKNOWN, who, start_ns, end_ns);
}

static int64_t clamp(int64_t time_ns, int64_t low_ns, int64_t high_ns)
{
    return MF_MIN(MF_MAX(time_ns, low_ns), high_ns);
}

/* False when the gap did not wait for the host, or it is not known to have. */
static bool split_gap(splitter *self)
{
    const gap *idle = &self->current;
    const int64_t start_ns = idle->time.start_ns;
    const int64_t end_ns = idle->time.end_ns;
    const bool has_launch = idle->launch_ns != MF_NULL_INT;
    if (has_launch && idle->launch_ns <= start_ns) {
        charge_plainly(self, QUEUED, nobody, start_ns, end_ns);
        return false;
    }
    const int64_t launch_ns = has_launch ? MF_MIN(idle->launch_ns, end_ns) : end_ns;
    const int64_t issue_ns = clamp(idle->issue_ns, start_ns, launch_ns);
    charge_thread(self, idle->issuer, start_ns, issue_ns);
    charge_thread(self, has_launch ? idle->launcher : nobody, issue_ns, launch_ns);
    charge_plainly(self, AFTER_LAUNCH, nobody, launch_ns, end_ns);
    return has_launch || issue_ns > start_ns;
}

static int64_t time_at(const splitter *self, const char *column, size_t row)
{
    const int64_t time_ns = int_of((record){self->ctx, self->gaps, row}, column);
    return time_ns == MF_NULL_INT ? MF_NULL_INT : mf_length_ns(self->subject->shift_ns, time_ns);
}

static actor actor_of(const splitter *self, int64_t tid)
{
    const uint32_t thread = thread_of(self->subject, tid);
    return (actor){thread, thread == NONE ? tid : self->lined_up->events->thread_ids[thread]};
}

static void publish_gap(const splitter *self)
{
    mf_context *ctx = self->ctx;
    const trace *events = self->lined_up->events;
    const gap *idle = &self->current;
    const record from = {ctx, self->gaps, idle->row};
    const int64_t *parts_ns = self->parts_ns;
    const int64_t length_ns = mf_length_ns(idle->time.start_ns, idle->time.end_ns);
    const int64_t known_ns = parts_ns[DESCHEDULED] + parts_ns[INTERRUPTED] + parts_ns[ASLEEP] +
                             parts_ns[RUNNING] + parts_ns[AFTER_LAUNCH];
    MF_APPEND(ctx, mf_table_create(ctx, &gaps_table), mf_cell_int(idle->rank),
              mf_cell_int(int_of(from, "step")), mf_cell_int(int_of(from, "start_ns")),
              mf_cell_int(length_ns), mf_cell_text(text_of(from, "next_kernel")),
              mf_cell_int(idle->issuer.tid), mf_cell_int(idle->launcher.tid),
              mf_cell_int(parts_ns[DESCHEDULED]), mf_cell_int(parts_ns[INTERRUPTED]),
              mf_cell_int(parts_ns[ASLEEP]), mf_cell_int(parts_ns[RUNNING]),
              mf_cell_int(length_ns - known_ns), mf_cell_int(parts_ns[AFTER_LAUNCH]),
              tid_cell(events, self->longest_holder), comm_cell(events, self->longest_holder));
}

static void publish_shares(const splitter *self)
{
    mf_context *ctx = self->ctx;
    const trace *events = self->lined_up->events;
    const mf_interval window = self->subject->window;
    for (size_t group = 0; group < self->shares.count; group++) {
        const int64_t *key = mf_groups_key(&self->keys, group);
        const share *sum = &self->shares.items[group];
        const uint32_t thread = (uint32_t)key[SHARE_THREAD];
        const uint32_t by = (uint32_t)key[SHARE_BY];
        MF_APPEND(
            ctx, mf_table_create(ctx, &blame_table), mf_cell_int(key[SHARE_RANK]),
            mf_cell_text(cause_names[key[SHARE_CAUSE]]), mf_cell_int(sum->time_ns),
            mf_cell_real(mf_ratio(sum->time_ns, window.end_ns - window.start_ns)),
            mf_cell_int(sum->gap_count), mf_cell_int(sum->max_ns), mf_cell_int(key[SHARE_TID]),
            comm_cell(events, thread), tid_cell(events, by), comm_cell(events, by),
            IRQ_CELLS(events, &self->lined_up->books, (uint32_t)key[SHARE_IRQ]),
            cpu_cell(events, sum->cpu), mf_cell_int(int_of(self->subject->described, "source")));
    }
}

static void blame_profile(const alignment *lined_up, const profile *subject, worst_gap *worst)
{
    mf_context *ctx = lined_up->events->ctx;
    splitter self = {ctx, lined_up, subject, mf_table_get(ctx, profile_gaps_table.name),
                     .keys = mf_groups_create(ctx, SHARE_KEY_WIDTH)};
    for (size_t row = subject->first_gap; row < subject->end_gap; row++) {
        const record from = {ctx, self.gaps, row};
        const mf_interval time = {time_at(&self, "start_ns", row), time_at(&self, "end_ns", row)};
        if (time.end_ns <= subject->window.start_ns || time.start_ns >= subject->window.end_ns)
            continue;
        self.current = (gap){row,
                             int_of(from, "rank"),
                             time,
                             time_at(&self, "issue_ns", row),
                             time_at(&self, "launch_ns", row),
                             actor_of(&self, int_of(from, "issue_tid")),
                             actor_of(&self, int_of(from, "launch_tid"))};
        for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
            self.parts_ns[cause] = 0;
        self.longest_hold_ns = 0;
        self.longest_holder = NONE;
        if (split_gap(&self))
            publish_gap(&self);
        const int64_t displaced_ns = self.parts_ns[DESCHEDULED] + self.parts_ns[INTERRUPTED];
        if (displaced_ns > worst->displaced_ns)
            *worst = (worst_gap){self.current, displaced_ns};
    }
    publish_shares(&self);
}

static void draw_thread(const alignment *lined_up, mf_lane lane, uint32_t thread)
{
    const trace *events = lined_up->events;
    mf_context *ctx = events->ctx;
    const history *past = &lined_up->histories[thread];
    MF_VECTOR(mf_lane_span) spans = {0};
    for (size_t at = history_find(past, lane.window.start_ns);
         at < past->count && past->items[at].start_ns < lane.window.end_ns; at++) {
        const stretch *seen = &past->items[at];
        const char *what = seen->what == RUNNING ? "running" : cause_names[seen->what];
        mf_str by = seen->by == NONE ? MF_NULL_STR : events->comms[seen->by];
        if (seen->irq != NONE)
            by = (mf_str)mf_groups_key(&lined_up->books.irqs, seen->irq)[IRQ_NAME];
        *MF_PUSH(ctx, &spans) = (mf_lane_span){
            seen->start_ns, seen->end_ns,
            mf_intern(ctx, by ? mf_format(ctx, "%s: %s", what, mf_text(ctx, by)) : what),
            mf_intern(ctx, what)};
    }
    lane.name = mf_format(ctx, "%s (%lld)", mf_text(ctx, events->comms[thread]),
                          (long long)events->thread_ids[thread]);
    mf_report_lane(ctx, &lane, spans.items, spans.count);
}

static void draw_gap(const alignment *lined_up, const gap *idle)
{
    mf_context *ctx = lined_up->events->ctx;
    mf_report_excerpt(ctx, &(mf_excerpt){MF_ORDER_EVIDENCE + 72, EXCERPT_ID,
                                         "The Gap That The Scheduler Hurt Most",
                                         "Time 0 is when the device ran out of work."});
    const int64_t margin_ns = mf_length_ns(idle->time.start_ns, idle->time.end_ns) / 4;
    const mf_lane lane = {.excerpt = EXCERPT_ID,
                          .group = mf_tr(ctx, "Rank %lld", (long long)idle->rank),
                          .name = mf_tr(ctx, "Device"),
                          .window = {mf_add_ns(idle->time.start_ns, -margin_ns),
                                     mf_add_ns(idle->time.end_ns, margin_ns)},
                          .origin_ns = idle->time.start_ns};
    const record from = {ctx, mf_table_get(ctx, profile_gaps_table.name), idle->row};
    const mf_str name = mf_intern(ctx, mf_tr(ctx, "idle before %s", text_of(from, "next_kernel")));
    mf_report_lane(
        ctx, &lane,
        &(mf_lane_span){idle->time.start_ns, idle->time.end_ns, name, mf_intern(ctx, "gap")}, 1);
    if (idle->issuer.thread != NONE)
        draw_thread(lined_up, lane, idle->issuer.thread);
    if (idle->launcher.thread != NONE && idle->launcher.thread != idle->issuer.thread)
        draw_thread(lined_up, lane, idle->launcher.thread);
}

mf_status blame_gaps(mf_context *ctx)
{
    const trace events = trace_open(ctx);
    if (!(events.knowledge & KNOWS_SWITCHES))
        return mf_skip(ctx, "the scheduler trace has no sched_switch event");
    const alignment lined_up = align(&events);
    worst_gap worst = {0};
    for (size_t i = 0; i < lined_up.profile_count; i++) {
        if (!lined_up.profiles[i].is_aligned)
            continue;
        blame_profile(&lined_up, &lined_up.profiles[i], &worst);
        mf_table_create(ctx, &gaps_table);
        mf_table_sort(ctx, mf_table_create(ctx, &blame_table), "rank,-time_us");
    }
    if (worst.displaced_ns > 0)
        draw_gap(&lined_up, &worst.found);
    return MF_OK;
}
