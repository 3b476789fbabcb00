#include "detail.h"

#include "trace.h"

#include <math.h>

#define WEIGHTS_PER_DOUBLING 4

uint8_t weigh(const sights *all, sight_cursor *cursor, mf_interval span)
{
    double most = 0;
    for (size_t scale = 0; scale < SIGHT_COUNT; scale++) {
        const mf_intervals *set = &all->sets[scale];
        size_t *first = &cursor->places[scale];
        while (*first < set->count && set->items[*first].end_ns <= span.start_ns)
            ++*first;
        for (size_t i = *first; i < set->count && set->items[i].start_ns < span.end_ns; i++) {
            const mf_interval sight = set->items[i];
            const double share =
                mf_ratio(overlap_ns(span, sight), mf_length_ns(sight.start_ns, sight.end_ns));
            most = MF_MAX(most, share);
        }
    }
    if (most == 0)
        return 0;
    /* Exact steps, so that every machine keeps the same spans. */
    int exponent = 0;
    const double fraction = frexp(most, &exponent);
    const int weight = WEIGHT_COUNT + WEIGHTS_PER_DOUBLING * (exponent - 3) +
                       (int)(2 * WEIGHTS_PER_DOUBLING * fraction);
    return (uint8_t)MF_MAX(weight, 1);
}

size_t quota_set_room(quota *self, size_t room)
{
    size_t admitted_count = 0;
    self->least_weight = WEIGHT_COUNT - 1;
    while (self->least_weight > 1 && admitted_count + self->counts[self->least_weight] < room)
        admitted_count += self->counts[self->least_weight--];
    self->room_at_least_weight = MF_MIN(room - admitted_count, self->counts[self->least_weight]);
    return admitted_count + self->room_at_least_weight;
}

bool quota_admits(quota *self, uint8_t weight)
{
    if (weight != self->least_weight || self->room_at_least_weight == 0)
        return weight > self->least_weight;
    self->room_at_least_weight--;
    return true;
}
