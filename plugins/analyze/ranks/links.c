/* Judges each link against those of the same transport that carry packets of like size. */
#include "links.h"

#include "samples.h"

#define MIN_SLOWDOWN 1.5
#define MIN_SIGMAS 4.0
#define MIN_COST_SHARE 0.2 /* of the least difference that matters */
#define MIN_PEER_COUNT 3   /* with fewer, the next packet sizes are taken in */
#define MAX_CLASS_DISTANCE 2
/* From this size on the time of a packet follows its size. Below, it may be all latency. */
#define LARGE_PACKET_BYTES 1e6
#define MAX_KEPT_LINKS 256
#define FEMTOSECONDS_PER_NS 1e6

const mf_table_decl links_table = {
    .name = "rank_links",
    .help = "The links that lose most time against links of the same transport and packet size.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("src_rank", "", "The global rank that reported the transfers."),
        MF_INT_COLUMN("dst_rank", "", "The global rank at the other end; empty when unknown."),
        MF_STR_COLUMN("transport", "HCCS, PCIE, SIO or RDMA."),
        MF_INT_COLUMN("slow", "", "1 when the link stands out and the time lost matters."),
        MF_US_COLUMN("lost_us",
                     "Its transit time less that of a usual link for the same transfers."),
        MF_REAL_COLUMN("bandwidth_gb_s", "GB/s", "Its bytes over its transit time."),
        MF_REAL_COLUMN("usual_gb_s", "GB/s", "The same for the median of the links like it."),
        MF_INT_COLUMN("size_bytes", "B", "What it moved in the transfers that were compared."),
        MF_INT_COLUMN("packet_bytes", "B", "The mean size of a packet."),
        MF_INT_COLUMN("peers", "", "The links that it was compared with."),
        MF_STR_COLUMN("group", "A communication group that uses it."),
        MF_INT_COLUMN("dst_in_group", "", "The other end, as numbered within that group.")),
};

/* The links of one transport and packet size. */
typedef struct size_class {
    numbers paces_fs; /* per byte, ascending once all are in */
    int64_t sigma_fs;
    double size_bytes, packet_count;
} size_class;

typedef struct link_judge {
    job *job;
    mf_groups class_keys, member_keys; /* by transport and size; by group and number within it */
    MF_VECTOR(size_class) classes;
    numbers members; /* global ranks */
    judged_links kept;
} link_judge;

static packed rows_of(const job *owner, const link_record *record)
{
    return packed_open(mf_text(owner->ctx, record->packed), LINK_FIELD_COUNT);
}

static bool leaves_device(const job *owner, const link_record *record, const packed *rows,
                          size_t row)
{
    return packed_at(rows, row, LINK_SOURCE) != packed_at(rows, row, LINK_TARGET) &&
           !mf_equal(mf_text(owner->ctx, record->transport), "LOCAL");
}

static int64_t pace_fs(const packed *rows, size_t row)
{
    return scaled_ns(packed_at(rows, row, LINK_TIME),
                     FEMTOSECONDS_PER_NS / (double)MF_MAX(packed_at(rows, row, LINK_BYTES), 1));
}

static void add_member(link_judge *self, mf_str group, int64_t number, int64_t global)
{
    if (mf_groups_add(&self->member_keys, MF_KEY(group, number)) == self->members.count)
        *MF_PUSH(self->job->ctx, &self->members) = global;
}

static void add_declared_members(link_judge *self)
{
    mf_context *ctx = self->job->ctx;
    const mf_table *groups = mf_table_find(ctx, groups_table.name);
    for (size_t row = 0; groups && row < groups->row_count; row++) {
        const mf_str group = mf_strs(ctx, groups, "group")[row];
        if (group == MF_NULL_STR)
            continue;
        const numbers ranks = numbers_in(ctx, mf_text(ctx, mf_strs(ctx, groups, "ranks")[row]));
        for (size_t i = 0; i < ranks.count; i++)
            add_member(self, group, (int64_t)i, ranks.items[i]);
        mf_free(ctx, ranks.items);
    }
}

/* A rank reports its own number within each group, which maps the groups that nobody declares. */
static void survey_record(link_judge *self, const link_record *record)
{
    mf_context *ctx = self->job->ctx;
    const packed rows = rows_of(self->job, record);
    for (size_t row = 0; row < rows.count; row++) {
        add_member(self, record->group, packed_at(&rows, row, LINK_SOURCE),
                   self->job->ranks.items[record->rank].unit.rank);
        if (!leaves_device(self->job, record, &rows, row))
            continue;
        const uint32_t place = mf_groups_add(
            &self->class_keys, MF_KEY(record->transport, packed_at(&rows, row, LINK_SIZE_CLASS)));
        size_class *like = place < self->classes.count ? &self->classes.items[place]
                                                       : MF_PUSH(ctx, &self->classes);
        *MF_PUSH(ctx, &like->paces_fs) = pace_fs(&rows, row);
        like->size_bytes += (double)packed_at(&rows, row, LINK_BYTES);
        like->packet_count += (double)packed_at(&rows, row, LINK_PACKETS);
    }
}

/* The nearest class with enough other links, else the one with the most; NULL without any. */
static const size_class *class_to_compare(const link_judge *self, mf_str transport, int64_t own,
                                          size_t *peer_count)
{
    const size_class *best = NULL;
    *peer_count = 0;
    for (int64_t tried = 0; tried <= 2 * MAX_CLASS_DISTANCE && *peer_count < MIN_PEER_COUNT;
         tried++) {
        const int64_t distance = tried % 2 ? -(tried + 1) / 2 : tried / 2;
        const uint32_t place =
            mf_groups_find(&self->class_keys, MF_KEY(transport, mf_add_ns(own, distance)));
        const size_t count = place < self->classes.count
                                 ? self->classes.items[place].paces_fs.count - (tried == 0)
                                 : 0;
        if (count > *peer_count) {
            *peer_count = count;
            best = &self->classes.items[place];
        }
    }
    return best;
}

static void add_transfers(const link_judge *self, judged_link *link, const packed *rows, size_t row)
{
    size_t peer_count = 0;
    const size_class *like =
        class_to_compare(self, link->transport, packed_at(rows, row, LINK_SIZE_CLASS), &peer_count);
    if (!like)
        return;
    const numbers *paces = &like->paces_fs;
    const int64_t usual_fs = peer_count < paces->count
                                 ? median_of_others(paces->items, paces->count, pace_fs(rows, row))
                                 : mf_quantile_sorted(paces->items, paces->count, 0.5);
    const int64_t size_bytes = packed_at(rows, row, LINK_BYTES);
    const int64_t packet_count = packed_at(rows, row, LINK_PACKETS);
    const double usual_packet_bytes = like->size_bytes / MF_MAX(like->packet_count, 1);
    const double small_bytes =
        (double)packet_count * MF_MIN(usual_packet_bytes, LARGE_PACKET_BYTES);
    const double to_ns = MF_MAX((double)size_bytes, small_bytes) / FEMTOSECONDS_PER_NS;
    link->size_bytes = mf_add_ns(link->size_bytes, size_bytes);
    link->packet_count = mf_add_ns(link->packet_count, packet_count);
    link->time_ns = mf_add_ns(link->time_ns, packed_at(rows, row, LINK_TIME));
    link->usual_ns = mf_add_ns(link->usual_ns, scaled_ns(usual_fs, to_ns));
    link->scatter_ns = mf_add_ns(link->scatter_ns, scaled_ns(like->sigma_fs, to_ns));
    link->peer_count = MF_MAX(link->peer_count, peer_count);
}

int64_t captured_ns(const job *self, const judged_link *link)
{
    const verdict *of = &self->ranks.items[link->source].verdict;
    return verdict_total_ns(of, of->value_ns[MEASURE_LENGTH]);
}

/* An RDMA transfer ends with a handshake, so its time includes the wait for a late rank. */
static bool waits_for_slow_rank(const job *self, const judged_link *link)
{
    const uint32_t target = job_find_rank(self, link->target);
    const verdict *of = target == NO_INDEX ? NULL : &self->ranks.items[target].verdict;
    return of && of->is_slow && mf_equal(mf_text(self->ctx, link->transport), "RDMA") &&
           lost_ns(link) / 2 < verdict_total_ns(of, excess_ns(of, MEASURE_OWN));
}

static bool is_slow(const job *self, const judged_link *link)
{
    return mf_ratio(link->time_ns, link->usual_ns) >= MIN_SLOWDOWN &&
           (double)lost_ns(link) > MIN_SIGMAS * (double)link->scatter_ns &&
           (double)lost_ns(link) >
               MIN_COST_SHARE * self->min_difference * (double)captured_ns(self, link) &&
           !waits_for_slow_rank(self, link);
}

static bool is_worse(const judged_link *a, const judged_link *b)
{
    return a->is_slow != b->is_slow ? a->is_slow : lost_ns(a) > lost_ns(b);
}

static void keep_link(link_judge *self, const judged_link *link)
{
    judged_links *kept = &self->kept;
    if (kept->count < MAX_KEPT_LINKS)
        (void)MF_PUSH(self->job->ctx, kept);
    else if (!is_worse(link, &kept->items[kept->count - 1]))
        return;
    size_t place = kept->count - 1;
    for (; place > 0 && is_worse(link, &kept->items[place - 1]); place--)
        kept->items[place] = kept->items[place - 1];
    kept->items[place] = *link;
}

/* The records of one rank. A link that several groups use is one link. */
static void judge_rank(link_judge *self, const link_record *records, size_t count)
{
    mf_context *ctx = self->job->ctx;
    mf_groups keys = mf_groups_create(ctx, 3);
    judged_links links = {0};
    for (const link_record *record = records; record < records + count; record++) {
        const packed rows = rows_of(self->job, record);
        for (size_t row = 0; row < rows.count; row++) {
            if (!leaves_device(self->job, record, &rows, row))
                continue;
            const int64_t number = packed_at(&rows, row, LINK_TARGET);
            const uint32_t member =
                mf_groups_find(&self->member_keys, MF_KEY(record->group, number));
            const int64_t target =
                member < self->members.count ? self->members.items[member] : MF_NULL_INT;
            const uint32_t place = mf_groups_add(
                &keys, member == MF_NO_GROUP ? MF_KEY(record->transport, record->group, number)
                                             : MF_KEY(record->transport, NONE, target));
            if (place >= links.count)
                *MF_PUSH(ctx, &links) =
                    (judged_link){record->rank, target, number, record->group, record->transport};
            add_transfers(self, &links.items[place], &rows, row);
        }
    }
    for (judged_link *link = links.items; link < links.items + links.count; link++) {
        link->is_slow = is_slow(self->job, link);
        if (link->peer_count > 0)
            keep_link(self, link);
    }
    mf_groups_release(&keys);
    mf_free(ctx, links.items);
}

static double gigabytes_per_second(int64_t size_bytes, int64_t time_ns)
{
    return (double)scaled_ns(1000, mf_ratio(size_bytes, time_ns)) / 1000;
}

static void write_links(const link_judge *self)
{
    mf_context *ctx = self->job->ctx;
    for (const judged_link *at = self->kept.items; at < self->kept.items + self->kept.count; at++)
        MF_APPEND(
            ctx, mf_table_create(ctx, &links_table),
            mf_cell_int(self->job->ranks.items[at->source].unit.rank), mf_cell_int(at->target),
            mf_cell_str(at->transport), mf_cell_int(at->is_slow), mf_cell_int(lost_ns(at)),
            mf_cell_real(gigabytes_per_second(at->size_bytes, at->time_ns)),
            mf_cell_real(gigabytes_per_second(at->size_bytes, at->usual_ns)),
            mf_cell_int(at->size_bytes), mf_cell_int(at->size_bytes / MF_MAX(at->packet_count, 1)),
            mf_cell_count(at->peer_count), mf_cell_str(at->group),
            mf_cell_int(at->target_in_group));
}

void judge_links(job *self)
{
    mf_context *ctx = self->ctx;
    link_judge state = {.job = self,
                        .class_keys = mf_groups_create(ctx, 2),
                        .member_keys = mf_groups_create(ctx, 2)};
    for (size_t i = 0; i < self->links.count; i++)
        survey_record(&state, &self->links.items[i]);
    add_declared_members(&state);
    for (size_class *at = state.classes.items; at < state.classes.items + state.classes.count;
         at++) {
        mf_sort_ints(ctx, at->paces_fs.items, at->paces_fs.count);
        /* Among few links, a slow one would widen the scatter itself. */
        if (at->paces_fs.count > MIN_PEER_COUNT + 1)
            at->sigma_fs = mf_robust_sigma(ctx, at->paces_fs.items, at->paces_fs.count);
    }
    for (size_t first = 0, end = 0; first < self->links.count; first = end) {
        while (end < self->links.count &&
               self->links.items[end].rank == self->links.items[first].rank)
            end++;
        judge_rank(&state, &self->links.items[first], end - first);
    }
    for (size_t i = 0; i < state.classes.count; i++)
        mf_free(ctx, state.classes.items[i].paces_fs.items);
    self->has_links = state.kept.count > 0;
    write_links(&state);
    report_slow_links(self, &state.kept);
}
