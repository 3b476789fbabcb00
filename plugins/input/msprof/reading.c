#include "reading.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* No machine has been up for 31 years, and no profile is older than 2001. */
#define FIRST_EPOCH_NS INT64_C(1000000000000000000)
/* The low bits of a process id in a current timeline. */
#define PID_DEVICE_MASK 31

enum { LANE_STREAM, LANE_GROUP, LANE_PLANE, LANE_HOST, LANE_KEY_WIDTH };

mf_status begin_timeline(reading *self)
{
    self->lanes = mf_groups_create(self->ctx, LANE_KEY_WIDTH);
    return mf_timeline_create(self->ctx, &self->timeline);
}

static const char *id_text(mf_context *ctx, int64_t id)
{
    return id == MF_NULL_INT ? "N/A" : mf_format(ctx, "%" PRId64, id);
}

static bool find_lane(reading *self, const int64_t *key, uint32_t *track)
{
    const uint32_t lane = mf_groups_add(&self->lanes, key);
    if (lane < self->track_of_lane.count)
        *track = self->track_of_lane.items[lane];
    return lane < self->track_of_lane.count;
}

/* The process id ends in the device, or in the host's process id. */
static uint32_t make_lane(reading *self, const char *process, int64_t owner, const char *tid,
                          const char *name)
{
    mf_context *ctx = self->ctx;
    const mf_str pid = mf_intern(
        ctx, owner == MF_NULL_INT ? process : mf_format(ctx, "%s %" PRId64, process, owner));
    const uint32_t track = mf_timeline_track(self->timeline, pid, mf_intern(ctx, tid));
    mf_timeline_name_process(self->timeline, pid, mf_intern(ctx, process));
    mf_timeline_name_thread(self->timeline, track, mf_intern(ctx, name));
    *MF_PUSH(ctx, &self->track_of_lane) = track;
    return track;
}

uint32_t stream_track(reading *self, int64_t device, int64_t stream)
{
    uint32_t track = 0;
    if (find_lane(self, MF_KEY(LANE_STREAM, device, stream, 0), &track))
        return track;
    const char *id = id_text(self->ctx, stream);
    return make_lane(self, HARDWARE_PROCESS, device, id, mf_format(self->ctx, "Stream %s", id));
}

uint32_t group_track(reading *self, int64_t device, mf_str group)
{
    uint32_t track = 0;
    if (find_lane(self, MF_KEY(LANE_GROUP, device, group, 0), &track))
        return track;
    const char *name = mf_text(self->ctx, group);
    return make_lane(self, "Communication", device, group ? name : "N/A",
                     group ? mf_format(self->ctx, "Group %s Communication", name)
                           : "Communication");
}

uint32_t plane_track(reading *self, int64_t device, mf_str group, int64_t plane)
{
    mf_context *ctx = self->ctx;
    uint32_t track = 0;
    if (find_lane(self, MF_KEY(LANE_PLANE, device, group, plane), &track))
        return track;
    const char *id = id_text(ctx, plane);
    return make_lane(self, "Communication", device,
                     mf_format(ctx, "%s/%s", group ? mf_text(ctx, group) : "N/A", id),
                     mf_format(ctx, "Plane %s", id));
}

uint32_t host_track(reading *self, const char *process, int64_t pid, int64_t tid)
{
    uint32_t track = 0;
    if (find_lane(self, MF_KEY(LANE_HOST, mf_intern(self->ctx, process), pid, tid), &track))
        return track;
    const char *id = id_text(self->ctx, tid);
    return make_lane(self, process, pid, id, mf_format(self->ctx, "Thread %s", id));
}

uint32_t add_span(reading *self, uint32_t track, mf_interval time, mf_str name, mf_str cat)
{
    if (time.start_ns == MF_NULL_INT || time.end_ns < time.start_ns) {
        mf_timeline_add_dropped(self->timeline, 1);
        mf_timeline_count(self->timeline, "damage.bad_row", 1);
        return NO_ROW;
    }
    const mf_span span = {
        .track = track, .start_ns = time.start_ns, .end_ns = time.end_ns, .name = name, .cat = cat};
    return mf_timeline_add_span(self->timeline, &span);
}

static int64_t number_after(const char *text, const char *prefix)
{
    int64_t number = 0;
    const size_t prefix_bytes = strlen(prefix);
    return mf_starts_with(text, prefix) &&
                   mf_parse_int(text + prefix_bytes, strlen(text) - prefix_bytes, &number)
               ? number
               : MF_NULL_INT;
}

bool is_device_process(const char *name)
{
    return mf_list_contains(HARDWARE_PROCESS ",Communication,HCCL,Overlap Analysis", name);
}

static bool has_several_devices(mf_context *ctx, const mf_table *tracks)
{
    const mf_str *names = mf_strs(ctx, tracks, "process_name");
    const mf_str *pids = mf_strs(ctx, tracks, "pid");
    const mf_str hardware = mf_intern(ctx, HARDWARE_PROCESS);
    mf_str first_pid = MF_NULL_STR;
    for (size_t row = 0; row < tracks->row_count; row++) {
        if (names[row] == hardware && first_pid != MF_NULL_STR && pids[row] != first_pid)
            return true;
        if (names[row] == hardware)
            first_pid = pids[row];
    }
    return false;
}

/* Null also where a profile of one device does not say which. */
static void find_devices(reading *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *tracks = mf_table_create(ctx, &mf_tracks_table);
    const bool is_shared = has_several_devices(ctx, tracks);
    self->device_of_track = MF_NEW(ctx, int64_t, tracks->row_count);
    for (size_t row = 0; row < tracks->row_count; row++) {
        const char *process = mf_text(ctx, mf_strs(ctx, tracks, "process_name")[row]);
        const char *pid = mf_text(ctx, mf_strs(ctx, tracks, "pid")[row]);
        int64_t device =
            number_after(mf_text(ctx, mf_strs(ctx, tracks, "process_labels")[row]), "NPU ");
        if (device == MF_NULL_INT)
            device = number_after(pid, mf_format(ctx, "%s ", process));
        if (device == MF_NULL_INT && is_shared && number_after(pid, "") != MF_NULL_INT)
            device = number_after(pid, "") & PID_DEVICE_MASK;
        if (self->is_merged)
            device = mf_ints(ctx, tracks, "rank")[row];
        self->device_of_track[row] = is_device_process(process) ? device : MF_NULL_INT;
    }
}

void sort_timeline(reading *self)
{
    mf_context *ctx = self->ctx;
    uint32_t *row_of_span = mf_timeline_sort(self->timeline);
    for (size_t i = 0; i < self->facts.count; i++)
        self->facts.items[i].span = row_of_span[self->facts.items[i].span];
    mf_free(ctx, row_of_span);
    const mf_table *spans = mf_table_create(ctx, &mf_spans_table);
    self->spans = (span_cells){.count = spans->row_count,
                               .starts = mf_column_find(spans, "start_ns")->ints,
                               .ends = mf_column_find(spans, "end_ns")->ints,
                               .tracks = mf_column_find(spans, "track")->ints,
                               .names = mf_column_find(spans, "name")->strs,
                               .cats = mf_column_find(spans, "cat")->strs};
    find_devices(self);
}

void publish_facts(reading *self)
{
    static const mf_column_decl columns[] = {
        MF_STR_COLUMN("op_type", "An Ascend task's operator, such as MatMulV3."),
        MF_STR_COLUMN("core_type", "What ran an Ascend task, such as AI_CORE or MIX_AIV."),
        MF_INT_COLUMN("step", "", "The step that the profiler's kernel CSV gives the task.")};
    mf_context *ctx = self->ctx;
    mf_table *spans = mf_table_create(ctx, &mf_spans_table);
    bool has_steps = false;
    for (size_t i = 0; i < self->facts.count; i++)
        has_steps |= self->facts.items[i].step != MF_NULL_INT;
    const size_t first = spans->column_count;
    for (size_t i = 0; i < MF_COUNT_OF(columns) - !has_steps; i++)
        mf_table_add_column(ctx, spans, &columns[i]);
    for (size_t i = 0; i < self->facts.count; i++) {
        const span_facts *facts = &self->facts.items[i];
        if (facts->op_type)
            spans->columns[first].strs[facts->span] = facts->op_type;
        if (facts->core_type)
            spans->columns[first + 1].strs[facts->span] = facts->core_type;
        if (has_steps)
            spans->columns[first + 2].ints[facts->span] = facts->step;
    }
    mf_free(ctx, self->facts.items);
}

int64_t epoch_shift_ns(const reading *self, int64_t time_ns)
{
    const int64_t offset_ns = self->profile.clock_offset_ns;
    return time_ns != MF_NULL_INT && time_ns < FIRST_EPOCH_NS && offset_ns != MF_NULL_INT
               ? offset_ns
               : 0;
}

bool is_communication_type(const char *type)
{
    return type && (strcasecmp(type, "COMMUNICATION") == 0 || strcasecmp(type, "HCCL") == 0);
}

/* On the first 910 kernels and runtime tasks share the type "Other", so the name decides. */
static bool is_runtime_name(const char *name)
{
    return name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")] == '\0'
               ? strchr(name, '_') != NULL
               : strchr(name, ' ') || mf_list_contains("Other,MemcopyAsync", name);
}

mf_str stream_task_category(const reading *self, const char *name, const char *type)
{
    type = type ? type : "";
    if (is_communication_type(type) || mf_equal(name, "AivKernel") ||
        mf_starts_with(name, "hcom_") || mf_ends_with(name, "AicpuKernel"))
        return self->cats.comm_kernel;
    if (mf_starts_with(name, "MEMCPY"))
        return self->cats.npu_memcpy;
    if (mf_equal(name, type))
        return self->cats.npu_task;
    if (mf_starts_with(type, "AI") || mf_starts_with(type, "MIX_") || mf_starts_with(type, "DSA") ||
        mf_starts_with(type, "KERNEL_"))
        return self->cats.kernel;
    if (strcasecmp(type, "mstx") == 0)
        return self->cats.mstx;
    return is_runtime_name(name) || mf_ends_with(type, "_SQE") ? self->cats.npu_task
                                                               : self->cats.kernel;
}

void report_loss(mf_context *ctx, const char *rule, const char *text, const char *advice)
{
    mf_warn(ctx, "%s %s", text, advice);
    mf_finding finding = mf_finding_create(ctx, rule, MF_LOW);
    mf_finding_subject_int(&finding, "source", (int64_t)ctx->source->index);
    finding.title = text;
    finding.advice = advice;
    mf_finding_evidence(&finding, "sources", mf_tr(ctx, "The source is %s.", ctx->source->path));
    mf_finding_add(ctx, &finding);
}
