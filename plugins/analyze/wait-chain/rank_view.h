/* One rank in one launch, on one clock: what each core does when, and what releases each wait. */
#ifndef WAIT_CHAIN_RANK_VIEW_H
#define WAIT_CHAIN_RANK_VIEW_H

#include "rules.h"

typedef struct release {
    int64_t time_ns;
    uint32_t core; /* among the rank's */
    uint32_t span;
} release;

typedef MF_VECTOR(uint32_t) phase_list;

typedef struct rank_view {
    mf_context *ctx;
    const mf_phased *phased;
    const wait_rule *rules;
    const phase_list *waiters_of_phase; /* the phases that each phase releases */
    const int64_t *seqs;                /* may be NULL */
    const int64_t *offsets_ns;          /* by row of `cores` */
    int64_t slack_ns;

    const mf_rank_run *rank;
    mf_pieces pieces;
    size_t *first_piece;    /* by core, and one more */
    mf_groups release_keys; /* the waiting phase, the unit and the seq */
    MF_VECTOR(release) releases;
    mf_buckets releases_by_key; /* each in time order */
    bool *is_refuted;           /* by phase: this rank shows that its rule does not hold */
} rank_view;

mf_status rank_view_create(mf_context *ctx, const mf_phased *phased, rank_view *view);
void rank_view_load(rank_view *view, const mf_rank_run *rank);
void rank_view_unload(rank_view *view);

/* Whether this rank has anything that releases `span` on `core`, at any time. */
bool has_releases(const rank_view *view, uint32_t core, uint32_t span);
/* The latest release on this rank of `span`, a wait on `core` that lasts until `until_ns`. */
bool find_release(const rank_view *view, uint32_t core, uint32_t span, int64_t until_ns,
                  release *found);

static inline int64_t seq_of(const rank_view *view, uint32_t span)
{
    return view->seqs ? view->seqs[span] : MF_NULL_INT;
}

#endif
