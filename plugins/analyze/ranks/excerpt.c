/* The culprit's timeline above a typical peer's, over the exchanges before its worst arrival. */
#include "meetings.h"

#include <moeflow/sdk/device.h>

#define EXCERPT "ranks_culprit"
#define STRETCH_COUNT 4
#define MAX_LANES 6

const mf_table_decl windows_table = {
    .name = "ranks:windows",
    .help = "The stretches of the timelines that the report shows.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("owner", "", "The source."),
        MF_INT_COLUMN("rank", "", "The rank, as in its device_tasks."),
        MF_STR_COLUMN("device", "The device, likewise."), MF_NS_COLUMN("start_ns", "The start."),
        MF_NS_COLUMN("end_ns", "The end."), MF_STR_COLUMN("title", "The heading of its lanes.")),
};

const mf_table_decl critical_table = {
    .name = "ranks:critical",
    .help = "When the critical path runs through the rank of a window.",
    .flags = MF_TABLE_CROSSES,
    .columns =
        MF_COLUMNS(MF_INT_COLUMN("window", "", "Its row in ranks:windows."),
                   MF_NS_COLUMN("start_ns", "The start."), MF_NS_COLUMN("end_ns", "The end.")),
};

/* The attendee other than the culprit whose exchange is of median length. */
static const attendee *typical_peer(const job *self, const meetings *meeting,
                                    const attendee *culprit)
{
    mf_context *ctx = self->ctx;
    int64_t *durations_ns = MF_NEW(ctx, int64_t, meeting->attendee_count);
    uint32_t *order = MF_NEW(ctx, uint32_t, meeting->attendee_count);
    size_t count = 0;
    for (uint32_t i = 0; i < meeting->attendee_count; i++) {
        const attendee *next = &meeting->attendees[i];
        durations_ns[i] = attendee_value(next, CALL_DURATION);
        if (next != culprit && next->exchange > 0 &&
            self->ranks.items[next->series->of.worker].flags & MF_CAPTURE_HAS_KERNELS)
            order[count++] = i;
    }
    mf_sort_rows_by_key(ctx, order, count, durations_ns);
    const attendee *peer = count > 0 ? &meeting->attendees[order[count / 2]] : NULL;
    mf_free(ctx, durations_ns);
    mf_free(ctx, order);
    return peer;
}

/* `shown` holds the culprit and its peer. In each stretch, the path runs through the one of the two
 * that arrived later. */
static void request_window(const job *self, const attendee *shown, size_t place)
{
    mf_context *ctx = self->ctx;
    attendee own = shown[place], other = shown[1 - place];
    const mf_capture *capture = &self->model.captures.items[own.series->of.capture];
    const long long number = self->ranks.items[capture->worker].worker.rank;
    mf_table *critical = mf_table_create(ctx, &critical_table);
    for (size_t i = 0; i < STRETCH_COUNT && own.exchange > 0 && other.exchange > 0;
         i++, own.exchange--, other.exchange--) {
        const int order =
            MF_COMPARE(attendee_value(&own, CALL_DURATION), attendee_value(&other, CALL_DURATION));
        const int64_t end_ns = attendee_value(&own, CALL_END);
        if (order < 0 || (order == 0 && place == 0))
            MF_APPEND(ctx, critical, mf_cell_count(place),
                      mf_cell_int(mf_length_ns(attendee_stretch_ns(&own), end_ns)),
                      mf_cell_int(end_ns));
    }
    MF_APPEND(ctx, mf_table_create(ctx, &windows_table), mf_cell_count(capture->source),
              mf_cell_int(capture->source_rank), mf_cell_str(capture->source_device),
              mf_cell_int(attendee_value(&own, CALL_END)),
              mf_cell_int(attendee_value(&shown[place], CALL_END)),
              mf_cell_text(place == 0 ? mf_tr(ctx, "Rank %lld (culprit)", number)
                                      : mf_tr(ctx, "Rank %lld (typical peer)", number)));
    ctx->host->revisit(ctx, capture->source);
}

void request_excerpt(job *self, mf_finding *finding, uint32_t index)
{
    mf_context *ctx = self->ctx;
    const rank *member = &self->ranks.items[index];
    if (self->has_excerpt || !(member->flags & MF_CAPTURE_HAS_KERNELS) ||
        !mf_option_bool(ctx, "timeline"))
        return;
    attendee shown[2] = {0};
    int64_t longest_ns = 0;
    for (meetings it = meetings_of(self, NULL); meetings_next(&it);) {
        const attendee *last = meeting_last(&it);
        const mf_series *of = &last->series->of;
        const bool is_own = of->worker == index && last->exchange > 0 &&
                            of->flags & (MF_EXCHANGE_MAIN | MF_EXCHANGE_INFERRED) &&
                            of->team != MF_NO_GROUP;
        const attendee *peer = is_own ? typical_peer(self, &it, last) : NULL;
        const int64_t wait_ns = peer ? mf_length_ns(attendee_value(last, CALL_DURATION),
                                                    attendee_value(peer, CALL_DURATION))
                                     : 0;
        if (wait_ns > longest_ns) {
            longest_ns = wait_ns;
            shown[0] = *last;
            shown[1] = *peer;
        }
    }
    if (longest_ns == 0)
        return;
    self->has_excerpt = true;
    request_window(self, shown, 0);
    request_window(self, shown, 1);
    mf_finding_evidence(finding, EXCERPT,
                        mf_tr(ctx, "At its latest arrival, a typical peer waited %s for it.",
                              mf_duration_text(ctx, longest_ns)));
    mf_report_excerpt(
        ctx,
        &(mf_excerpt){.order = MF_ORDER_EVIDENCE,
                      .id = EXCERPT,
                      .title = "The Culprit And A Typical Peer",
                      .text = "Time 0 is the end of an exchange that both took part in. The "
                              "peer then waits inside its exchanges until the culprit arrives. The "
                              "critical path runs through the one of the two that arrives later."});
}

typedef struct stream_lane {
    mf_str name;
    MF_VECTOR(mf_lane_span) spans;
} stream_lane;

static void draw_window(mf_context *ctx, const mf_table *tasks, mf_lane lane, int64_t number,
                        mf_str device)
{
    const int64_t *starts = mf_ints(ctx, tasks, "start_ns");
    const int64_t *ends = mf_ints(ctx, tasks, "end_ns");
    const mf_str *devices = mf_strs(ctx, tasks, "device");
    const mf_str *streams = mf_strs(ctx, tasks, "stream");
    const mf_str *ops = mf_strs(ctx, tasks, "op");
    const mf_str *stages = mf_strs(ctx, tasks, "stage");
    const int64_t *ranks = mf_ints(ctx, tasks, "rank");
    mf_groups keys = mf_groups_create(ctx, 1);
    stream_lane lanes[MAX_LANES] = {0};
    for (size_t row = 0; row < tasks->row_count; row++) {
        if (ends[row] <= lane.window.start_ns || starts[row] >= lane.window.end_ns ||
            ranks[row] != number || devices[row] != device)
            continue;
        const uint32_t place = mf_groups_add(&keys, MF_KEY(streams[row]));
        stream_lane *own = &lanes[MF_MIN(place, MAX_LANES - 1)];
        own->name = place < MAX_LANES ? streams[row] : MF_NULL_STR;
        *MF_PUSH(ctx, &own->spans) = (mf_lane_span){starts[row], ends[row], ops[row], stages[row]};
    }
    for (size_t i = 0; i < MF_MIN(keys.count, MAX_LANES); i++) {
        const char *name = mf_text(ctx, lanes[i].name);
        const bool is_shared = i + 1 == MAX_LANES && keys.count > MAX_LANES;
        lane.name = is_shared                      ? mf_tr(ctx, "Other streams")
                    : *name >= '0' && *name <= '9' ? mf_tr(ctx, "Stream %s", name)
                                                   : name;
        mf_report_lane(ctx, &lane, lanes[i].spans.items, lanes[i].spans.count);
    }
}

mf_status draw_excerpt(mf_context *ctx)
{
    const mf_table *windows = mf_table_get(ctx, windows_table.name);
    for (size_t row = 0; row < windows->row_count; row++) {
        const mf_interval window = {mf_ints(ctx, windows, "start_ns")[row],
                                    mf_ints(ctx, windows, "end_ns")[row]};
        const mf_table *stretches = mf_table_get(ctx, critical_table.name);
        mf_intervals critical = {0};
        for (size_t i = 0; i < stretches->row_count; i++) {
            if (mf_ints(ctx, stretches, "window")[i] == (int64_t)row)
                mf_intervals_add(ctx, &critical, mf_ints(ctx, stretches, "start_ns")[i],
                                 mf_ints(ctx, stretches, "end_ns")[i]);
        }
        mf_intervals_normalize(ctx, &critical);
        const mf_lane lane = {.excerpt = EXCERPT,
                              .critical = &critical,
                              .group = mf_text(ctx, mf_strs(ctx, windows, "title")[row]),
                              .group_order = (int)row,
                              .window = window,
                              .origin_ns = window.start_ns};
        if (mf_ints(ctx, windows, "owner")[row] == (int64_t)ctx->source->index)
            draw_window(ctx, mf_table_get(ctx, mf_device_tasks_table.name), lane,
                        mf_ints(ctx, windows, "rank")[row], mf_strs(ctx, windows, "device")[row]);
    }
    return MF_OK;
}
