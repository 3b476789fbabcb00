/* What limits a kernel. */
#ifndef KERNELS_VERDICT_H
#define KERNELS_VERDICT_H

#include "rules.h"

typedef enum bound {
    BOUND_COMPUTE,
    BOUND_MEMORY,
    BOUND_LATENCY,
    BOUND_COMMUNICATION,
    BOUND_UNKNOWN,
    BOUND_COUNT
} bound;
typedef enum evidence {
    EVIDENCE_SOL,
    EVIDENCE_PIPES,
    EVIDENCE_MODEL,
    EVIDENCE_NONE,
    EVIDENCE_COUNT
} evidence;
typedef enum cause { CAUSE_SMALL_GRID, CAUSE_SCALAR, CAUSE_STALL, CAUSE_NONE, CAUSE_COUNT } cause;
enum { FLAG_BALANCED = 1, FLAG_SATURATED = 2, FLAG_ABOVE_PEAK = 4, FLAG_SET_COUNT = 8 };

/* The names of the last evidence and cause, and of no flags, are NULL. */
extern const char *const bound_names[BOUND_COUNT];
extern const char *const evidence_names[EVIDENCE_COUNT];
extern const char *const cause_names[CAUSE_COUNT];
extern const char *const flag_names[FLAG_SET_COUNT];

/* All are percentages. */
typedef struct thresholds {
    double floor, model_floor, balanced, saturated, scalar;
    double stable, noisy, clock_drift; /* between runs */
} thresholds;

/* A kernel's work, and the peaks that it is rated against. What is unknown is NaN. */
typedef struct rated_work {
    cost cost;
    double peak_tflops, bandwidth_gb_s;
    double other_bandwidth_gb_s; /* of a second device that fits the capture */
} rated_work;

/* What a launch, or a group on average, shows. */
typedef struct usage {
    evidence evidence;
    double compute_pct, memory_pct;
    cause cause; /* should it be bound by latency */
} usage;

typedef struct verdict {
    bound bound;
    bound side; /* of the ridge: compute, memory or unknown */
    cause cause;
    unsigned flags;
    double efficiency_pct; /* ideal time over measured time */
} verdict;

/* From the call's options. */
mf_status thresholds_load(mf_context *ctx, thresholds *limits);

bound roofline_side(const rated_work *rated);
double ideal_ns(const rated_work *rated);
/* `usable_cores` is how many Ascend cores of the launch's kind there are, or NaN. */
usage launch_usage(const mf_launches *launches, size_t row, const rated_work *rated,
                   double usable_cores, const thresholds *limits);
verdict judge(const usage *used, const rated_work *rated, double duration_ns,
              const thresholds *limits);
/* The time that would be left over if the busier resource ran at its peak; null without evidence.
 */
int64_t saving_ns(const usage *used, int64_t duration_ns);

#endif
