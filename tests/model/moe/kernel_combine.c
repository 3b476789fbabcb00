/* Each rank tells all others that its results are sent, waits for theirs, and sums them. */
#include "kernel.h"

#include "program.h"

/* Without a shared expert these steps are the own time of `combine-recv`. */
static bool traces_status(const scenario *plan)
{
    return !plan->no_shared || plan->status_points;
}

static void status_step(const scenario *plan, core *sender, label name, double nominal_us)
{
    if (traces_status(plan))
        core_step(sender, name, 0, nominal_us);
    else
        core_work(sender, nominal_us);
}

static void status_wait(const scenario *plan, core *sender, label name, int64_t release_ns)
{
    if (traces_status(plan))
        core_wait(sender, name, 0, release_ns);
    else
        core_poll(sender, release_ns);
}

void kernel_send_status(const launch *run, device *rank)
{
    const scenario *plan = run->plan;
    for (int unit = 0; unit < plan->unit_count; unit++) {
        core *sender = &rank->cores[VECTOR_SEND][unit];
        core_leave(sender, G_EPILOGUE);
        core_begin(sender, plan->no_shared ? G_COMBINE_RECV : G_COMBINE, 0, 0);
        core_work(sender, 0.8);
        status_wait(plan, sender, G_WAIT_SEND, rank->routed_done_ns + 500);
        if (kernel_is_shallow(plan))
            core_work(sender, 1.5 + 0.06 * kernel_token_size(plan) * rank->tokens[0]);
        status_step(plan, sender, G_SET_STATUS, 1.2);
    }
    rank->status_sent_ns = launch_latest_ns(run, rank, VECTOR_SEND, VECTOR_SEND);
}

/* The receiving core only echoes the status wait. */
static void finish_receiver(const scenario *plan, core *receiver, int64_t status_seen_ns)
{
    if (plan->no_shared) {
        core_leave(receiver, G_EPILOGUE);
        core_begin(receiver, G_COMBINE_SEND, 0, 0);
        core_work(receiver, 0.8);
        core_poll(receiver, status_seen_ns);
        core_end(receiver);
    } else {
        core_wait(receiver, G_SHARED_WAIT_COMBINE, 0, status_seen_ns);
        core_leave(receiver, G_EPILOGUE);
    }
    if (plan->early_gmm2)
        core_step(receiver, G_CLEAN_FLAGS, 0, 0.5);
    core_leave(receiver, PROCESSING);
}

void kernel_combine(const launch *run, device *rank)
{
    const scenario *plan = run->plan;
    int64_t arrival_ns = 0;
    for (int sender = 0; sender < plan->rank_count; sender++)
        arrival_ns = MF_MAX(arrival_ns, run->devices[sender].status_sent_ns +
                                            launch_latency_ns(run, sender, rank->rank));
    for (int unit = 0; unit < plan->unit_count; unit++)
        status_wait(plan, &rank->cores[VECTOR_SEND][unit], G_WAIT_STATUS, arrival_ns);

    const int64_t status_seen_ns = launch_latest_ns(run, rank, VECTOR_SEND, VECTOR_SEND) + 350;
    for (int unit = 0; unit < plan->unit_count; unit++) {
        core *sender = &rank->cores[VECTOR_SEND][unit];
        status_wait(plan, sender, G_BARRIER_ALL, status_seen_ns);
        status_step(plan, sender, G_LOCAL_COPY, 7.0 * kernel_token_size(plan));
        core_leave(sender, PROCESSING);
        finish_receiver(plan, &rank->cores[VECTOR_RECV][unit], status_seen_ns);
    }
}
