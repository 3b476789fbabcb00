/* collectives.csv: the calls of all ranks by kind, group size and message size. */
#include "parts.h"

#include <math.h>
#include <moeflow/sdk/draft/job.h>
#include <moeflow/sdk/draft/search.h>

enum { KEY_RANK, KEY_COLLECTIVE, KEY_GROUP_SIZE, KEY_BYTES, KEY_IS_TRAFFIC, KEY_WIDTH };

typedef struct sorter {
    mf_context *ctx;
    mf_job job;
    const mf_table *messages;
    const mf_str *collectives; /* its columns */
    const int64_t *group_sizes, *sizes_bytes, *bases;
    uint32_t *message_of_call; /* a row of `messages`, or MF_NO_GROUP */
    kind_cache kinds;
    mf_groups rows;
    uint32_t *row_of_call;
    int64_t *transfers_ns; /* by call: the shortest call of its exchange, else its own time */
    bool *is_complete;     /* by call: that exchange has all members of the group */
} sorter;

/* Both tables of a source count their rows from that source's first. */
static void link_messages(sorter *self)
{
    mf_context *ctx = self->ctx;
    self->message_of_call = MF_NEW(ctx, uint32_t, self->job.calls.count);
    for (size_t call = 0; call < self->job.calls.count; call++)
        self->message_of_call[call] = MF_NO_GROUP;
    if (!self->messages)
        return;
    self->collectives = mf_strs(ctx, self->messages, "collective");
    self->group_sizes = mf_ints(ctx, self->messages, "group_size");
    self->sizes_bytes = mf_ints(ctx, self->messages, "size_bytes");
    self->bases = mf_ints(ctx, self->messages, "basis");
    const int64_t *owners = mf_ints(ctx, self->messages, "source");
    for (size_t i = 0; i < self->job.captures.count; i++) {
        const mf_job_capture *capture = &self->job.captures.items[i];
        const int64_t source = (int64_t)capture->source;
        if (i > 0 && capture[-1].source == capture->source)
            continue;
        const size_t first_message = mf_count_below(owners, self->messages->row_count, source);
        mf_packed links = mf_packed_read_source(ctx, &call_messages_table, 1, capture->source);
        for (size_t row = 0, call = capture->source_calls;
             row < links.row_count && call < self->job.calls.count; row++, call++) {
            const int64_t place = mf_packed_at(&links, row, 0);
            if (place >= 0 && (size_t)place < self->messages->row_count - first_message)
                self->message_of_call[call] = (uint32_t)(first_message + (size_t)place);
        }
        mf_packed_release(ctx, &links);
    }
}

/* A call that comes from a list of operators has only its name, and what the rank moved. */
static message message_of(sorter *self, const mf_series *series, uint32_t call)
{
    const uint32_t row = self->message_of_call[call];
    message out = {.collective = mf_call_name(&self->job.calls, series, call).kind,
                   .group_size = MF_NULL_INT,
                   .size_bytes = MF_NULL_INT};
    if (row != MF_NO_GROUP) {
        out.collective = self->collectives[row];
        out.group_size = self->group_sizes[row];
        out.size_bytes = self->sizes_bytes[row];
        out.basis = (size_basis)self->bases[row];
    }
    const known_kind known = look_up_kind(&self->kinds, out.collective);
    out.kind = known.kind;
    out.collective = known.collective;
    const int64_t traffic_bytes = mf_call_bytes(&self->job.calls, call);
    if (out.size_bytes == MF_NULL_INT && out.kind && traffic_bytes > 0) {
        out.size_bytes = traffic_bytes;
        out.basis = SIZE_OF_TRAFFIC;
    }
    return out;
}

static void sort_call(sorter *self, const mf_series *series, uint32_t call,
                      int64_t series_group_size)
{
    const mf_job *job = &self->job;
    const uint32_t exchange = job->exchange_of_call[call];
    const size_t member_count =
        exchange == MF_NO_GROUP ? 1 : mf_bucket_size(&job->exchanges, exchange);
    const bool is_p2p = series->flags & MF_EXCHANGE_P2P;
    const message found = message_of(self, series, call);
    int64_t group_size = found.group_size != MF_NULL_INT ? found.group_size : series_group_size;
    if (group_size == MF_NULL_INT && member_count > 1 && !job->has_missing_ranks)
        group_size = (int64_t)member_count;
    self->is_complete[call] =
        member_count > 1 &&
        (is_p2p || (group_size != MF_NULL_INT && (int64_t)member_count >= group_size));
    const int64_t bytes = message_bytes(found.kind, found.basis, found.size_bytes, group_size);
    self->row_of_call[call] = mf_groups_add(
        &self->rows, MF_KEY(job->workers.items[series->worker].rank, found.collective, group_size,
                            bytes, bytes != MF_NULL_INT && found.basis == SIZE_OF_TRAFFIC));
}

static void find_transfers(sorter *self)
{
    const mf_job *job = &self->job;
    for (uint32_t call = 0; call < job->calls.count; call++)
        self->transfers_ns[call] = mf_call_duration_ns(&job->calls, call);
    for (size_t exchange = 0; exchange < job->exchanges.count; exchange++) {
        const uint32_t *calls = mf_bucket(&job->exchanges, exchange);
        const size_t count = mf_bucket_size(&job->exchanges, exchange);
        int64_t shortest_ns = INT64_MAX;
        for (size_t i = 0; i < count; i++)
            shortest_ns = MF_MIN(shortest_ns, self->transfers_ns[calls[i]]);
        for (size_t i = 0; i < count; i++)
            self->transfers_ns[calls[i]] = shortest_ns;
    }
}

/* As it is declared, or as the traffic of the largest call shows, where padding matters least. Only
 * Ascend's calls, which have serials, know their traffic. */
static int64_t size_of_group(sorter *self, const mf_series *series)
{
    const mf_job *job = &self->job;
    const size_t declared_count = mf_job_group_ranks(job, series->channel).count;
    if (declared_count > 1 || !(series->flags & MF_EXCHANGE_GROUPED))
        return declared_count > 1 ? (int64_t)declared_count : MF_NULL_INT;
    int64_t group_size = MF_NULL_INT;
    int64_t most_bytes = 0;
    for (uint32_t i = 0; i < series->call_count; i++) {
        const uint32_t call = (uint32_t)series->first_call + i;
        const int64_t traffic_bytes = mf_call_bytes(&job->calls, call);
        if (traffic_bytes <= most_bytes ||
            mf_call_name(&job->calls, series, call).serial == MF_NULL_STR)
            continue;
        const message found = message_of(self, series, call);
        const int64_t size =
            group_size_by_traffic(found.kind, found.basis, found.size_bytes, traffic_bytes);
        group_size = size != MF_NULL_INT ? size : group_size;
        most_bytes = size != MF_NULL_INT ? traffic_bytes : most_bytes;
    }
    return group_size;
}

static void sort_calls(sorter *self)
{
    const mf_job *job = &self->job;
    for (size_t call = 0; call < job->calls.count; call++)
        self->row_of_call[call] = MF_NO_GROUP;
    for (const mf_series *series = job->series.items;
         series < job->series.items + job->series.count; series++) {
        if (series->worker == MF_NO_GROUP || series->flags & MF_EXCHANGE_INFERRED)
            continue;
        const int64_t group_size = size_of_group(self, series);
        for (uint32_t i = 0; i < series->call_count; i++) {
            const uint32_t call = (uint32_t)series->first_call + i;
            /* A fused MoE kernel without a message is mostly computing. */
            if (!(series->flags & MF_EXCHANGE_FUSED) || self->message_of_call[call] != MF_NO_GROUP)
                sort_call(self, series, call, group_size);
        }
    }
}

/* Bytes per nanosecond are gigabytes per second. */
static double rate_gb_s(int64_t size_bytes, int64_t time_ns)
{
    return size_bytes != MF_NULL_INT && time_ns > 0 ? mf_ratio(size_bytes, time_ns) : NAN;
}

static void write_row(const sorter *self, const int64_t *key, const uint32_t *calls, size_t count,
                      int64_t *times_ns)
{
    mf_context *ctx = self->ctx;
    int64_t total_ns = 0;
    size_t complete_count = 0;
    for (size_t i = 0; i < count; i++) {
        times_ns[i] = mf_call_duration_ns(&self->job.calls, calls[i]);
        total_ns = mf_add_ns(total_ns, times_ns[i]);
        complete_count += self->is_complete[calls[i]];
    }
    const int64_t median_ns = mf_median(ctx, times_ns, count);
    int64_t least_ns = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        least_ns = MF_MIN(least_ns, self->transfers_ns[calls[i]]);
    /* The odd call at the edge of a capture has no peer, and gets the least. */
    int64_t wait_ns = 0;
    size_t known_count = 0;
    const bool is_measured = 2 * complete_count > count;
    for (size_t i = 0; i < count; i++) {
        const bool is_complete = is_measured && self->is_complete[calls[i]];
        const int64_t transfer_ns = is_complete ? self->transfers_ns[calls[i]] : least_ns;
        wait_ns = mf_add_ns(wait_ns, mf_call_duration_ns(&self->job.calls, calls[i]) - transfer_ns);
        if (is_complete)
            times_ns[known_count++] = transfer_ns;
    }
    const bool is_estimated = !is_measured && key[KEY_BYTES] != MF_NULL_INT &&
                              (count > 1 || self->job.exchange_of_call[*calls] != MF_NO_GROUP);
    const int64_t transfer_ns = is_measured    ? mf_median(ctx, times_ns, known_count)
                                : is_estimated ? least_ns
                                               : MF_NULL_INT;
    const double factor =
        bus_factor(kind_in_name(mf_text(ctx, (mf_str)key[KEY_COLLECTIVE])), key[KEY_GROUP_SIZE]);
    MF_APPEND(ctx, mf_table_create(ctx, &collectives_table), mf_cell_int(key[KEY_RANK]),
              mf_cell_str((mf_str)key[KEY_COLLECTIVE]), mf_cell_int(key[KEY_GROUP_SIZE]),
              mf_cell_int(key[KEY_BYTES]), mf_cell_count(count), mf_cell_int(median_ns),
              mf_cell_real(rate_gb_s(key[KEY_BYTES], median_ns)),
              mf_cell_real(rate_gb_s(key[KEY_BYTES], median_ns) * factor), mf_cell_int(total_ns),
              mf_cell_int(transfer_ns == MF_NULL_INT ? MF_NULL_INT : wait_ns),
              mf_cell_int(transfer_ns),
              mf_cell_real(rate_gb_s(key[KEY_BYTES], transfer_ns) * factor),
              mf_cell_text(is_measured    ? "peers"
                           : is_estimated ? "least"
                                          : NULL),
              mf_cell_text(key[KEY_BYTES] == MF_NULL_INT ? NULL
                           : key[KEY_IS_TRAFFIC]         ? "traffic"
                                                         : "recorded"));
}

const mf_table *write_rates(mf_context *ctx)
{
    sorter self = {ctx, mf_job_read(ctx, NULL), mf_table_find(ctx, messages_table.name),
                   .kinds = kind_cache_create(ctx), .rows = mf_groups_create(ctx, KEY_WIDTH)};
    const size_t call_count = self.job.calls.count;
    self.row_of_call = MF_NEW(ctx, uint32_t, call_count);
    self.transfers_ns = MF_NEW(ctx, int64_t, call_count);
    self.is_complete = MF_NEW(ctx, bool, call_count);
    link_messages(&self);
    find_transfers(&self);
    sort_calls(&self);
    if (self.rows.count == 0)
        return NULL;
    const mf_buckets calls = mf_bucket_rows(ctx, self.row_of_call, call_count, self.rows.count);
    MF_VECTOR(int64_t) times_ns = {0};
    for (size_t row = 0; row < calls.count; row++) {
        while (times_ns.count < mf_bucket_size(&calls, row))
            *MF_PUSH(ctx, &times_ns) = 0;
        write_row(&self, mf_groups_key(&self.rows, row), mf_bucket(&calls, row),
                  mf_bucket_size(&calls, row), times_ns.items);
    }
    mf_table *table = mf_table_create(ctx, &collectives_table);
    mf_table_sort(ctx, table, "rank,collective,group_size,bytes");
    return table;
}
