#include <math.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/vendor/hccl.h>
#include <string.h>

#define NO_RANK INT64_C(4294967295)
/* The tasks after its last payload that still belong to an RDMA transfer. */
#define P2P_HANDSHAKE_TASKS 2
#define COLLECTIVE_HANDSHAKE_TASKS 4
/* Keeps the conversion of a damaged time defined. */
#define MAX_OFFSET_NS 4e18

const mf_table_decl mf_hccl_request_table = {
    .name = "hccl_request",
    .help = "Asks the msprof input for hccl_ops and hccl_tasks.",
    .columns = MF_COLUMNS(
        MF_STR_COLUMN("stored", "What earlier results are worth: prefer, fallback or never.")),
};

/* Planes are numbered in order of first appearance. */
typedef struct plane_index {
    mf_buckets planes_of_op, tasks_of_plane;
} plane_index;

typedef struct plane {
    const uint32_t *tasks;
    size_t count;
} plane;

typedef struct known_words {
    mf_str memcpy, reduce_inline, notify_wait, payload, sdma, rdma;
    mf_str on_chip, hccs, hccs_switch, pcie, sio;
} known_words;

struct mf_hccl {
    mf_context *ctx;
    bool is_legacy;
    known_words words;
    const mf_str *op_names;
    const int64_t *first_runs, *origins_ns;
    size_t op_count, task_count;
    const int64_t *ops, *planes, *masters, *src_ranks, *dst_ranks, *sizes_bytes;
    const double *offsets_ns, *durations_ns;
    const mf_str *names, *transports, *links, *rdma_types;
    plane_index by_op, by_first_run;
    mf_hccl_transfers transfers;
};

void mf_hccl_request(mf_context *ctx, const char *stored)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_hccl_request_table), mf_cell_text(stored));
}

const char *mf_hccl_transport_name(mf_hccl_transport transport)
{
    static const char *const names[] = {"RDMA", "HCCS", "PCIE", "SDMA", "SIO", "LOCAL"};
    return names[transport];
}

static plane_index index_planes(const mf_hccl *self, bool joins_runs)
{
    mf_context *ctx = self->ctx;
    mf_groups keys = mf_groups_create(ctx, 2);
    MF_VECTOR(uint32_t) op_of_plane = {0};
    uint32_t *plane_of_task = MF_NEW(ctx, uint32_t, self->task_count);
    for (size_t task = 0; task < self->task_count; task++) {
        const int64_t op = joins_runs ? self->first_runs[self->ops[task]] : self->ops[task];
        const bool continues = task > 0 && self->ops[task] == self->ops[task - 1] &&
                               self->planes[task] == self->planes[task - 1];
        plane_of_task[task] = continues ? plane_of_task[task - 1]
                                        : mf_groups_add(&keys, MF_KEY(op, self->planes[task]));
        if (plane_of_task[task] >= op_of_plane.count)
            *MF_PUSH(ctx, &op_of_plane) = (uint32_t)op;
    }
    const plane_index index = {mf_bucket_rows(ctx, op_of_plane.items, keys.count, self->op_count),
                               mf_bucket_rows(ctx, plane_of_task, self->task_count, keys.count)};
    mf_free(ctx, plane_of_task);
    mf_free(ctx, op_of_plane.items);
    mf_groups_release(&keys);
    return index;
}

static plane plane_at(const plane_index *index, size_t op, size_t place)
{
    const uint32_t number = mf_bucket(&index->planes_of_op, op)[place];
    return (plane){mf_bucket(&index->tasks_of_plane, number),
                   mf_bucket_size(&index->tasks_of_plane, number)};
}

mf_hccl *mf_hccl_open(mf_context *ctx)
{
    const mf_table *ops = mf_table_find(ctx, "hccl_ops");
    const mf_table *tasks = mf_table_find(ctx, "hccl_tasks");
    if (!ops || !tasks || tasks->row_count == 0)
        return NULL;
    mf_hccl *self = MF_NEW(ctx, mf_hccl, 1);
    *self = (mf_hccl){.ctx = ctx,
                      .is_legacy = mf_equal(mf_option_text(ctx, "plane_rule"), "legacy"),
                      .words = {.memcpy = mf_intern(ctx, "Memcpy"),
                                .reduce_inline = mf_intern(ctx, "Reduce_Inline"),
                                .notify_wait = mf_intern(ctx, "Notify_Wait"),
                                .payload = mf_intern(ctx, "RDMA_SEND_PAYLOAD"),
                                .sdma = mf_intern(ctx, "SDMA"),
                                .rdma = mf_intern(ctx, "RDMA"),
                                .on_chip = mf_intern(ctx, "ON_CHIP"),
                                .hccs = mf_intern(ctx, "HCCS"),
                                .hccs_switch = mf_intern(ctx, "HCCS_SW"),
                                .pcie = mf_intern(ctx, "PCIE"),
                                .sio = mf_intern(ctx, "SIO")},
                      .op_names = mf_strs(ctx, ops, "name"),
                      .first_runs = mf_ints(ctx, ops, "first_run"),
                      .origins_ns = mf_ints(ctx, ops, "origin_ns"),
                      .op_count = ops->row_count,
                      .task_count = tasks->row_count,
                      .ops = mf_ints(ctx, tasks, "op"),
                      .planes = mf_ints(ctx, tasks, "plane"),
                      .masters = mf_ints(ctx, tasks, "is_master"),
                      .src_ranks = mf_ints(ctx, tasks, "src_rank"),
                      .dst_ranks = mf_ints(ctx, tasks, "dst_rank"),
                      .sizes_bytes = mf_ints(ctx, tasks, "size_bytes"),
                      .offsets_ns = mf_reals(ctx, tasks, "offset_ns"),
                      .durations_ns = mf_reals(ctx, tasks, "duration_ns"),
                      .names = mf_strs(ctx, tasks, "name"),
                      .transports = mf_strs(ctx, tasks, "transport"),
                      .links = mf_strs(ctx, tasks, "link"),
                      .rdma_types = mf_strs(ctx, tasks, "rdma_type")};
    self->by_op = index_planes(self, false);
    bool has_repeats = false;
    for (size_t op = 0; op < self->op_count; op++)
        has_repeats |= self->first_runs[op] != (int64_t)op;
    self->by_first_run = has_repeats ? index_planes(self, true) : self->by_op;
    return self;
}

mf_hccl *mf_hccl_share(const mf_hccl *hccl)
{
    mf_hccl *copy = MF_NEW(hccl->ctx, mf_hccl, 1);
    *copy = *hccl;
    copy->transfers = (mf_hccl_transfers){0};
    return copy;
}

/* One pass over a plane. */
typedef struct walk {
    mf_hccl *hccl;
    plane plane;
    size_t handshake_tasks;
    bool needs_ranks;
    double transit_ns, wait_ns, sync_ns;
    bool has_transit;
} walk;

static walk begin_walk(mf_hccl *self, size_t op, bool needs_ranks)
{
    const char *name = mf_text(self->ctx, self->op_names[op]);
    const bool is_p2p = strcasestr(name, "send") || strcasestr(name, "receive");
    self->transfers.count = 0;
    return (walk){.hccl = self,
                  .handshake_tasks = is_p2p ? P2P_HANDSHAKE_TASKS : COLLECTIVE_HANDSHAKE_TASKS,
                  .needs_ranks = needs_ranks};
}

static void add_transfer(walk *pass, uint32_t task, mf_hccl_transport transport, int64_t size_bytes,
                         double time_ns)
{
    mf_hccl *self = pass->hccl;
    const int64_t src_rank = self->src_ranks[task];
    const int64_t dst_rank = self->dst_ranks[task] == NO_RANK ? src_rank : self->dst_ranks[task];
    *MF_PUSH(self->ctx, &self->transfers) =
        (mf_hccl_transfer){transport, src_rank, dst_rank, size_bytes, time_ns};
    if (transport == MF_HCCL_LOCAL)
        return;
    pass->transit_ns += time_ns;
    pass->has_transit = true;
}

static mf_hccl_transport transport_of_copy(const known_words *words, mf_str link)
{
    if (link == words->hccs || link == words->hccs_switch)
        return MF_HCCL_HCCS;
    if (link == words->on_chip)
        return MF_HCCL_LOCAL;
    if (link == words->pcie)
        return MF_HCCL_PCIE;
    return link == words->sio ? MF_HCCL_SIO : MF_HCCL_SDMA;
}

/* Returns the place of the next task. A transfer whose handshake the plane lacks is no transfer. */
static size_t take_rdma_transfer(walk *pass, size_t first)
{
    const mf_hccl *self = pass->hccl;
    const uint32_t *tasks = pass->plane.tasks;
    int64_t size_bytes = 0;
    size_t end = first;
    for (; end < pass->plane.count && self->rdma_types[tasks[end]] == self->words.payload; end++)
        size_bytes = mf_add_ns(size_bytes, self->sizes_bytes[tasks[end]]);
    if (end + pass->handshake_tasks > pass->plane.count)
        return end;
    end += pass->handshake_tasks;
    const uint32_t opening = tasks[first];
    const uint32_t closing = tasks[end - 1];
    const int64_t shift_ns =
        mf_length_ns(self->origins_ns[self->ops[opening]], self->origins_ns[self->ops[closing]]);
    add_transfer(pass, opening, MF_HCCL_RDMA, size_bytes,
                 (double)shift_ns + self->offsets_ns[closing] - self->offsets_ns[opening] +
                     self->durations_ns[closing]);
    return end;
}

static bool names_ranks(const mf_hccl *self, uint32_t task)
{
    return self->src_ranks[task] != NO_RANK && self->src_ranks[task] != MF_NULL_INT &&
           self->dst_ranks[task] != MF_NULL_INT;
}

static void walk_plane(walk *pass, plane walked)
{
    const mf_hccl *self = pass->hccl;
    const known_words *words = &self->words;
    pass->plane = walked;
    for (size_t place = 0; place < walked.count;) {
        const uint32_t task = walked.tasks[place++];
        const mf_str name = self->names[task];
        if (pass->needs_ranks && !names_ranks(self, task))
            continue;
        if (self->transports[task] == words->sdma &&
            (name == words->memcpy || name == words->reduce_inline)) {
            add_transfer(pass, task, transport_of_copy(words, self->links[task]),
                         self->sizes_bytes[task], self->durations_ns[task]);
        } else if (self->rdma_types[task] == words->payload) {
            place = take_rdma_transfer(pass, place - 1);
        } else if (name == words->notify_wait) {
            pass->wait_ns += self->durations_ns[task];
            pass->sync_ns += pass->has_transit ? 0 : self->durations_ns[task];
        }
    }
}

const mf_hccl_transfers *mf_hccl_op_transfers(mf_hccl *hccl, size_t op, mf_hccl_scope scope)
{
    const plane_index *index = scope == MF_HCCL_LINKED_RUNS ? &hccl->by_first_run : &hccl->by_op;
    walk pass = begin_walk(hccl, op, scope != MF_HCCL_ALL_TASKS);
    for (size_t place = 0; place < mf_bucket_size(&index->planes_of_op, op); place++)
        walk_plane(&pass, plane_at(index, op, place));
    return &hccl->transfers;
}

/* Offsets from the op's origin. */
typedef struct extent {
    double start_ns, end_ns;
} extent;

/* What one look at all the tasks of an op tells. */
typedef struct survey {
    plane master, legacy_master; /* empty where there is none */
    extent all, of_master;
    double first_master_ns;
} survey;

static survey survey_op(const mf_hccl *self, size_t op)
{
    const size_t plane_count = mf_bucket_size(&self->by_op.planes_of_op, op);
    survey seen = {.all = {INFINITY, -INFINITY}, .first_master_ns = INFINITY};
    uint32_t first_master_task = UINT32_MAX;
    for (size_t place = 0; place < plane_count; place++) {
        const plane current = plane_at(&self->by_op, op, place);
        const uint32_t earlier_master_task = first_master_task;
        extent own = {INFINITY, -INFINITY};
        bool has_rdma = false;
        for (const uint32_t *task = current.tasks; task < current.tasks + current.count; task++) {
            const double start_ns = self->offsets_ns[*task];
            own.start_ns = MF_MIN(own.start_ns, start_ns);
            own.end_ns = MF_MAX(own.end_ns, start_ns + self->durations_ns[*task]);
            has_rdma |= self->transports[*task] == self->words.rdma;
            if (self->masters[*task] == 1) {
                first_master_task = MF_MIN(first_master_task, *task);
                seen.first_master_ns = MF_MIN(seen.first_master_ns, start_ns);
            }
        }
        seen.all =
            (extent){fmin(seen.all.start_ns, own.start_ns), fmax(seen.all.end_ns, own.end_ns)};
        if (first_master_task != earlier_master_task) {
            seen.master = current;
            seen.of_master = own;
        }
        const int64_t id = self->planes[current.tasks[0]];
        if (plane_count == 1 || (id == 0 && has_rdma) || (id == 1 && seen.legacy_master.count == 0))
            seen.legacy_master = current;
    }
    return seen;
}

mf_hccl_times mf_hccl_op_times(mf_hccl *hccl, size_t op)
{
    const survey seen = survey_op(hccl, op);
    const bool is_legacy = hccl->is_legacy || seen.master.count == 0;
    const extent whole = is_legacy ? seen.all : seen.of_master;
    const double start_ns = is_legacy ? seen.all.start_ns : seen.first_master_ns;
    walk pass = begin_walk(hccl, op, false);
    walk_plane(&pass, is_legacy ? seen.legacy_master : seen.master);
    return (mf_hccl_times){
        .start_ns = mf_add_ns(hccl->origins_ns[op],
                              llround(fmax(fmin(start_ns, MAX_OFFSET_NS), -MAX_OFFSET_NS))),
        .elapse_ns = whole.end_ns - whole.start_ns,
        .transit_ns = pass.transit_ns,
        .wait_ns = pass.wait_ns,
        .sync_ns = pass.sync_ns,
        .is_legacy = is_legacy};
}
