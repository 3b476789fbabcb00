#include "narrowing.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/device.h>
#include <moeflow/sdk/timeline/selection.h>

#define MIN_MARGIN_NS 100000000
#define MARGINS_PER_WINDOW 4
#define MAX_NARROWED_READINGS 2
#define STARTS_PER_SAMPLE 256
#define FIRST_COMPACTION_COUNT 65536

/* A span that is left out, unless none comes nearer to the window. */
typedef struct neighbour {
    mf_span span;
    mf_buffer args;
    bool is_set;
} neighbour;

/* With these, a lane that is idle when the window begins or ends is known to be so. */
typedef struct track_neighbours {
    neighbour before, after;
} track_neighbours;

typedef struct start_sample {
    int64_t time_ns, id;
} start_sample;

/* The flows of one family that start before what is kept. Their ids rise with time. */
typedef struct missed_starts {
    size_t count;
    int64_t highest_id;
    MF_VECTOR(start_sample) samples;
} missed_starts;

struct narrowing {
    mf_timeline *timeline;
    mf_interval window; /* from the first start */
    int64_t margin_ns;
    int reading_count;
    bool is_allowed, has_pairs;
    int64_t first_start_ns;
    mf_interval needed; /* as an earlier reading found; reversed while none has */
    mf_interval kept;

    mf_interval whole; /* nothing that reaches into it was left out */
    MF_VECTOR(mf_interval) steps;
    MF_VECTOR(track_neighbours) tracks;
    MF_VECTOR(missed_starts) families;
    size_t compaction_count;
};

static void begin_reading(narrowing *self)
{
    self->reading_count++;
    self->whole = (mf_interval){INT64_MIN, INT64_MAX};
    self->steps.count = self->tracks.count = self->families.count = 0;
    self->timeline->left_out = NO_SPANS_LEFT_OUT;
    self->compaction_count = FIRST_COMPACTION_COUNT;
}

narrowing *mf_narrowing_create(mf_timeline *timeline)
{
    const mf_selection asked = mf_selection_get(timeline->ctx);
    if (asked.window.count == 0 || asked.steps.count > 0 || asked.mode)
        return NULL;
    const mf_interval window = asked.window.items[0];
    const int64_t share_ns = mf_length_ns(window.start_ns, window.end_ns) / MARGINS_PER_WINDOW;
    narrowing *self = MF_NEW(timeline->ctx, narrowing, 1);
    *self =
        (narrowing){.timeline = timeline,
                    .window = window,
                    .margin_ns = MF_MAX(window.end_ns == INT64_MAX ? 0 : share_ns, MIN_MARGIN_NS),
                    .first_start_ns = INT64_MAX,
                    .needed = {INT64_MAX, -INT64_MAX}};
    begin_reading(self);
    return self;
}

void mf_narrowing_allow(narrowing *self)
{
    self->is_allowed = self->reading_count <= MAX_NARROWED_READINGS && !self->has_pairs;
}

static mf_interval placed_window(const narrowing *self)
{
    return (mf_interval){mf_add_ns(self->first_start_ns, self->window.start_ns),
                         mf_add_ns(self->first_start_ns, self->window.end_ns)};
}

static mf_interval hull(mf_interval a, mf_interval b)
{
    return (mf_interval){MF_MIN(a.start_ns, b.start_ns), MF_MAX(a.end_ns, b.end_ns)};
}

static mf_interval widened(mf_interval range, int64_t margin_ns)
{
    return (mf_interval){mf_add_ns(range.start_ns, -margin_ns), mf_add_ns(range.end_ns, margin_ns)};
}

static void place_window(narrowing *self)
{
    self->kept = widened(hull(placed_window(self), self->needed), self->margin_ns);
}

static bool narrows(const narrowing *self, const event_record *record)
{
    return self->is_allowed && record->offset_bytes >= WHOLE_TRACE_BYTES &&
           self->first_start_ns != INT64_MAX;
}

static size_t args_size_bytes(const char *args)
{
    const unsigned char *at = (const unsigned char *)args;
    while (*at++ != END_OF_ARGS_TAG) {
        while (*at++ >= 0x80)
            continue;
    }
    return (size_t)((const char *)at - args);
}

uint32_t mf_copy_args(mf_timeline *timeline, const char *args)
{
    if (!args)
        return NO_ARGS;
    const uint32_t name = mf_next_args(&timeline->arg_records);
    mf_put_bytes(&timeline->arg_records, args, args_size_bytes(args));
    return name;
}

static void count_left_out(narrowing *self, const mf_span *span)
{
    mf_context *ctx = self->timeline->ctx;
    left_out_spans *left_out = &self->timeline->left_out;
    left_out->count++;
    left_out->sum_ns = mf_add_ns(left_out->sum_ns, mf_length_ns(span->start_ns, span->end_ns));
    left_out->first_start_ns = MF_MIN(left_out->first_start_ns, span->start_ns);
    left_out->last_end_ns = MF_MAX(left_out->last_end_ns, span->end_ns);
    mf_intervals_add(ctx, &left_out->covered, span->start_ns, span->end_ns);
    if (left_out->covered.count < self->compaction_count)
        return;
    mf_intervals_normalize(ctx, &left_out->covered);
    self->compaction_count = MF_MAX(2 * left_out->covered.count, FIRST_COMPACTION_COUNT);
}

static void offer_neighbour(narrowing *self, const mf_span *span, const char *args, bool is_before)
{
    mf_context *ctx = self->timeline->ctx;
    while (self->tracks.count <= span->track) {
        track_neighbours *added = MF_PUSH(ctx, &self->tracks);
        added->before.args = added->after.args = mf_buffer_create(ctx);
    }
    track_neighbours *track = &self->tracks.items[span->track];
    neighbour *held = is_before ? &track->before : &track->after;
    if (held->is_set &&
        (is_before ? span->end_ns <= held->span.end_ns : span->start_ns >= held->span.start_ns)) {
        count_left_out(self, span);
        return;
    }
    if (held->is_set)
        count_left_out(self, &held->span);
    held->is_set = true;
    held->span = *span;
    held->args.size_bytes = 0;
    if (args)
        mf_put_bytes(&held->args, args, args_size_bytes(args));
}

bool mf_narrowing_keeps_span(narrowing *self, const event_record *record, uint32_t track,
                             const char *args)
{
    /* Whether a begin counts as the first start shows only when all are paired. */
    if (record->kind != RECORD_COMPLETE) {
        self->has_pairs = true;
        self->is_allowed = false;
        return true;
    }
    if (record->time_ns < self->first_start_ns) {
        self->first_start_ns = record->time_ns;
        place_window(self);
    }
    /* A shorter step lies within the margin. */
    if (mf_length_ns(record->time_ns, record->value) > self->margin_ns / 4 &&
        mf_parse_step_mark(mf_text(self->timeline->ctx, record->name), &(int64_t){0}))
        *MF_PUSH(self->timeline->ctx, &self->steps) = (mf_interval){record->time_ns, record->value};
    const bool is_before = record->value < self->kept.start_ns;
    if (!narrows(self, record) || (!is_before && record->time_ns < self->kept.end_ns))
        return true;
    if (is_before)
        self->whole.start_ns = MF_MAX(self->whole.start_ns, record->value);
    else
        self->whole.end_ns = MF_MIN(self->whole.end_ns, record->time_ns);
    const mf_span span = {.track = track,
                          .start_ns = record->time_ns,
                          .end_ns = record->value,
                          .name = record->name,
                          .cat = record->cat};
    offer_neighbour(self, &span, args, is_before);
    return false;
}

bool mf_narrowing_keeps_flow(narrowing *self, const event_record *record, uint32_t family)
{
    const bool is_before = record->time_ns < self->kept.start_ns;
    if (!narrows(self, record) || (!is_before && record->time_ns < self->kept.end_ns))
        return true;
    if (!is_before || record->kind != RECORD_FLOW_START)
        return false;
    mf_context *ctx = self->timeline->ctx;
    while (self->families.count <= family)
        MF_PUSH(ctx, &self->families)->highest_id = INT64_MIN;
    missed_starts *missed = &self->families.items[family];
    missed->highest_id = MF_MAX(missed->highest_id, record->value);
    if (missed->count++ % STARTS_PER_SAMPLE == 0)
        *MF_PUSH(ctx, &missed->samples) = (start_sample){record->time_ns, record->value};
    return false;
}

/* A time before which the flow with that id did not start; INT64_MAX if no start of it was missed.
 */
static int64_t time_of_missed(const missed_starts *missed, int64_t id)
{
    int64_t time_ns = INT64_MAX;
    for (size_t i = 0; i < missed->samples.count && id <= missed->highest_id; i++) {
        if (missed->samples.items[i].id <= id)
            time_ns = time_ns == INT64_MAX ? missed->samples.items[i].time_ns
                                           : MF_MAX(time_ns, missed->samples.items[i].time_ns);
    }
    return time_ns;
}

/* A kernel in the window may have been launched long before it. */
static int64_t earliest_missed_start_ns(const narrowing *self)
{
    mf_context *ctx = self->timeline->ctx;
    const flow_points *flows = &self->timeline->flows;
    const mf_interval window = placed_window(self);
    mf_groups seen = mf_groups_create(ctx, 2);
    for (size_t i = 0; i < flows->points.count; i++) {
        if (flows->points.items[i].role == FLOW_START)
            mf_groups_add(&seen, MF_KEY(flows->points.items[i].family, flows->ids.items[i]));
    }
    int64_t earliest_ns = INT64_MAX;
    for (size_t i = 0; i < flows->points.count; i++) {
        const flow_point *point = &flows->points.items[i];
        const int64_t id = flows->ids.items[i];
        if (point->family < self->families.count && point->time_ns >= window.start_ns &&
            point->time_ns < window.end_ns &&
            mf_groups_find(&seen, MF_KEY(point->family, id)) == MF_NO_GROUP)
            earliest_ns =
                MF_MIN(earliest_ns, time_of_missed(&self->families.items[point->family], id));
    }
    mf_groups_release(&seen);
    return earliest_ns;
}

/* Whole steps, since layers and a step's own figures count from its start. Their device work may
 * lag behind their marks as far as that of the window does. */
static mf_interval needed_range(const narrowing *self, int64_t missed_ns)
{
    const mf_interval window = placed_window(self);
    const mf_interval launched = {MF_MIN(window.start_ns, missed_ns), window.end_ns};
    mf_interval needed = launched;
    for (const mf_interval *step = self->steps.items; step < self->steps.items + self->steps.count;
         step++) {
        if (step->end_ns > launched.start_ns && step->start_ns < launched.end_ns)
            needed = hull(needed, *step);
    }
    needed.end_ns = mf_add_ns(needed.end_ns, mf_length_ns(launched.start_ns, window.start_ns));
    return needed;
}

static void add_neighbour(mf_timeline *timeline, neighbour *held)
{
    if (held->is_set)
        timeline_push_span(timeline, &held->span, timeline->complete_phase,
                           mf_copy_args(timeline, held->args.size_bytes ? held->args.data : NULL));
    mf_buffer_close(&held->args);
}

static void empty_timeline(mf_timeline *timeline)
{
    flow_points *flows = &timeline->flows;
    mf_table_resize(timeline->ctx, timeline->spans, 0);
    timeline->span_args.count = timeline->open_span_count = timeline->arg_records.size_bytes = 0;
    flows->points.count = flows->ids.count = flows->tracks.count = 0;
    mf_intervals_release(timeline->ctx, &timeline->left_out.covered);
}

bool mf_narrowing_must_repeat(narrowing *self)
{
    if (self->tracks.count == 0 && self->families.count == 0)
        return false;
    const int64_t missed_ns = earliest_missed_start_ns(self);
    const mf_interval needed = needed_range(self, missed_ns);
    const mf_interval ample = widened(needed, self->margin_ns / 2);
    if (!self->has_pairs && missed_ns == INT64_MAX && self->whole.start_ns < ample.start_ns &&
        self->whole.end_ns >= ample.end_ns) {
        for (size_t i = 0; i < self->tracks.count; i++) {
            add_neighbour(self->timeline, &self->tracks.items[i].before);
            add_neighbour(self->timeline, &self->tracks.items[i].after);
        }
        return false;
    }
    self->needed = hull(self->needed, needed);
    self->is_allowed = false;
    place_window(self);
    empty_timeline(self->timeline);
    begin_reading(self);
    return true;
}
