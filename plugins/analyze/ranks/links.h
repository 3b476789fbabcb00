/* A link between two ranks, against the links like it. */
#ifndef MOEFLOW_RANKS_LINKS_H
#define MOEFLOW_RANKS_LINKS_H

#include "job.h"

typedef struct judged_link {
    uint32_t source;         /* the rank that reported it, as an index */
    int64_t target;          /* a global rank, or null */
    int64_t target_in_group; /* for when it is null */
    mf_str group, transport;
    int64_t size_bytes, packet_count, time_ns;
    int64_t usual_ns;   /* what links like it take for the same transfers */
    int64_t scatter_ns; /* and by how much they differ */
    size_t peer_count;  /* the most that any of its packet sizes was compared with */
    bool is_slow;
} judged_link;

typedef MF_VECTOR(judged_link) judged_links;

static inline int64_t lost_ns(const judged_link *self)
{
    return mf_length_ns(self->usual_ns, self->time_ns);
}

/* The time that the link's rank was captured for; 0 when unknown. */
int64_t captured_ns(const job *self, const judged_link *link);
/* `links` descend by the time lost. */
void report_slow_links(job *self, const judged_links *links);

#endif
