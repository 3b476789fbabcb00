/* Asking the inputs which of them reads a path. */
#ifndef CORE_RUN_CLAIMS_H
#define CORE_RUN_CLAIMS_H

#include "run/run.h"

typedef struct claim {
    int score;
    size_t input_step;
    bool is_companion; /* and no input takes it for a source of its own */
} claim;

typedef enum claimants { ALL_INPUTS, INPUTS_OF_DATA /* not that of result folders */ } claimants;

/* An input without a probe takes whatever is named. */
int claim_score(run *self, size_t input_step, const char *path);
claim claim_best(run *self, const input_entry *input, const char *path, claimants asked);
/* Whether a search through a folder would take the path for a source of any input. */
bool claim_is_made(run *self, const char *path);

#endif
