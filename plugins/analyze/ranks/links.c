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
    /* The columns of the records. */
    const mf_str *groups, *transports;
    const int64_t *sources, *targets, *size_classes, *packets, *sizes_bytes, *times_ns;
    mf_groups class_keys, member_keys; /* by transport and size; by group and number within it */
    MF_VECTOR(size_class) classes;
    numbers members; /* global ranks */
    judged_links kept;
} link_judge;

static bool leaves_device(const link_judge *self, size_t row)
{
    return self->sources[row] != self->targets[row] &&
           !mf_equal(mf_text(self->job->ctx, self->transports[row]), "LOCAL");
}

static int64_t pace_fs(const link_judge *self, size_t row)
{
    return mf_scaled_ns(self->times_ns[row],
                        FEMTOSECONDS_PER_NS / (double)MF_MAX(self->sizes_bytes[row], 1));
}

static void add_member(link_judge *self, mf_str group, int64_t number, int64_t global)
{
    if (mf_groups_add(&self->member_keys, MF_KEY(group, number)) == self->members.count)
        *MF_PUSH(self->job->ctx, &self->members) = global;
}

static void add_declared_members(link_judge *self)
{
    const mf_job_groups groups = mf_job_read_groups(&self->job->model);
    for (const mf_job_group *at = groups.items; at < groups.items + groups.count; at++) {
        for (size_t i = 0; at->name != MF_NULL_STR && i < at->ranks.count; i++)
            add_member(self, at->name, (int64_t)i, at->ranks.items[i]);
        mf_free(self->job->ctx, at->ranks.items);
    }
}

/* A rank reports its own number within each group, which maps the groups that nobody declares. */
static void survey_record(link_judge *self, uint32_t owner, size_t row)
{
    mf_context *ctx = self->job->ctx;
    add_member(self, self->groups[row], self->sources[row],
               self->job->ranks.items[owner].worker.rank);
    if (!leaves_device(self, row))
        return;
    const uint32_t place =
        mf_groups_add(&self->class_keys, MF_KEY(self->transports[row], self->size_classes[row]));
    size_class *like =
        place < self->classes.count ? &self->classes.items[place] : MF_PUSH(ctx, &self->classes);
    *MF_PUSH(ctx, &like->paces_fs) = pace_fs(self, row);
    like->size_bytes += (double)self->sizes_bytes[row];
    like->packet_count += (double)self->packets[row];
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

static void add_transfers(const link_judge *self, judged_link *link, size_t row)
{
    size_t peer_count = 0;
    const size_class *like =
        class_to_compare(self, link->transport, self->size_classes[row], &peer_count);
    if (!like)
        return;
    const numbers *paces = &like->paces_fs;
    const int64_t usual_fs =
        peer_count < paces->count
            ? mf_median_of_others(paces->items, paces->count, pace_fs(self, row))
            : mf_quantile_sorted(paces->items, paces->count, 0.5);
    const int64_t size_bytes = self->sizes_bytes[row];
    const int64_t packet_count = self->packets[row];
    const double usual_packet_bytes = like->size_bytes / MF_MAX(like->packet_count, 1);
    const double small_bytes =
        (double)packet_count * MF_MIN(usual_packet_bytes, LARGE_PACKET_BYTES);
    const double to_ns = MF_MAX((double)size_bytes, small_bytes) / FEMTOSECONDS_PER_NS;
    link->size_bytes = mf_add_ns(link->size_bytes, size_bytes);
    link->packet_count = mf_add_ns(link->packet_count, packet_count);
    link->time_ns = mf_add_ns(link->time_ns, self->times_ns[row]);
    link->usual_ns = mf_add_ns(link->usual_ns, mf_scaled_ns(usual_fs, to_ns));
    link->scatter_ns = mf_add_ns(link->scatter_ns, mf_scaled_ns(like->sigma_fs, to_ns));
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
    const uint32_t target = mf_job_find_worker(&self->model, link->target);
    const verdict *of = target == MF_NO_GROUP ? NULL : &self->ranks.items[target].verdict;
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
static void judge_rank(link_judge *self, uint32_t owner, const uint32_t *rows, size_t count)
{
    mf_context *ctx = self->job->ctx;
    mf_groups keys = mf_groups_create(ctx, 3);
    judged_links links = {0};
    for (const uint32_t *row = rows; row < rows + count; row++) {
        if (!leaves_device(self, *row))
            continue;
        const mf_str group = self->groups[*row], transport = self->transports[*row];
        const int64_t number = self->targets[*row];
        const uint32_t member = mf_groups_find(&self->member_keys, MF_KEY(group, number));
        const int64_t target =
            member < self->members.count ? self->members.items[member] : MF_NULL_INT;
        const uint32_t place =
            mf_groups_add(&keys, member == MF_NO_GROUP ? MF_KEY(transport, group, number)
                                                       : MF_KEY(transport, -1, target));
        if (place >= links.count)
            *MF_PUSH(ctx, &links) = (judged_link){owner, target, number, group, transport};
        add_transfers(self, &links.items[place], *row);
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
    return (double)mf_scaled_ns(1000, mf_ratio(size_bytes, time_ns)) / 1000;
}

static void write_links(const link_judge *self)
{
    mf_context *ctx = self->job->ctx;
    for (const judged_link *at = self->kept.items; at < self->kept.items + self->kept.count; at++)
        MF_APPEND(
            ctx, mf_table_create(ctx, &links_table),
            mf_cell_int(self->job->ranks.items[at->source].worker.rank), mf_cell_int(at->target),
            mf_cell_str(at->transport), mf_cell_int(at->is_slow), mf_cell_int(lost_ns(at)),
            mf_cell_real(gigabytes_per_second(at->size_bytes, at->time_ns)),
            mf_cell_real(gigabytes_per_second(at->size_bytes, at->usual_ns)),
            mf_cell_int(at->size_bytes), mf_cell_int(at->size_bytes / MF_MAX(at->packet_count, 1)),
            mf_cell_count(at->peer_count), mf_cell_str(at->group),
            mf_cell_int(at->target_in_group));
}

/* The rows that count, by rank. The sources ascend in both tables. */
static mf_buckets records_by_rank(const job *self, const mf_table *table)
{
    mf_context *ctx = self->ctx;
    const int64_t *sources = mf_ints(ctx, table, "source"),
                  *places = mf_ints(ctx, table, "capture");
    const mf_job_capture *first = self->model.captures.items;
    uint32_t *owners = MF_NEW(ctx, uint32_t, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        while ((int64_t)first->source < sources[row])
            first++;
        const mf_job_capture *own = first + places[row];
        owners[row] = own->flags & MF_CAPTURE_GIVES_LINKS ? own->worker : MF_NO_GROUP;
    }
    const mf_buckets records = mf_bucket_rows(ctx, owners, table->row_count, self->ranks.count);
    mf_free(ctx, owners);
    return records;
}

void judge_links(job *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *table = mf_table_find(ctx, link_records_table.name);
    if (!table)
        return;
    link_judge state = {.job = self,
                        .groups = mf_strs(ctx, table, "group"),
                        .transports = mf_strs(ctx, table, "transport"),
                        .sources = mf_ints(ctx, table, "src_in_group"),
                        .targets = mf_ints(ctx, table, "dst_in_group"),
                        .size_classes = mf_ints(ctx, table, "size_class"),
                        .packets = mf_ints(ctx, table, "packets"),
                        .sizes_bytes = mf_ints(ctx, table, "size_bytes"),
                        .times_ns = mf_ints(ctx, table, "time_ns"),
                        .class_keys = mf_groups_create(ctx, 2),
                        .member_keys = mf_groups_create(ctx, 2)};
    const mf_buckets records = records_by_rank(self, table);
    for (uint32_t owner = 0; owner < records.count; owner++) {
        for (size_t i = 0; i < mf_bucket_size(&records, owner); i++)
            survey_record(&state, owner, mf_bucket(&records, owner)[i]);
    }
    add_declared_members(&state);
    for (size_class *at = state.classes.items; at < state.classes.items + state.classes.count;
         at++) {
        mf_sort_ints(ctx, at->paces_fs.items, at->paces_fs.count);
        /* Among few links, a slow one would widen the scatter itself. */
        if (at->paces_fs.count > MIN_PEER_COUNT + 1)
            at->sigma_fs = mf_robust_sigma(ctx, at->paces_fs.items, at->paces_fs.count);
    }
    for (uint32_t owner = 0; owner < records.count; owner++)
        judge_rank(&state, owner, mf_bucket(&records, owner), mf_bucket_size(&records, owner));
    for (size_t i = 0; i < state.classes.count; i++)
        mf_free(ctx, state.classes.items[i].paces_fs.items);
    self->has_links = state.kept.count > 0;
    write_links(&state);
    report_slow_links(self, &state.kept);
}
