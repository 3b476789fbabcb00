#include "launch.h"

#include "kernel.h"
#include "program.h"
#include <moeflow/sdk/general/number.h>
#include <stdlib.h>

/* Standard deviations of speed, and the widest skews, at noise 1. */
static const double DEVICE_SPREAD = 0.006, CORE_SPREAD = 0.01;
static const double LAUNCH_SKEW_NS = 2500, CORE_SKEW_NS = 700, WARMUP_SKEW_NS = 150000;
/* In a healthy launch the last rank ends at most this share of the wall time behind the median. */
static const double HEALTHY_LAG = 0.04;

enum stream { STREAM_SPEED, STREAM_LINK, STREAM_COUNTER, STREAM_LOAD, STREAM_SPLIT, STREAM_NOISE };

static seeded machine_stream(const launch *self, enum stream purpose, int rank)
{
    return seeded_branch(seeded_branch((seeded){(uint64_t)self->plan->seed}, purpose), rank);
}

static seeded launch_stream(const launch *self, enum stream purpose, int rank)
{
    return seeded_branch(machine_stream(self, purpose, rank), self->id);
}

launch launch_create(const scenario *plan)
{
    const size_t rank_count = (size_t)plan->rank_count;
    const size_t core_count = rank_count * GROUP_COUNT * (size_t)plan->unit_count;
    return (launch){.plan = plan,
                    .devices = allocate_zeroed(rank_count, sizeof(device)),
                    .records = allocate_zeroed(core_count, MAX_RECORDS * sizeof(record))};
}

void launch_release(launch *self)
{
    free(self->devices);
    free(self->records);
}

/* Experts differ widely and ranks much less, as they do once a placement has been balanced. */
static void draw_tokens(const launch *self, device *rank)
{
    const scenario *plan = self->plan;
    seeded random = launch_stream(self, STREAM_LOAD, rank->rank);
    const int idle_count = plan->loads == LOADS_SPARSE ? plan->expert_count / 2 : 0;
    const int first_idle = (int)seeded_int(&random, 0, plan->expert_count - 1);
    double weights[MAX_EXPERTS], weight_sum = 0;
    for (int expert = 0; expert < plan->expert_count; expert++) {
        const bool is_idle = (expert + first_idle) % plan->expert_count < idle_count;
        weights[expert] = is_idle ? 0 : 1 + self->load_spread * seeded_real(&random, -1, 1);
        weight_sum += weights[expert];
    }
    const double rank_tokens = plan->tokens * (plan->expert_count - idle_count) *
                               (1 + self->load_spread * seeded_real(&random, -0.3, 0.3));
    for (int expert = 0; expert < plan->expert_count; expert++)
        rank->tokens[expert] = (int)(rank_tokens * weights[expert] / weight_sum + 0.5);
}

static void reset_device(const launch *self, int rank_id)
{
    const scenario *plan = self->plan;
    device *rank = &self->devices[rank_id];
    *rank = (device){.rank = rank_id, .send_slowness = 1};
    draw_tokens(self, rank);

    seeded speeds = machine_stream(self, STREAM_SPEED, rank_id);
    seeded noise = launch_stream(self, STREAM_NOISE, rank_id);
    double slowness = 1 + DEVICE_SPREAD * plan->noise * seeded_bell(&speeds);
    double start_ns = plan->noise * seeded_real(&noise, 0, LAUNCH_SKEW_NS);
    if (self->id < plan->warmup_count) {
        slowness *= seeded_real(&noise, 1.1, 1.8);
        start_ns += seeded_real(&noise, 0, WARMUP_SKEW_NS);
    }
    size_t core_index = (size_t)rank_id * GROUP_COUNT * (size_t)plan->unit_count;
    for (int group = 0; group < GROUP_COUNT; group++) {
        for (int unit = 0; unit < plan->unit_count; unit++) {
            core *fresh = &rank->cores[group][unit];
            fresh->entry_ns =
                (int64_t)(start_ns + plan->noise * seeded_real(&noise, 0, CORE_SKEW_NS));
            fresh->slowness = slowness * (1 + CORE_SPREAD * plan->noise * seeded_bell(&speeds));
            fresh->noise = plan->noise;
            fresh->random = (seeded){seeded_bits(&noise)};
            fresh->records = &self->records[core_index++ * MAX_RECORDS];
        }
    }
}

static bool slows_core(const cause *planted, int group, int unit)
{
    if (planted->kind == SLOW_DEVICE)
        return planted->part == PART_ALL || group == CUBE;
    return planted->kind == SLOW_CORE && group == planted->group && unit == planted->unit;
}

static void plant(const launch *self, const cause *planted)
{
    device *rank = &self->devices[planted->rank];
    if (planted->kind == HOT_EXPERT)
        rank->tokens[planted->expert] += (int)(planted->excess * self->plan->tokens);
    if (planted->kind == SLOW_SENDER)
        rank->send_slowness *= 1 + planted->excess;
    for (int group = 0; group < GROUP_COUNT; group++) {
        for (int unit = 0; unit < self->plan->unit_count; unit++) {
            if (planted->kind == LATE_RANK)
                rank->cores[group][unit].entry_ns += (int64_t)(planted->excess * 1000);
            if (slows_core(planted, group, unit))
                rank->cores[group][unit].slowness *= 1 + planted->excess;
        }
    }
}

int64_t launch_run(launch *self, cause_set causes)
{
    const scenario *plan = self->plan;
    for (int rank = 0; rank < plan->rank_count; rank++)
        reset_device(self, rank);
    for (int index = 0; index < plan->cause_count; index++)
        if (causes >> index & 1)
            plant(self, &plan->causes[index]);

    device *const end = self->devices + plan->rank_count;
    for (device *rank = self->devices; rank < end; rank++)
        kernel_send_tokens(self, rank);
    for (device *rank = self->devices; rank < end; rank++) {
        kernel_receive_tokens(self, rank);
        kernel_gmm1(self, rank);
        kernel_gmm2(self, rank);
        kernel_send_status(self, rank);
    }
    self->start_ns = INT64_MAX;
    self->end_ns = 0;
    for (device *rank = self->devices; rank < end; rank++) {
        kernel_combine(self, rank);
        self->end_ns = MF_MAX(self->end_ns, launch_latest_ns(self, rank, CUBE, VECTOR_SEND));
        for (int group = 0; group < GROUP_COUNT; group++)
            for (int unit = 0; unit < plan->unit_count; unit++)
                self->start_ns = MF_MIN(self->start_ns, rank->cores[group][unit].entry_ns);
    }
    return self->end_ns - self->start_ns;
}

static int compare_times(const void *a, const void *b)
{
    return MF_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static double healthy_lag(launch *self)
{
    const int64_t wall_ns = launch_run(self, 0);
    const int rank_count = self->plan->rank_count;
    int64_t done_ns[MAX_RANKS];
    for (int rank = 0; rank < rank_count; rank++)
        done_ns[rank] = self->devices[rank].status_sent_ns;
    qsort(done_ns, (size_t)rank_count, sizeof done_ns[0], compare_times);
    const int64_t median_ns = done_ns[(rank_count - 1) / 2];
    return mf_ratio(done_ns[rank_count - 1] - median_ns, wall_ns);
}

double launch_select(launch *self, int id)
{
    self->id = id;
    self->load_spread = self->plan->loads == LOADS_EVEN ? 0 : 0.7;
    double lag = healthy_lag(self);
    while (lag > HEALTHY_LAG && self->load_spread > 0.02) {
        self->load_spread *= 0.8;
        lag = healthy_lag(self);
    }
    return lag;
}

int launch_tokens_from(const launch *self, int sender, const device *receiver, int expert)
{
    const int rank_count = self->plan->rank_count, tokens = receiver->tokens[expert];
    seeded random = seeded_branch(launch_stream(self, STREAM_SPLIT, receiver->rank), expert);
    const int turn = (sender + (int)seeded_int(&random, 0, rank_count - 1)) % rank_count;
    return tokens * (turn + 1) / rank_count - tokens * turn / rank_count;
}

int launch_tokens_sent(const launch *self, int sender, int expert)
{
    int tokens = 0;
    for (int receiver = 0; receiver < self->plan->rank_count; receiver++)
        tokens += launch_tokens_from(self, sender, &self->devices[receiver], expert);
    return tokens;
}

int launch_first_sender(const launch *self, int unit)
{
    const int rank_count = self->plan->rank_count, unit_count = self->plan->unit_count;
    return unit * (rank_count / unit_count) + MF_MIN(unit, rank_count % unit_count);
}

int launch_tokens_received(const launch *self, const device *receiver, int unit, int expert)
{
    int tokens = 0;
    for (int sender = launch_first_sender(self, unit); sender < launch_first_sender(self, unit + 1);
         sender++)
        tokens += launch_tokens_from(self, sender, receiver, expert);
    return tokens;
}

int64_t launch_latency_ns(const launch *self, int sender, int receiver)
{
    if (sender == receiver)
        return 500;
    seeded random = seeded_branch(machine_stream(self, STREAM_LINK, sender), receiver);
    const bool is_same_server = sender / 16 == receiver / 16;
    return (is_same_server ? 1400 : 2000) +
           (int64_t)(self->plan->noise * seeded_real(&random, 0, 400));
}

int64_t launch_cycle(const launch *self, int rank, int64_t time_ns)
{
    seeded random = machine_stream(self, STREAM_COUNTER, rank);
    return seeded_int(&random, 1000000000000, 9000000000000) +
           time_ns * self->plan->counter_mhz / 1000;
}

int64_t launch_latest_ns(const launch *self, const device *rank, int first_group, int last_group)
{
    int64_t latest_ns = 0;
    for (int group = first_group; group <= last_group; group++)
        for (int unit = 0; unit < self->plan->unit_count; unit++)
            latest_ns = MF_MAX(latest_ns, rank->cores[group][unit].now_ns);
    return latest_ns;
}
