/* The job's exchanges, each with the ranks that took part in it. */
#ifndef MOEFLOW_RANKS_MEETINGS_H
#define MOEFLOW_RANKS_MEETINGS_H

#include "job.h"

typedef struct attendee {
    const series *series;
    size_t exchange; /* the place of its call in the series */
} attendee;

/* for (meetings it = meetings_of(job, team); meetings_next(&it);) use it.attendees */
typedef struct meetings {
    attendee *attendees; /* two or more, by rank */
    size_t attendee_count;
    const attendee *reference; /* NULL outside the reference's capture */

    const job *job;
    uint32_t reference_series;
    size_t next, end;
} meetings;

/* Of one team, or all when that is NULL. Waits for a profiler to start are left out. */
meetings meetings_of(const job *owner, const mf_team *team);
/* Releases the meetings at their end. */
bool meetings_next(meetings *self);
/* The attendee whose step and layer numbers hold for the meeting; NULL when none has such. */
const attendee *meeting_witness(const meetings *self);
/* The attendee with the shortest exchange, which arrived last. Ties go to the lowest rank. */
const attendee *meeting_last(const meetings *self);

int64_t attendee_value(const attendee *self, call_field field);
/* From the end of the previous exchange to the end of this one; 0 for a series' first. */
int64_t attendee_stretch_ns(const attendee *self);

#endif
