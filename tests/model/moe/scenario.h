/* What to model: the machine, the kernel's variant, the load and the planted causes. */
#ifndef MOEFLOW_MODEL_SCENARIO_H
#define MOEFLOW_MODEL_SCENARIO_H

#include <stdbool.h>

enum { MAX_RANKS = 640, MAX_EXPERTS = 24, MAX_UNITS = 36, MAX_CAUSES = 8, MAX_LAUNCHES = 1000 };

/* A unit is one cube core with its two vector cores. */
enum core_group { CUBE, VECTOR_RECV, VECTOR_SEND, GROUP_COUNT };
enum cause_kind { LATE_RANK, HOT_EXPERT, SLOW_CORE, SLOW_DEVICE, SLOW_SENDER };
enum device_part { PART_CUBES, PART_ALL };
enum loads { LOADS_EVEN, LOADS_UNEVEN, LOADS_SPARSE };
enum format { FORMAT_COLLECTOR, FORMAT_RAW, FORMAT_SGLANG };
enum dialect { DIALECT_LEAN, DIALECT_RICH };

typedef struct cause {
    int kind, rank, expert, group, unit, part;
    /* Microseconds of delay for a late rank. Otherwise the share added to the tokens or to the
     * time of each step: 1.5 makes them 2.5 times the usual. */
    double excess;
    /* The least share of the wall time that it is to cost, with the other causes and alone. */
    double min_cost, min_cost_alone;
    int first_launch, last_launch, every;
} cause;

typedef struct scenario {
    int seed, rank_count, expert_count, unit_count, group_count;
    int tokens, loads, hidden, width;
    bool no_shared, early_gmm2, status_points;
    double noise;
    int launch_count, warmup_count, first_launch;
    int counter_mhz;
    double clock_divisor;
    int format, dialect;
    const char *output;
    cause causes[MAX_CAUSES];
    int cause_count;
} scenario;

/* A set of a scenario's causes: bit i stands for causes[i]. */
typedef unsigned cause_set;

scenario scenario_from_flags(int argc, char **argv);
/* The causes that show in a launch. Warm-up launches have none. */
cause_set scenario_causes_in(const scenario *plan, int launch_id);
/* The `core_id` that a trace gives the core. */
int scenario_core_id(const scenario *plan, int group, int unit);

#endif
