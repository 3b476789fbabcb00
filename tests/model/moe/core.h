/* One core: its clock, its noise and its trace buffer. The steps of the kernel are written in
 * terms of these functions. Times are on the clock common to all ranks. */
#ifndef MOEFLOW_MODEL_CORE_H
#define MOEFLOW_MODEL_CORE_H

#include "labels.h"
#include "seeded.h"

enum { MAX_RECORDS = 1023, MAX_DEPTH = 8 };

typedef struct record {
    int64_t time_ns;
    label name;
    uint32_t value; /* seq << 8 | extra */
    int end_index;  /* of the record that closes this one; 0 in a closing record */
} record;

typedef struct core {
    int64_t entry_ns, now_ns;
    double slowness; /* multiplies the time of its work */
    double noise;
    seeded random;
    uint32_t draws[LABEL_COUNT];
    record *records; /* room for MAX_RECORDS */
    int record_count;
    int open[MAX_DEPTH], depth;
} core;

void core_begin(core *self, label name, int seq, int extra);
/* Closes the innermost interval. */
void core_end(core *self);
/* Closes intervals up to and including `name`. */
void core_leave(core *self, label name);

/* Spends about `nominal_us`, longer on a slow core. */
void core_work(core *self, double nominal_us);
/* Polls a flag that is set at `release_ns`. */
void core_poll(core *self, int64_t release_ns);
/* The same two, each as an interval of its own. */
void core_step(core *self, label name, int seq, double nominal_us);
void core_wait(core *self, label name, int seq, int64_t release_ns);

#endif
