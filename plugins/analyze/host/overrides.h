/* What the user says about the clocks and the thread ids. */
#ifndef HOST_OVERRIDES_H
#define HOST_OVERRIDES_H

#include <moeflow/sdk.h>

typedef struct id_pair {
    int64_t host_tid, container_tid;
} id_pair;

/* The `state` of gap blame's revisit. */
typedef struct overrides {
    int64_t offset_ns; /* or MF_NULL_INT */
    MF_VECTOR(id_pair) ids;
} overrides;

#endif
