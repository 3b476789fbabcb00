/* Turns the labelled time of a lane into stretches: it takes the rests out, and cuts where the lane
 * waits or is waited for. */
#ifndef WAIT_GRAPH_WRITER_H
#define WAIT_GRAPH_WRITER_H

#include "source.h"

typedef struct label {
    mf_str cause, detail, context, stage;
    uint32_t selectors;
} label;

typedef struct part {
    uint32_t label;
    int64_t time_ns;
} part;

/* A stretch waits for a moment until all lanes of its worker are written. */
typedef struct pending_stretch {
    int64_t end_ns, length_ns, call;
    int64_t final_ns; /* its end, with the call */
    const wait *after;
    uint32_t mix;
} pending_stretch;

typedef struct writer {
    worker *worker;
    mf_table *mixes, *part_rows, *labels;
    MF_VECTOR(pending_stretch) stretches;
    uint32_t *place_of_label; /* among `parts`, from 1 */
    size_t place_count;

    lane *lane;
    size_t next_wait, next_cut, next_left_out;
    int64_t now_ns, rests_until_ns;
    /* The stretch under way. */
    MF_VECTOR(part) parts;
    int64_t end_ns;
    const wait *after;
    uint32_t wait_label;
} writer;

uint32_t writer_label(writer *self, label wanted);
/* Counts one more span or gap of the label. */
void writer_count(const writer *self, uint32_t counted);
/* The lane's time up to `until_ns` has this label. */
void writer_pass(writer *self, uint32_t current, int64_t until_ns);
/* Ends the stretch in a call of an exchange. What is not passed before it is idle time. */
void writer_call(writer *self, uint32_t current, int64_t call, mf_interval time);

/* The labels of a thread, and of a stream. */
void write_thread(writer *out, const uint32_t *operator_labels);
typedef struct task_labels task_labels;
mf_status task_labels_create(writer *out, task_labels **labels);
void task_labels_release(task_labels *self);
void write_stream(writer *out, const task_labels *labels);
/* For a worker on the host: the label of each task, from the worker's first. Else NULL. */
const uint32_t *operator_labels_of(const task_labels *self);

#endif
