/* One launch of the kernel on every rank. */
#ifndef MOEFLOW_MODEL_LAUNCH_H
#define MOEFLOW_MODEL_LAUNCH_H

#include "core.h"
#include "scenario.h"

typedef struct device {
    int rank;
    core cores[GROUP_COUNT][MAX_UNITS];
    int tokens[MAX_EXPERTS]; /* that each local expert receives */
    double send_slowness;
    /* When each flag that others wait for is set. */
    int64_t counts_sent_ns, tokens_sent_ns[MAX_EXPERTS];
    int64_t shared_tokens_ready_ns, tokens_ready_ns[MAX_EXPERTS];
    int64_t quantized_ns[MAX_EXPERTS];
    int64_t routed_done_ns, status_sent_ns;
} device;

typedef struct launch {
    const scenario *plan;
    int id;
    double load_spread; /* 0 gives every busy expert the same tokens */
    device *devices;
    record *records;
    int64_t start_ns, end_ns;
} launch;

launch launch_create(const scenario *plan);
void launch_release(launch *self);
/* Moves on to launch `id`, and draws a load for it that leaves the kernel healthy. Returns how far
 * the last rank then ends behind the median rank, as a share of the wall time. */
double launch_select(launch *self, int id);
/* Fills the cores' buffers, with these causes at work, and returns the wall time. */
int64_t launch_run(launch *self, cause_set causes);

/* How many of the tokens of an expert on `receiver` come from rank `sender`. */
int launch_tokens_from(const launch *self, int sender, const device *receiver, int expert);
/* The tokens of rank `sender` for local expert `expert` of all ranks. */
int launch_tokens_sent(const launch *self, int sender, int expert);
/* The tokens of one expert that a receiving core copies. */
int launch_tokens_received(const launch *self, const device *receiver, int unit, int expert);
/* The receiving core of `unit` serves the ranks from this one up to that of the next unit. */
int launch_first_sender(const launch *self, int unit);
int64_t launch_latency_ns(const launch *self, int sender, int receiver);
/* The device's cycle counter, which has an origin of its own, at a time of the common clock. */
int64_t launch_cycle(const launch *self, int rank, int64_t time_ns);

/* The latest clock among the cores of the groups from `first_group` to `last_group`. */
int64_t launch_latest_ns(const launch *self, const device *rank, int first_group, int last_group);

#endif
