/* The kinds of collectives, with the definitions of nccl-tests. */
#ifndef COLLECTIVES_KINDS_H
#define COLLECTIVES_KINDS_H

#include <moeflow/sdk.h>

/* What a profiler's size counts. A message is the whole buffer: an allgather's output, a
 * reducescatter's input, and all that a rank gives to an alltoall. */
typedef enum size_basis {
    SIZE_OF_MESSAGE,
    SIZE_OF_SHARE,  /* one rank's part of it */
    SIZE_OF_TRAFFIC /* what the rank moved over its links */
} size_basis;

typedef struct collective_kind {
    const char *name;
    const char *words; /* one of which a name holds, once it is only small letters */
    /* The bus bandwidth is the algorithm's times `passes` * (n - 1) / n, or equal to it with 0. */
    int passes;
    size_basis of_input;      /* PyTorch's first tensor */
    size_basis of_hccl_count; /* HCCL's `count` */
} collective_kind;

/* NULL when the name says no kind. */
const collective_kind *kind_in_name(const char *name);

typedef struct known_kind {
    const collective_kind *kind;
    mf_str collective; /* its name, or without one the name that was given */
} known_kind;

/* `kind_in_name`, once for each name. */
typedef struct kind_cache {
    mf_groups names;
    MF_VECTOR(known_kind) known;
} kind_cache;

kind_cache kind_cache_create(mf_context *ctx);
known_kind look_up_kind(kind_cache *self, mf_str name);

/* Whether all ranks do the same, so that none can end before all have begun. */
bool is_symmetric(const collective_kind *kind);
/* NaN when it takes a `group_size` that is unknown. `kind` may be NULL. */
double bus_factor(const collective_kind *kind, int64_t group_size);
/* MF_NULL_INT when it is unknown. */
int64_t message_bytes(const collective_kind *kind, size_basis basis, int64_t size_bytes,
                      int64_t group_size);
/* The size of group at which a rank moves that much for that message, or MF_NULL_INT. */
int64_t group_size_by_traffic(const collective_kind *kind, size_basis basis, int64_t size_bytes,
                              int64_t traffic_bytes);

#endif
