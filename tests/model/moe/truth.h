/* What each cause costs: the wall time with it, less the wall time without it. */
#ifndef MOEFLOW_MODEL_TRUTH_H
#define MOEFLOW_MODEL_TRUTH_H

#include "launch.h"

typedef struct launch_truth {
    int64_t wall_ns, healthy_wall_ns;
    double healthy_lag;
    int64_t cost_ns[MAX_CAUSES];       /* with the other causes at work */
    int64_t cost_alone_ns[MAX_CAUSES]; /* without them */
} launch_truth;

/* Grows the causes that ask for a cost until they have it in the first launch that they show in.
 * `run` is a launch of `plan`. */
void truth_size_causes(scenario *plan, launch *run);
/* Leaves launch `id` in `run`, with its causes at work. */
launch_truth truth_measure(launch *run, int id);
/* As JSON on standard output. `launches` has an item for each launch of the scenario. */
void truth_print(const scenario *plan, const launch_truth *launches);

#endif
