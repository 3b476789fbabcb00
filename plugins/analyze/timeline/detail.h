/* Which spans to keep when there are too many: those that fill most of something worth a look. A
 * span never weighs more than the one around it, so call stacks stay whole. */
#ifndef TIMELINE_DETAIL_H
#define TIMELINE_DETAIL_H

#include <moeflow/sdk.h>

enum { SIGHT_WINDOW, SIGHT_STEPS, SIGHT_GAPS, SIGHT_COUNT };
enum { WEIGHT_COUNT = 256 };

/* What the reader may zoom to, at each scale. The sets are normal. */
typedef struct sights {
    mf_intervals sets[SIGHT_COUNT];
} sights;

/* Zeroed, it serves one run of spans in order of start. */
typedef struct sight_cursor {
    size_t places[SIGHT_COUNT];
} sight_cursor;

/* 0 for a span that is in no sight. */
uint8_t weigh(const sights *all, sight_cursor *cursor, mf_interval span);

/* Count the spans by weight, set the room, and then ask for each in turn. */
typedef struct quota {
    size_t counts[WEIGHT_COUNT];
    unsigned least_weight;
    size_t room_at_least_weight;
} quota;

/* Returns how many it will admit. */
size_t quota_set_room(quota *self, size_t room);
bool quota_admits(quota *self, uint8_t weight);

#endif
