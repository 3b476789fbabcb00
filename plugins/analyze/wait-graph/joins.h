/* Where compute waited for a collective on another stream that was done in time. Such a wait leaves
 * no gap, but it binds as soon as a change makes the compute earlier. */
#ifndef WAIT_GRAPH_JOINS_H
#define WAIT_GRAPH_JOINS_H

#include "source.h"

typedef struct join {
    int64_t task;
    uint32_t collective;
} join;

typedef MF_VECTOR(join) join_list;

/* By task. The caller frees the items. */
join_list infer_joins(const worker *self);

#endif
