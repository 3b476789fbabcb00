/* From the kernel's entry until every token has reached its expert's rank. */
#include "kernel.h"

#include "program.h"

static void enter_kernel(core *self)
{
    self->now_ns = self->entry_ns;
    core_begin(self, PROCESSING, 0, 0);
    core_begin(self, D_STAGE, 0, 0);
}

static void enter_vector_part(core *vector)
{
    core_begin(vector, D_AIV, 0, 0);
    core_step(vector, D_INIT_PARAMS, 0, 1.0);
    core_step(vector, D_INIT_STATE, 0, 0.75);
}

static void quantize_shared_tokens(const launch *run, device *rank, core *receiver)
{
    if (run->plan->no_shared)
        return;
    core_step(receiver, D_SHARE_QUANT_CORE, 0, 7.6 * kernel_token_size(run->plan));
    rank->shared_tokens_ready_ns = MF_MAX(rank->shared_tokens_ready_ns, receiver->now_ns);
}

static void send_counts(device *rank, core *sender)
{
    core_work(sender, 4.4);
    rank->counts_sent_ns = MF_MAX(rank->counts_sent_ns, sender->now_ns);
}

static void send_slot(device *rank, core *sender, int expert, double nominal_us)
{
    core_work(sender, nominal_us * rank->send_slowness);
    rank->tokens_sent_ns[expert] = MF_MAX(rank->tokens_sent_ns[expert], sender->now_ns);
}

static void send_deep(const launch *run, device *rank, int unit, const double *slot_us)
{
    core *sender = &rank->cores[VECTOR_SEND][unit], *receiver = &rank->cores[VECTOR_RECV][unit];
    enter_vector_part(receiver);
    quantize_shared_tokens(run, rank, receiver);

    enter_vector_part(sender);
    core_begin(sender, D_SEND_CORE, 0, 0);
    send_counts(rank, sender);
    core_begin(sender, D_SEND, 0, 0);
    for (int expert = 0; expert < run->plan->expert_count; expert++) {
        core_begin(sender, D_MOE_SEND, expert, 0);
        send_slot(rank, sender, expert, slot_us[expert]);
        core_end(sender);
    }
    core_leave(sender, D_SEND_CORE);
}

/* Both vector cores of a unit send, so each has half of the work. */
static void send_shallow(device *rank, int unit, double slot_us)
{
    for (int group = VECTOR_RECV; group <= VECTOR_SEND; group++) {
        core *vector = &rank->cores[group][unit];
        core_step(vector, D_INIT, 0, 1.6);
        core_begin(vector, D_PROCESS, 0, 0);
        send_slot(rank, vector, 0, slot_us / 2);
        send_counts(rank, vector);
    }
}

void kernel_send_tokens(const launch *run, device *rank)
{
    const scenario *plan = run->plan;
    double slot_us[MAX_EXPERTS] = {0};
    for (int expert = 0; expert < plan->expert_count; expert++)
        slot_us[expert] =
            2.5 + 0.17 * kernel_token_size(plan) * launch_tokens_sent(run, rank->rank, expert);
    for (int unit = 0; unit < plan->unit_count; unit++) {
        for (int group = 0; group < GROUP_COUNT; group++)
            enter_kernel(&rank->cores[group][unit]);
        if (kernel_is_shallow(plan))
            send_shallow(rank, unit, slot_us[0]);
        else
            send_deep(run, rank, unit, slot_us);
    }
}

static int64_t counts_arrival_ns(const launch *run, const device *rank)
{
    int64_t arrival_ns = 0;
    for (int sender = 0; sender < run->plan->rank_count; sender++)
        arrival_ns = MF_MAX(arrival_ns, run->devices[sender].counts_sent_ns +
                                            launch_latency_ns(run, sender, rank->rank));
    return arrival_ns;
}

/* Tokens are copied as they arrive, so the core ends with its own copying or just after the last
 * token of a sender, whichever is later. */
static void copy_tokens(const launch *run, const device *rank, core *receiver, int unit, int expert)
{
    const double token_us = 0.3 * kernel_token_size(run->plan);
    core_work(receiver, 0.2);
    for (int sender = launch_first_sender(run, unit); sender < launch_first_sender(run, unit + 1);
         sender++) {
        const int tokens = launch_tokens_from(run, sender, rank, expert);
        if (tokens == 0)
            continue;
        core_work(receiver, token_us * (tokens - 1));
        core_poll(receiver, run->devices[sender].tokens_sent_ns[expert] +
                                launch_latency_ns(run, sender, rank->rank));
        core_work(receiver, token_us);
    }
}

static void receive_deep(const launch *run, device *rank, int64_t counts_ns)
{
    for (int unit = 0; unit < run->plan->unit_count; unit++) {
        core *receiver = &rank->cores[VECTOR_RECV][unit];
        core_begin(receiver, D_RECV_CORE, 0, 0);
        core_begin(receiver, D_RECV_COUNT, 0, 0);
        core_poll(receiver, counts_ns);
        core_work(receiver, 2.5);
        core_end(receiver);
        for (int expert = 0; expert < run->plan->expert_count; expert++) {
            core_step(receiver, D_CUM_SUM, expert, 1.4);
            core_begin(receiver, D_RECV_TOKEN, expert, 0);
            core_begin(receiver, D_RECV_TOKEN_CALC, expert, 0);
            copy_tokens(run, rank, receiver, unit, expert);
            core_leave(receiver, D_RECV_TOKEN);
            core_work(receiver, 0.9);
            rank->tokens_ready_ns[expert] = MF_MAX(rank->tokens_ready_ns[expert], receiver->now_ns);
        }
        core_end(receiver);
    }
}

static void receive_shallow(const launch *run, device *rank, int64_t counts_ns)
{
    const int unit_count = run->plan->unit_count;
    for (int group = VECTOR_RECV; group <= VECTOR_SEND; group++) {
        for (int unit = 0; unit < unit_count; unit++) {
            core *vector = &rank->cores[group][unit];
            core_poll(vector, counts_ns);
            core_work(vector, 2.5);
            if (group == VECTOR_RECV)
                copy_tokens(run, rank, vector, unit, 0);
            core_end(vector);
        }
    }
    const int64_t all_received_ns = launch_latest_ns(run, rank, CUBE, VECTOR_SEND) + 1000;
    for (int unit = 0; unit < unit_count; unit++) {
        for (int group = 0; group < GROUP_COUNT; group++) {
            core_wait(&rank->cores[group][unit], D_SYNC_ALL, 0, all_received_ns);
            if (group != CUBE)
                enter_vector_part(&rank->cores[group][unit]);
        }
        quantize_shared_tokens(run, rank, &rank->cores[VECTOR_RECV][unit]);
    }
}

void kernel_receive_tokens(const launch *run, device *rank)
{
    if (kernel_is_shallow(run->plan))
        receive_shallow(run, rank, counts_arrival_ns(run, rank));
    else
        receive_deep(run, rank, counts_arrival_ns(run, rank));
}
