/* From spans to the tasks of each device. */
#include "work.h"

static int64_t rank_of(const timeline *line, size_t span)
{
    const int64_t *by_track = mf_find_ints(line->tracks, "rank");
    const int64_t *by_span = mf_find_ints(line->spans, "rank");
    const int64_t *by_source = mf_find_ints(mf_table_find(line->ctx, "sources"), "rank");
    if (by_track && by_track[line->track_of_span[span]] != MF_NULL_INT)
        return by_track[line->track_of_span[span]];
    if (by_source && by_source[0] != MF_NULL_INT)
        return by_source[0];
    if (by_span && by_span[span] != MF_NULL_INT)
        return by_span[span];
    return (int64_t)line->ctx->source->index;
}

static mf_str device_id_of(const timeline *line, size_t track)
{
    const int64_t *ids = mf_find_ints(line->tracks, "device");
    if (line->host_work)
        return mf_intern(line->ctx, MF_HOST_DEVICE);
    if (!ids || ids[track] == MF_NULL_INT)
        return line->is_ascend ? MF_NULL_STR : line->pids[track];
    return mf_intern(line->ctx, mf_format(line->ctx, "%lld", (long long)ids[track]));
}

static mf_task_kind kind_of(mf_span_role role)
{
    if (role == MF_SPAN_COPY)
        return MF_TASK_COPY;
    return role == MF_SPAN_COLLECTIVE ? MF_TASK_COMM : MF_TASK_COMPUTE;
}

static int compare_devices(const void *user, uint32_t a, uint32_t b)
{
    const mf_groups *devices = user;
    const int64_t *left = mf_groups_key(devices, a);
    const int64_t *right = mf_groups_key(devices, b);
    if (left[0] != right[0])
        return MF_COMPARE(left[0], right[0]);
    return mf_compare_natural(mf_text(devices->ctx, (mf_str)left[1]),
                              mf_text(devices->ctx, (mf_str)right[1]));
}

static void fill_device(const timeline *line, device *self, uint32_t *spans)
{
    mf_sort_rows_by_key(line->ctx, spans, self->task_count, line->starts);
    for (size_t i = 0; i < self->task_count; i++)
        self->tasks[i] = (task){.start_ns = line->starts[spans[i]],
                                .end_ns = line->ends[spans[i]],
                                .span = spans[i],
                                .launch_span = NO_SPAN,
                                .op_span = NO_SPAN,
                                .step = NO_STEP,
                                .layer = NO_LAYER,
                                .kind = (uint8_t)kind_of(role_of(line, spans[i]))};
}

work collect_work(const timeline *line)
{
    mf_context *ctx = line->ctx;
    mf_groups devices = mf_groups_create(ctx, 2);
    MF_VECTOR(uint32_t) spans = {0}, owners = {0};
    for (size_t track = 0; track < line->tracks->row_count; track++) {
        uint32_t owner = MF_NO_GROUP;
        for (uint32_t span = line->first_span[track]; span < line->first_span[track + 1]; span++) {
            if (!mf_is_device_work(role_of(line, span)))
                continue;
            if (owner == MF_NO_GROUP)
                owner =
                    mf_groups_add(&devices, MF_KEY(rank_of(line, span), device_id_of(line, track)));
            *MF_PUSH(ctx, &spans) = span;
            *MF_PUSH(ctx, &owners) = owner;
        }
    }
    mf_buckets by_device = mf_bucket_rows(ctx, owners.items, owners.count, devices.count);
    for (size_t i = 0; i < spans.count; i++)
        by_device.rows[i] = spans.items[by_device.rows[i]];
    mf_free(ctx, spans.items);
    mf_free(ctx, owners.items);

    uint32_t *order = mf_row_numbers(ctx, devices.count);
    mf_sort_rows(ctx, order, devices.count, compare_devices, &devices);
    work all = {.tasks = MF_NEW(ctx, task, spans.count),
                .devices = MF_NEW(ctx, device, devices.count),
                .device_count = devices.count};
    for (size_t i = 0; i < devices.count; i++) {
        const int64_t *key = mf_groups_key(&devices, order[i]);
        all.devices[i] = (device){.rank = key[0],
                                  .id = (mf_str)key[1],
                                  .tasks = all.tasks + all.task_count,
                                  .task_count = mf_bucket_size(&by_device, order[i])};
        fill_device(line, &all.devices[i], by_device.rows + by_device.starts[order[i]]);
        all.task_count += all.devices[i].task_count;
    }
    mf_buckets_release(ctx, &by_device);
    return all;
}
