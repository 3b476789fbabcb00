#include "placing.h"

#include <inttypes.h>
#include <string.h>

/* The devices that the data names, ascending, and their ranks. */
typedef struct device_ranks {
    size_t count;
    int64_t *devices, *ranks;
    mf_groups places;
    bool is_numbered; /* the profile names no rank */
} device_ranks;

static void add_devices(mf_groups *seen, const int64_t *devices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (devices[i] != MF_NULL_INT)
            mf_groups_add(seen, &devices[i]);
    }
}

static device_ranks list_devices(const reading *self, const mf_table *tracks)
{
    mf_context *ctx = self->ctx;
    mf_groups seen = mf_groups_create(ctx, 1);
    if (tracks)
        add_devices(&seen, self->device_of_track, tracks->row_count);
    if (self->hccl.ops)
        add_devices(&seen, self->hccl.ops->columns[OP_DEVICE].ints, self->hccl.ops->row_count);
    if (seen.count == 0)
        mf_groups_add(&seen, &self->profile.device);
    device_ranks list = {.count = seen.count,
                         .devices = MF_NEW(ctx, int64_t, seen.count),
                         .ranks = MF_NEW(ctx, int64_t, seen.count),
                         .places = mf_groups_create(ctx, 1)};
    memcpy(list.devices, mf_groups_key(&seen, 0), seen.count * sizeof *list.devices);
    mf_sort_ints(ctx, list.devices, list.count);
    add_devices(&list.places, list.devices, list.count);
    return list;
}

static int64_t named_rank(const mf_ascend_profile *profile, int64_t device, size_t device_count)
{
    if (device_count == 1 && profile->rank != MF_NULL_INT)
        return profile->rank;
    for (size_t i = 0; i < profile->devices.count; i++) {
        if (profile->devices.items[i].id == device)
            return profile->devices.items[i].rank;
    }
    return MF_NULL_INT;
}

static void find_ranks(const reading *self, device_ranks *list)
{
    mf_context *ctx = self->ctx;
    mf_groups taken = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < list->count; i++) {
        list->ranks[i] = self->is_merged
                             ? list->devices[i]
                             : named_rank(&self->profile, list->devices[i], list->count);
        list->is_numbered |=
            list->ranks[i] == MF_NULL_INT || mf_groups_add(&taken, &list->ranks[i]) < i;
    }
    if (!list->is_numbered && self->profile.is_rank_from_name && ctx->source_count > 1)
        mf_note(ctx, "Ranks that the profiles do not record are taken from their names.");
    if (!list->is_numbered)
        return;
    const int64_t first = mf_ascend_number_source(ctx);
    for (size_t i = 0; i < list->count; i++)
        list->ranks[i] = first + (int64_t)i;
    if (list->count > 1)
        mf_warn(ctx,
                "%s names no rank for its %zu devices: they are numbered from %" PRId64
                " in the order of their ids",
                ctx->source->path, list->count, first);
    else if (ctx->source_count > 1)
        mf_warn(ctx, "%s names no rank: it is numbered %" PRId64 " by host, device and path",
                ctx->source->path, first);
}

static size_t place_of(const device_ranks *list, int64_t device)
{
    const uint32_t place = mf_groups_find(&list->places, &device);
    return place == MF_NO_GROUP ? 0 : place;
}

/* The host's tracks go with the first device. */
static void fill_tracks(const reading *self, const mf_table *tracks, const device_ranks *list)
{
    mf_context *ctx = self->ctx;
    const mf_str *processes = mf_strs(ctx, tracks, "process_name");
    for (size_t row = 0; row < tracks->row_count; row++) {
        const size_t place = place_of(list, self->device_of_track[row]);
        const bool is_device = is_device_process(mf_text(ctx, processes[row]));
        mf_timeline_place_track(self->timeline, (uint32_t)row, list->ranks[place],
                                is_device ? list->devices[place] : MF_NULL_INT);
    }
}

int64_t assign_ranks(reading *self)
{
    mf_table *tracks = self->timeline ? mf_table_create(self->ctx, &mf_tracks_table) : NULL;
    device_ranks list = list_devices(self, tracks);
    find_ranks(self, &list);
    if (tracks && !self->is_merged)
        fill_tracks(self, tracks, &list);
    const mf_table *ops = self->hccl.ops;
    for (size_t op = 0; ops && op < ops->row_count; op++) {
        const size_t place = place_of(&list, ops->columns[OP_DEVICE].ints[op]);
        ops->columns[OP_DEVICE].ints[op] = list.devices[place];
        ops->columns[OP_RANK].ints[op] = list.ranks[place];
    }
    self->is_rank_numbered = list.is_numbered;
    self->profile.device = list.count == 1 ? list.devices[0] : MF_NULL_INT;
    return list.count > 1 || (list.is_numbered && self->ctx->source_count == 1) ? MF_NULL_INT
                                                                                : list.ranks[0];
}
