#include "collector.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define MAX_KIND_BYTES 64
#define MAX_ROUNDED 9e18
/* A timeline may give a group only its index, which is as short as the digits in an op's name. */
#define MAX_INDEX_DIGITS 3
/* Both as in msprof-analyze. By default, RDMA resends a packet after 4.3 s. */
#define ALIGNMENT_BYTES 512
#define STALL_NS 4e9
/* No working link is this slow, so a long transfer above it is merely large. */
#define STALL_GB_S 1.0

#define RANK_COLUMN MF_INT_COLUMN("rank", "", "The global rank that recorded it.")
#define STEP_COLUMN MF_INT_COLUMN("step", "", "The step in which the op starts.")
#define GROUP_COLUMN                                                                               \
    MF_STR_COLUMN("group",                                                                         \
                  "The communicator's hash, or its last digits where only those are known.")
#define TRANSPORT_COLUMN                                                                           \
    MF_STR_COLUMN("transport", "RDMA, HCCS, PCIE, SIO, LOCAL, or SDMA for any other link.")

const mf_table_decl source_comm_ops_table = {
    .name = "source_comm_ops",
    .help = "Every Ascend communication op of a source, with its time split as msprof splits it.",
    .columns = MF_COLUMNS(
        RANK_COLUMN, STEP_COLUMN, MF_STR_COLUMN("type", "collective or p2p."), GROUP_COLUMN,
        MF_STR_COLUMN("group_name", "The group's role, such as dp, pp or exp."),
        MF_STR_COLUMN("op", "Such as hcom_allReduce__538_0_1."),
        MF_STR_COLUMN("kind", "Such as allreduce or alltoallv."),
        MF_US_COLUMN("start_us", "The start, since the Unix epoch."),
        MF_US_COLUMN("elapse_us", "From its start to its end."),
        MF_US_COLUMN("transit_us", "Moving data to or from other ranks, on the master plane."),
        MF_US_COLUMN("wait_us", "Waiting for notifications, on the master plane."),
        MF_US_COLUMN("sync_us", "The part of the wait before any data moves."),
        MF_US_COLUMN("idle_us", "The rest: elapse less transit and wait."),
        MF_INT_COLUMN("size_bytes", "bytes", "Moved to or from other ranks, on all planes."),
        MF_STR_COLUMN("plane_rule", "current or legacy; stored for the profile's own results.")),
};

const mf_table_decl source_comm_links_table = {
    .name = "source_comm_links",
    .help = "The traffic of a source by step, group, link and power of two of the packet size.",
    .columns = MF_COLUMNS(
        RANK_COLUMN, STEP_COLUMN, GROUP_COLUMN,
        MF_INT_COLUMN("src_in_group", "", "The recording rank, counted within the group."),
        MF_INT_COLUMN("dst_in_group", "", "Its peer, counted within the group."),
        MF_INT_COLUMN("src_rank", "", "The global rank, where the profile lists the group."),
        MF_INT_COLUMN("dst_rank", "", "The global rank, where the profile lists the group."),
        TRANSPORT_COLUMN, MF_INT_COLUMN("size_bytes", "bytes", "What was moved."),
        MF_US_COLUMN("transit_us", "The summed time of the transfers."),
        MF_INT_COLUMN("packet_bytes", "bytes", "The mean size of a transfer, where known.")),
};

const mf_table_decl source_comm_packets_table = {
    .name = "source_comm_packets",
    .help = "The transfers between ranks of a source by step, transport and class of size.",
    .columns =
        MF_COLUMNS(RANK_COLUMN, STEP_COLUMN, TRANSPORT_COLUMN,
                   MF_STR_COLUMN("packet_size", "The class, such as \"2 to 8 MB\"."),
                   MF_INT_COLUMN("min_packet_bytes", "bytes", "The smallest size of the class."),
                   MF_INT_COLUMN("packets", "", "The number of transfers."),
                   MF_INT_COLUMN("size_bytes", "bytes", "What they moved."),
                   MF_US_COLUMN("transit_us", "Their summed time."),
                   MF_INT_COLUMN("unaligned_packets", "",
                                 "The copies whose size is above 512 bytes and no multiple of it."),
                   MF_INT_COLUMN("unaligned_bytes", "bytes", "What those moved."),
                   MF_US_COLUMN("unaligned_us", "Their summed time.")),
};

const mf_table_decl source_comm_stalls_table = {
    .name = "source_comm_stalls",
    .help = "The RDMA transfers of a source that stand still for as long as a lost packet takes.",
    .columns = MF_COLUMNS(RANK_COLUMN, STEP_COLUMN, GROUP_COLUMN,
                          MF_STR_COLUMN("op", "Such as hcom_allReduce__538_0_1."),
                          MF_INT_COLUMN("size_bytes", "bytes", "What was moved."),
                          MF_US_COLUMN("transit_us", "The time of the transfer.")),
};

/* msprof calls a packet large above 0.5 MB on RDMA and above 32 MB elsewhere. */
static const struct {
    int64_t min_bytes;
    const char *label;
} packet_classes[] = {{0, "0 to 1 kB"},          {1001, "1 to 16 kB"},    {16001, "16 to 128 kB"},
                      {128001, "128 to 500 kB"}, {500001, "0.5 to 2 MB"}, {2000001, "2 to 8 MB"},
                      {8000001, "8 to 32 MB"},   {32000001, "32+ MB"}};

enum { KEY_RANK, KEY_STEP, KEY_TRANSPORT, KEY_CLASS, KEY_GROUP, KEY_SRC, KEY_DST, LINK_KEY_WIDTH };
enum { PACKET_KEY_WIDTH = KEY_GROUP };

int64_t rounded(double value)
{
    return isnan(value) ? MF_NULL_INT : llround(fmax(fmin(value, MAX_ROUNDED), -MAX_ROUNDED));
}

/* Graph mode writes "Default/network/AllReduce-op534_0". */
mf_str kind_of_op(mf_context *ctx, const char *name)
{
    name = mf_path_name(name);
    name += mf_starts_with(name, "hcom_") ? strlen("hcom_") : 0;
    char kind[MAX_KIND_BYTES];
    size_t size_bytes = 0;
    for (; size_bytes < sizeof kind && isalnum((unsigned char)name[size_bytes]); size_bytes++)
        kind[size_bytes] = (char)tolower((unsigned char)name[size_bytes]);
    return size_bytes > 0 ? mf_intern_bytes(ctx, kind, size_bytes) : mf_intern(ctx, "other");
}

collector collector_create(mf_context *ctx, const mf_ascend_profile *profile)
{
    const collector self = {.ctx = ctx,
                            .profile = profile,
                            .ops = mf_table_create(ctx, &source_comm_ops_table),
                            .links.keys = mf_groups_create(ctx, LINK_KEY_WIDTH),
                            .packets.keys = mf_groups_create(ctx, PACKET_KEY_WIDTH),
                            .unaligned.keys = mf_groups_create(ctx, PACKET_KEY_WIDTH),
                            .group_ids = mf_groups_create(ctx, 1)};
    mf_table_resize(ctx, self.ops, 0);
    mf_table_resize(ctx, mf_table_create(ctx, &source_comm_stalls_table), 0);
    return self;
}

static const mf_ascend_group *members_of(collector *self, mf_str hash)
{
    const uint32_t place = mf_groups_add(&self->group_ids, MF_KEY(hash));
    if (place >= self->groups.count)
        *MF_PUSH(self->ctx, &self->groups) =
            mf_ascend_find_group(self->profile, mf_text(self->ctx, hash), "");
    return self->groups.items[place];
}

op_place collector_place(collector *self, int64_t rank, int64_t step, mf_str group,
                         const char *op_name)
{
    if (strlen(mf_text(self->ctx, group)) <= MAX_INDEX_DIGITS) {
        const mf_str named = mf_ascend_group_of_op(self->ctx, self->profile, op_name);
        group = named ? named : group;
    }
    return (op_place){rank, step, group, members_of(self, group), op_name};
}

void collector_add_op(collector *self, const op_place *place, mf_str name,
                      const op_figures *figures)
{
    mf_context *ctx = self->ctx;
    const mf_str kind = kind_of_op(ctx, mf_text(ctx, name));
    const char *word = mf_text(ctx, kind);
    const bool is_p2p = mf_starts_with(word, "send") || mf_starts_with(word, "receive") ||
                        mf_starts_with(word, "batchsendrecv");
    const int64_t idle_ns =
        figures->transit_ns == MF_NULL_INT || figures->wait_ns == MF_NULL_INT
            ? MF_NULL_INT
            : mf_length_ns(mf_add_ns(figures->transit_ns, figures->wait_ns), figures->elapse_ns);
    MF_APPEND(ctx, self->ops, mf_cell_int(place->rank), mf_cell_int(place->step),
              mf_cell_text(is_p2p ? "p2p" : "collective"), mf_cell_str(place->group),
              mf_cell_text(place->members ? place->members->role : NULL), mf_cell_str(name),
              mf_cell_str(kind), mf_cell_int(figures->start_ns), mf_cell_int(figures->elapse_ns),
              mf_cell_int(figures->transit_ns), mf_cell_int(figures->wait_ns),
              mf_cell_int(figures->sync_ns), mf_cell_int(idle_ns), mf_cell_int(figures->size_bytes),
              mf_cell_text(figures->plane_rule));
}

traffic *traffic_sums_add(traffic_sums *self, const int64_t *key, const traffic *moved)
{
    const uint32_t place = mf_groups_add(&self->keys, key);
    if (place >= self->sums.count)
        MF_PUSH(self->keys.ctx, &self->sums)->transport = moved->transport;
    traffic *sum = &self->sums.items[place];
    sum->size_bytes = mf_add_ns(sum->size_bytes, moved->size_bytes);
    sum->time_ns += moved->time_ns;
    sum->packet_count += moved->packet_count;
    return sum;
}

static int64_t mean_packet_bytes(const traffic *moved)
{
    return moved->packet_count > 0 ? rounded((double)moved->size_bytes / moved->packet_count)
                                   : MF_NULL_INT;
}

void collector_add_link(collector *self, const op_place *place, int64_t src, int64_t dst,
                        const traffic *moved)
{
    const int64_t packet_bytes = mean_packet_bytes(moved);
    const int64_t size_class =
        packet_bytes < 0 ? MF_NULL_INT : __builtin_clzll((uint64_t)packet_bytes | 1);
    traffic_sums_add(
        &self->links,
        MF_KEY(place->rank, place->step, moved->transport, size_class, place->group, src, dst),
        moved);
}

void collector_add_packets(collector *self, const op_place *place, const traffic *moved)
{
    const int64_t packet_bytes = mean_packet_bytes(moved);
    int64_t size_class = MF_COUNT_OF(packet_classes) - 1;
    while (size_class > 0 && packet_bytes < packet_classes[size_class].min_bytes)
        size_class--;
    const int64_t *key = MF_KEY(place->rank, place->step, moved->transport, size_class);
    traffic_sums_add(&self->packets, key, moved);
    if (moved->transport != MF_HCCL_RDMA) {
        if (packet_bytes > ALIGNMENT_BYTES && packet_bytes % ALIGNMENT_BYTES != 0)
            traffic_sums_add(&self->unaligned, key, moved);
    } else if (moved->time_ns > fmax(STALL_NS, (double)moved->size_bytes / STALL_GB_S)) {
        MF_APPEND(self->ctx, mf_table_create(self->ctx, &source_comm_stalls_table),
                  mf_cell_int(place->rank), mf_cell_int(place->step), mf_cell_str(place->group),
                  mf_cell_text(place->op_name), mf_cell_int(moved->size_bytes),
                  mf_cell_int(rounded(moved->time_ns)));
    }
}

static int64_t global_rank(const mf_ascend_group *members, int64_t in_group)
{
    return members && in_group >= 0 && (uint64_t)in_group < members->global_ranks.count
               ? members->global_ranks.items[in_group]
               : MF_NULL_INT;
}

void collector_finish(collector *self)
{
    mf_context *ctx = self->ctx;
    mf_table *links = mf_table_create(ctx, &source_comm_links_table);
    for (size_t i = 0; i < self->links.sums.count; i++) {
        const int64_t *key = mf_groups_key(&self->links.keys, i);
        const traffic *sum = &self->links.sums.items[i];
        const mf_ascend_group *members = members_of(self, (mf_str)key[KEY_GROUP]);
        MF_APPEND(ctx, links, mf_cell_int(key[KEY_RANK]), mf_cell_int(key[KEY_STEP]),
                  mf_cell_str((mf_str)key[KEY_GROUP]), mf_cell_int(key[KEY_SRC]),
                  mf_cell_int(key[KEY_DST]), mf_cell_int(global_rank(members, key[KEY_SRC])),
                  mf_cell_int(global_rank(members, key[KEY_DST])),
                  mf_cell_text(mf_hccl_transport_name(sum->transport)),
                  mf_cell_int(sum->size_bytes), mf_cell_int(rounded(sum->time_ns)),
                  mf_cell_int(mean_packet_bytes(sum)));
    }
    mf_table *packets = mf_table_create(ctx, &source_comm_packets_table);
    for (size_t i = 0; i < self->packets.sums.count; i++) {
        const int64_t *key = mf_groups_key(&self->packets.keys, i);
        const traffic *sum = &self->packets.sums.items[i];
        const uint32_t place = mf_groups_find(&self->unaligned.keys, key);
        const traffic unaligned =
            place == MF_NO_GROUP ? (traffic){0} : self->unaligned.sums.items[place];
        MF_APPEND(ctx, packets, mf_cell_int(key[KEY_RANK]), mf_cell_int(key[KEY_STEP]),
                  mf_cell_text(mf_hccl_transport_name(sum->transport)),
                  mf_cell_text(packet_classes[key[KEY_CLASS]].label),
                  mf_cell_int(packet_classes[key[KEY_CLASS]].min_bytes),
                  mf_cell_int(rounded(sum->packet_count)), mf_cell_int(sum->size_bytes),
                  mf_cell_int(rounded(sum->time_ns)), mf_cell_int(rounded(unaligned.packet_count)),
                  mf_cell_int(unaligned.size_bytes), mf_cell_int(rounded(unaligned.time_ns)));
    }
}
