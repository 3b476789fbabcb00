/* The exchanges of a cohort, each with the ranks that took part in it. */
#ifndef MOEFLOW_RANKS_MEETINGS_H
#define MOEFLOW_RANKS_MEETINGS_H

#include "job.h"

#define LABEL_WIDTH 4

typedef struct attendee {
    const series *series;
    size_t exchange;
} attendee;

/* for (meetings it = meetings_of(job, cohort); meetings_next(&it);) use it.attendees */
typedef struct meetings {
    attendee *attendees; /* two or more, by rank */
    size_t attendee_count;
    const attendee *reference; /* NULL outside the reference's capture */

    const job *job;
    const cohort *cohort;
    mf_buckets buckets;
    size_t *member_starts;
    size_t next;
} meetings;

meetings meetings_of(const job *owner, const cohort *group);
/* Releases the meetings at their end. */
bool meetings_next(meetings *self);
/* The attendee whose step and layer numbers hold for the meeting; NULL when none has such. */
const attendee *meeting_witness(const meetings *self);

static inline int64_t attendee_value(const attendee *self, int field)
{
    return packed_at(&self->series->exchanges, self->exchange, field);
}

/* The attendee with the shortest exchange, which arrived last. Ties go to the lowest rank. */
const attendee *meeting_last(const meetings *self);
/* From the end of the previous exchange to the end of this one; 0 for a series' first. */
int64_t attendee_cycle_ns(const attendee *self);

/* The interned kind of each exchange. */
mf_str *series_kinds(mf_context *ctx, const series *self);
/* What a named operator has in common on all ranks: its step, kind, serial and run. */
void series_label(const job *owner, const series *self, const mf_str *kinds, size_t exchange,
                  int64_t label[LABEL_WIDTH]);
/* The step as the profiler marked it, else NONE. */
int64_t series_marked_step(const job *owner, const series *self, size_t exchange);
/* The count that every marked step but the first and the last has, or both of only two; else 0. */
int64_t series_exchanges_per_step(const job *owner, const series *self);

#endif
