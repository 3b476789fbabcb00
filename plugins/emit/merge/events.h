/* Reading a rank's events: their text, with the places that a merge changes. */
#ifndef MERGE_EVENTS_H
#define MERGE_EVENTS_H

#include "ranks.h"

typedef enum event_role {
    ROLE_ORDINARY,
    ROLE_PROCESS_NAME,
    ROLE_PROCESS_LABELS,
    ROLE_PROCESS_SORT_INDEX, /* `subject` is the index */
    ROLE_STEP,               /* `subject` is its number */
    ROLE_TASK                /* of a device; `subject` is the hash of its name and group */
} event_role;

typedef enum place_kind {
    PLACE_PID,
    PLACE_NO_PID, /* where one can be put */
    PLACE_TIME,
    PLACE_ID,
    PLACE_ARG, /* what the metadata of a process says */
    /* Of a ROLE_TASK, which is never written. */
    PLACE_NAME,
    PLACE_COLLECTIVE,
    PLACE_GROUP,
    PLACE_GROUP_RANKS
} place_kind;

/* A value in the event's text, with its quotes. */
typedef struct place {
    uint32_t start, end;
    place_kind kind;
    int64_t key; /* of a pid or an id: equal for equal values */
} place;

/* Followed by its places, in the order of the text, and then the text. */
typedef struct merge_event {
    uint32_t size_bytes; /* of all that, with padding */
    uint32_t text_bytes;
    uint8_t place_count;
    uint8_t role;
    uint8_t naming; /* the mf_naming of a task */
    char phase;
    int64_t pid;
    int64_t start_ns, end_ns; /* MF_NULL_INT without a time, or when times are not read */
    /* See event_role. Of a begin, an end or a flow's point: what ties it to the others. */
    int64_t subject;
    place places[];
} merge_event;

typedef struct event_visitor {
    void *user;
    void (*visit)(void *user, const merge_event *next);
    mf_status (*after_some)(void *user); /* optional */
    bool is_last_reading;                /* which is the one that warns of damage and losses */
} event_visitor;

/* Visits the events of all the rank's files in order, and sets its `base_time_ns`. */
mf_status events_read(mf_context *ctx, const settings *options, rank_input *rank,
                      const event_visitor *visitor);

static inline const char *event_text(const merge_event *self)
{
    return (const char *)&self->places[self->place_count];
}

/* The value at the first place of that kind as plain text; "" when there is none. */
const char *event_value(mf_context *ctx, const merge_event *self, place_kind kind);

static inline bool is_flow_point(char phase)
{
    return phase == 's' || phase == 't' || phase == 'f';
}

static inline bool is_begin_or_end(char phase)
{
    return phase == 'B' || phase == 'E' || phase == 'b' || phase == 'e';
}

#endif
