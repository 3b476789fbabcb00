/* The entries of the ledger that one remedy would remove, and on which ranks they lie. */
#ifndef WAIT_GRAPH_SUSPECTS_H
#define WAIT_GRAPH_SUSPECTS_H

#include "judge.h"

typedef enum spread {
    ON_ALL,  /* or on the only one */
    ON_SOME, /* they have far more of it than their peers */
    ON_EACH_IN_TURN
} spread;

typedef struct suspect {
    cause cause;
    mf_str detail; /* for host code, which is a suspect for each function */
    index_list labels;
    int64_t path_ns;
    int64_t most_ns; /* that any label has; another cause may keep it off the path */
    /* The rest is filled by `examine`. */
    spread spread;
    index_list workers;              /* the one with most of it on the path first */
    int64_t own_ns, peers_ns, count; /* of those workers, and the median of all */
    const entry *largest;
    change change;
} suspect;

typedef MF_VECTOR(suspect) suspect_list;

static inline bool is_cause(const judge *self, const suspect *of, const char *id)
{
    return mf_equal(mf_text(self->ctx, of->cause.id), id);
}

/* These say only that the host was late, so every named cause of that comes first. */
static inline bool is_general(const judge *self, const suspect *of)
{
    return is_cause(self, of, CAUSE_EAGER) || is_cause(self, of, CAUSE_UNKNOWN);
}

/* By cause, and with `by_detail` by detail too; the most time first. */
suspect_list list_suspects(const judge *self,
                           bool (*by_detail)(const judge *self, mf_str cause_id));
void examine(const judge *self, suspect *of);
/* By how much the work of its core takes longer than a typical worker's. */
int64_t lag_ns(const judge *self, uint32_t worker);
/* For `moeflow what-if`. */
const char *flags_of(const judge *self, const suspect *of);
/* Shows where the suspect's time is densest on its first worker. */
void show_suspect(judge *self, mf_finding *finding, const suspect *of);

#endif
