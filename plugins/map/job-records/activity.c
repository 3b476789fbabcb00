/* A device's work, from the tasks of its timeline or from its list of communication operators. */
#include "capture.h"

#include <moeflow/sdk/draft/catalogue.h>
#include <moeflow/sdk/draft/element_types.h>
#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/timeline/device.h>
#include <string.h>

#define MAX_LANE_INDEX_DIGITS 3

/* The window of the step, made on first use, now also holds `time`. */
static step_window *widen_step(mf_context *ctx, step_windows *windows, mf_groups *steps,
                               int64_t step, mf_interval time)
{
    const uint32_t place = mf_groups_add(steps, &step);
    if (place >= windows->count)
        *MF_PUSH(ctx, windows) = (step_window){.step = step, .time = time};
    step_window *window = &windows->items[place];
    window->time.start_ns = MF_MIN(window->time.start_ns, time.start_ns);
    window->time.end_ns = MF_MAX(window->time.end_ns, time.end_ns);
    return window;
}

/* A batch of sends and receives has no one direction. */
static int direction_flags(bool sends, bool receives)
{
    return sends == receives ? 0 : sends ? MF_EXCHANGE_SENDS : MF_EXCHANGE_RECEIVES;
}

static void add_call(mf_context *ctx, activity *work, step_window *window, call next)
{
    const char *name = mf_text(ctx, next.name);
    if (strcasestr(name, "alltoall") || strcasestr(name, "all_to_all"))
        next.flags |= MF_EXCHANGE_ALL_TO_ALL;
    if (next.flags & MF_EXCHANGE_RECEIVES)
        window->receive_ns =
            mf_add_ns(window->receive_ns, mf_length_ns(next.start_ns, next.end_ns));
    window->call_count++;
    *MF_PUSH(ctx, &work->calls) = next;
    mf_intervals_add(ctx, next.flags & MF_EXCHANGE_FUSED ? &work->fused : &work->operators,
                     next.start_ns, next.end_ns);
}

/* Old timelines number their groups on each rank alone. The operator's name still holds the last
 * digits of the hash. */
static mf_str shared_group(const source_facts *source, const char *group, const char *op_name)
{
    mf_context *ctx = source->ctx;
    const char *hash = mf_ascend_group_hash(ctx, group);
    if (strlen(hash) > MAX_LANE_INDEX_DIGITS)
        return mf_intern(ctx, hash);
    const mf_ascend_group *declared = mf_ascend_find_group(&source->profile, hash, op_name);
    const char *joint = strstr(op_name, "__");
    if (declared || !joint || strspn(joint + 2, "0123456789") != MAX_LANE_INDEX_DIGITS)
        return mf_intern(ctx, declared ? declared->hash : NULL);
    return mf_intern(ctx, mf_format(ctx, "...%.3s", joint + 2));
}

typedef struct task_reader {
    const source_facts *source;
    const mf_table *tasks;
    const mf_str *names, *ops, *stages, *groups, *group_ranks, *streams;
    const int64_t *span_of_task, *launches, *traits;
    bool is_on_host;
    /* Columns of spans; the args may be NULL. */
    const int64_t *span_starts, *bytes, *element_counts;
    const mf_str *element_types;
    mf_groups group_keys;
    MF_VECTOR(mf_str) shared_groups;
} task_reader;

/* A Kineto group is known by its name and, where they are listed, its ranks. */
static mf_str kineto_group(mf_context *ctx, mf_str name, mf_str ranks)
{
    const char *list = mf_text(ctx, ranks);
    const mf_ranks members = mf_ranks_in(ctx, list);
    if (members.count == 0)
        return name;
    const char *group = mf_format(ctx, "%s %s", mf_text(ctx, name), list);
    if (!strstr(list, "..."))
        mf_group_publish(ctx, group, NULL, members.items, members.count);
    return mf_intern(ctx, group);
}

static mf_str group_of_task(task_reader *self, size_t row)
{
    mf_context *ctx = self->source->ctx;
    const bool is_ascend = self->source->is_ascend;
    const char *name = mf_text(ctx, self->names[row]);
    const char *joint = is_ascend ? strstr(name, "__") : NULL;
    const int64_t digits = joint ? (int64_t)mf_hash_bytes(joint, strnlen(joint, 5), 0) : 0;
    const uint32_t place =
        mf_groups_add(&self->group_keys, MF_KEY(self->groups[row], self->group_ranks[row], digits));
    if (place >= self->shared_groups.count)
        *MF_PUSH(ctx, &self->shared_groups) =
            is_ascend ? shared_group(self->source, mf_text(ctx, self->groups[row]), name)
                      : kineto_group(ctx, self->groups[row], self->group_ranks[row]);
    return self->shared_groups.items[place];
}

/* Fused kernels name no group, but a profile may declare which ranks share the experts. */
static mf_str declared_expert_group(const source_facts *source)
{
    for (size_t i = 0; i < source->profile.groups.count; i++) {
        const mf_ascend_group *group = &source->profile.groups.items[i];
        if (group->role && mf_list_contains("exp,ep,mc2", group->role) &&
            group->global_ranks.count > 1)
            return mf_intern(source->ctx, mf_format(source->ctx, MF_FUSED_CHANNEL " from rank %lld",
                                                    (long long)group->global_ranks.items[0]));
    }
    return MF_NULL_STR;
}

static int64_t bytes_of(const task_reader *self, int64_t span)
{
    if (self->bytes && self->bytes[span] >= 0)
        return self->bytes[span];
    const int64_t count = self->element_counts ? self->element_counts[span] : MF_NULL_INT;
    if (count < 0 || count > INT64_MAX / 16 || !self->element_types)
        return MF_NULL_INT;
    const int64_t size_bytes =
        mf_element_bytes(mf_text(self->source->ctx, self->element_types[span]));
    return size_bytes > 0 ? count * size_bytes : MF_NULL_INT;
}

static call call_of_task(task_reader *self, size_t row, mf_interval time, int64_t step, int flags)
{
    const int64_t span = self->span_of_task[row];
    call made = {time.start_ns,  time.end_ns,          step,
                 self->ops[row], MF_NULL_STR,          flags,
                 (uint32_t)row,  bytes_of(self, span), time.start_ns};
    if (flags & MF_EXCHANGE_FUSED)
        return made;
    made.name = self->source->is_ascend ? self->names[row] : made.name;
    made.group = group_of_task(self, row);
    /* Threads take the calls up in any order. */
    if (self->is_on_host && self->launches[row] != MF_NULL_INT)
        made.issue_ns = self->span_starts[self->launches[row]];
    if (flags & MF_EXCHANGE_P2P) {
        made.flags |= direction_flags(self->traits[row] & MF_KERNEL_SENDS,
                                      self->traits[row] & MF_KERNEL_RECEIVES);
        const bool has_direction = made.flags & (MF_EXCHANGE_SENDS | MF_EXCHANGE_RECEIVES);
        made.lane = has_direction && !self->is_on_host ? self->streams[row] : MF_NULL_STR;
    }
    return made;
}

static void read_exchanges_and_kernels(task_reader *self, row_range rows, activity *work,
                                       step_windows *windows)
{
    mf_context *ctx = self->source->ctx;
    const int64_t *starts = mf_ints(ctx, self->tasks, "start_ns");
    const int64_t *ends = mf_ints(ctx, self->tasks, "end_ns");
    const int64_t *steps = mf_ints(ctx, self->tasks, "step");
    const int64_t *layers = mf_ints(ctx, self->tasks, "layer");
    const mf_str *kinds = mf_strs(ctx, self->tasks, "kind");
    mf_str kind_names[MF_TASK_KIND_COUNT];
    for (int kind = 0; kind < MF_TASK_KIND_COUNT; kind++)
        kind_names[kind] = mf_intern(ctx, mf_task_kind_name((mf_task_kind)kind));
    const mf_str experts = mf_intern(ctx, "expert_matmul");
    const mf_str whole_layer = mf_intern(ctx, "fused_moe");
    const mf_str dispatch = mf_intern(ctx, "dispatch");
    const mf_str combine = mf_intern(ctx, "combine");
    const mf_str activation = mf_intern(ctx, "activation_quant");
    const mf_str expert_group = declared_expert_group(self->source);
    mf_groups step_places = mf_groups_create(ctx, 1);
    for (size_t row = rows.first; row < rows.end; row++) {
        if (kinds[row] == kind_names[MF_TASK_COPY])
            continue;
        const mf_interval time = {starts[row], ends[row]};
        step_window *window = widen_step(ctx, windows, &step_places, steps[row], time);
        const mf_str stage = self->stages[row];
        const bool moves_tokens = stage == dispatch || stage == combine || stage == whole_layer;
        int flags = moves_tokens ? MF_EXCHANGE_ALL_TO_ALL : 0;
        mf_intervals_add(ctx, &work->busy, time.start_ns, time.end_ns);
        if (kinds[row] == kind_names[MF_TASK_FUSED_COMM] || stage == whole_layer) {
            call next = call_of_task(self, row, time, steps[row], flags | MF_EXCHANGE_FUSED);
            next.group = expert_group;
            add_call(ctx, work, window, next);
        } else if (kinds[row] != kind_names[MF_TASK_COMPUTE]) {
            flags |= kinds[row] == kind_names[MF_TASK_P2P] ? MF_EXCHANGE_P2P : 0;
            add_call(ctx, work, window, call_of_task(self, row, time, steps[row], flags));
        } else {
            mf_intervals_add(ctx, &work->compute, time.start_ns, time.end_ns);
            if (stage == experts)
                *MF_PUSH(ctx, &work->expert_kernels) = (expert_kernel){
                    time.start_ns, mf_length_ns(time.start_ns, time.end_ns), layers[row]};
            if (!moves_tokens && stage != activation)
                mf_intervals_add(ctx, stage == experts ? &work->experts : &work->steady,
                                 time.start_ns, time.end_ns);
        }
    }
    mf_groups_release(&step_places);
}

static void read_step_marks(mf_context *ctx, const mf_table *table, row_list own,
                            mf_capture_record *owner)
{
    for (size_t i = 0; i < own.count; i++) {
        const char *origin = mf_text(ctx, mf_strs(ctx, table, "origin")[own.rows[i]]);
        if (!mf_list_contains("marks,iterations", origin))
            owner->flags |= MF_CAPTURE_INFERRED_STEPS;
    }
}

/* From the first launch: its process, and the first event of its thread. */
static void read_launcher(const task_reader *self, row_range rows, mf_capture_record *owner)
{
    mf_context *ctx = self->source->ctx;
    while (rows.first < rows.end && self->launches[rows.first] == MF_NULL_INT)
        rows.first++;
    if (rows.first == rows.end)
        return;
    const int64_t *tracks = mf_ints(ctx, mf_table_get(ctx, "spans"), "track");
    const size_t launch = (size_t)self->launches[rows.first];
    owner->recorded_from_ns = self->span_starts[mf_count_below(tracks, launch, tracks[launch])];
    if (owner->process == MF_NULL_STR)
        owner->process = mf_strs(ctx, mf_table_get(ctx, "tracks"), "pid")[tracks[launch]];
}

void activity_from_tasks(const source_facts *source, row_range tasks, mf_capture_record *owner,
                         activity *work, step_windows *windows)
{
    mf_context *ctx = source->ctx;
    const mf_table *table = mf_table_get(ctx, mf_device_tasks_table.name);
    const mf_table *spans = mf_table_get(ctx, "spans");
    const mf_str device = mf_strs(ctx, table, "device")[tasks.first];
    task_reader reader = {.source = source,
                          .tasks = table,
                          .names = mf_strs(ctx, table, "name"),
                          .ops = mf_strs(ctx, table, "op"),
                          .stages = mf_strs(ctx, table, "stage"),
                          .groups = mf_strs(ctx, table, "group"),
                          .group_ranks = mf_strs(ctx, table, "group_ranks"),
                          .streams = mf_strs(ctx, table, "stream"),
                          .span_of_task = mf_ints(ctx, table, "span"),
                          .launches = mf_ints(ctx, table, "launch_span"),
                          .is_on_host = device == mf_intern(ctx, MF_HOST_DEVICE),
                          .span_starts = mf_ints(ctx, spans, "start_ns"),
                          .bytes = mf_find_ints(spans, "arg.bytes"),
                          .element_counts = mf_find_ints(spans, "arg.In msg nelems"),
                          .traits = mf_ints(ctx, table, "traits"),
                          .element_types = mf_find_strs(spans, "arg.dtype"),
                          .group_keys = mf_groups_create(ctx, 3)};
    read_exchanges_and_kernels(&reader, tasks, work, windows);
    mf_groups_release(&reader.group_keys);
    read_launcher(&reader, tasks, owner);
    read_step_marks(ctx, source->steps.table, row_index_find(&source->steps, owner->rank, device),
                    owner);
    const mf_table *periods = source->periods.table;
    const row_list own = row_index_find(&source->periods, owner->rank, device);
    for (size_t i = 0; i < own.count; i++)
        mf_intervals_add(ctx, &work->periods, mf_ints(ctx, periods, "start_ns")[own.rows[i]],
                         mf_ints(ctx, periods, "end_ns")[own.rows[i]]);
    owner->flags |= work->compute.count > 0 ? MF_CAPTURE_HAS_KERNELS : 0;
}

/* Stored results have the sizes, and the whole hash of a group of which an old timeline has only
 * three digits. */
static void complete_calls(mf_context *ctx, const mf_table *table, row_list own, activity *work)
{
    const mf_str *names = mf_strs(ctx, table, "op");
    const mf_str *groups = mf_strs(ctx, table, "group");
    const int64_t *sizes = mf_ints(ctx, table, "size_bytes");
    mf_groups known = mf_groups_create(ctx, 1);
    uint32_t *row_of_name = MF_NEW(ctx, uint32_t, own.count);
    for (const uint32_t *row = own.rows; row < own.rows + own.count; row++)
        row_of_name[mf_groups_add(&known, MF_KEY(names[*row]))] = *row;
    for (call *next = work->calls.items; next < work->calls.items + work->calls.count; next++) {
        const uint32_t place = mf_groups_find(&known, MF_KEY(next->name));
        if (place == MF_NO_GROUP)
            continue;
        const uint32_t row = row_of_name[place];
        const bool is_vague = next->group == MF_NULL_STR || *mf_text(ctx, next->group) == '.';
        if (is_vague && strlen(mf_text(ctx, groups[row])) > MAX_LANE_INDEX_DIGITS)
            next->group = groups[row];
        if (next->bytes == MF_NULL_INT && sizes[row] > 0)
            next->bytes = sizes[row];
    }
    mf_groups_release(&known);
    mf_free(ctx, row_of_name);
}

void activity_from_operators(const source_facts *source, int64_t rank, activity *work,
                             step_windows *windows)
{
    mf_context *ctx = source->ctx;
    const mf_table *table = source->operators.table;
    const row_list own = rows_of_rank(source, &source->operators, rank);
    if (own.count == 0)
        return;
    if (work->operators.count > 0) {
        complete_calls(ctx, table, own, work);
        return;
    }
    /* Stored times may be on another clock than the kernels'. */
    if (work->calls.count > 0)
        return;

    const int64_t *steps = mf_ints(ctx, table, "step");
    const int64_t *starts = mf_ints(ctx, table, "start_us");
    const int64_t *lengths = mf_ints(ctx, table, "elapse_us");
    const mf_str *names = mf_strs(ctx, table, "op");
    const mf_str *groups = mf_strs(ctx, table, "group");
    const mf_str *types = mf_strs(ctx, table, "type");
    const int64_t *sizes = mf_ints(ctx, table, "size_bytes");
    const mf_str p2p = mf_intern(ctx, "p2p");
    mf_groups step_places = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < windows->count; i++)
        mf_groups_add(&step_places, &windows->items[i].step);
    uint32_t *order = memcpy(MF_NEW(ctx, uint32_t, own.count), own.rows, own.count * sizeof *order);
    mf_sort_rows_by_key(ctx, order, own.count, starts);
    for (size_t i = 0; i < own.count; i++) {
        const size_t row = order[i];
        if (starts[row] == MF_NULL_INT || lengths[row] < 0 ||
            !mf_selects_step(&source->selection, steps[row]))
            continue;
        const mf_interval time = {starts[row], mf_add_ns(starts[row], lengths[row])};
        const char *kind = mf_text(ctx, mf_strs(ctx, table, "kind")[row]);
        const int flags = types[row] != p2p
                              ? 0
                              : MF_EXCHANGE_P2P | direction_flags(mf_equal(kind, "send"),
                                                                  mf_equal(kind, "receive"));
        const mf_str group =
            shared_group(source, mf_text(ctx, groups[row]), mf_text(ctx, names[row]));
        add_call(ctx, work, widen_step(ctx, windows, &step_places, steps[row], time),
                 (call){time.start_ns, time.end_ns, steps[row], names[row], group, flags,
                        MF_NO_GROUP, sizes[row], time.start_ns});
    }
    mf_intervals_add_all(ctx, &work->busy, &work->operators);
    mf_intervals_normalize(ctx, &work->busy);
    mf_free(ctx, order);
}

void activity_release(mf_context *ctx, activity *self)
{
    mf_intervals *sets[] = {&self->compute, &self->experts, &self->steady, &self->operators,
                            &self->fused,   &self->busy,    &self->periods};
    for (size_t i = 0; i < MF_COUNT_OF(sets); i++)
        mf_intervals_release(ctx, sets[i]);
    mf_free(ctx, self->calls.items);
    mf_free(ctx, self->expert_kernels.items);
}
