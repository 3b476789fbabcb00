#include "run/claims.h"

#include "run/schedule.h"
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/general/table_file.h>

int claim_score(run *self, size_t input_step, const char *path)
{
    call *probing = schedule_create_call(self, input_step, NULL);
    const int score = probing->component->probe ? probing->component->probe(&probing->ctx, path)
                                                : MF_PROBE_IF_NAMED;
    call_destroy(probing);
    return score;
}

claim claim_best(run *self, const input_entry *input, const char *path, claimants asked)
{
    claim best = {.input_step = input->first_step};
    claim companion = {0};
    for (size_t i = input->first_step; i < input->first_step + input->step_count; i++) {
        if (asked == INPUTS_OF_DATA &&
            mf_equal(self->pipeline->steps.items[i].component->name, MF_RESULT_INPUT))
            continue;
        const int score = claim_score(self, i, path);
        if (score > best.score)
            best = (claim){score, i};
        if (score == MF_PROBE_COMPANION && !companion.is_companion)
            companion = (claim){MF_PROBE_IF_NAMED, i, true};
    }
    return companion.is_companion && best.score <= MF_PROBE_IF_NAMED ? companion : best;
}

bool claim_is_made(run *self, const char *path)
{
    for (size_t i = 0; i < self->pipeline->inputs.count; i++) {
        const input_entry *input = &self->pipeline->inputs.items[i];
        if (claim_best(self, input, path, INPUTS_OF_DATA).score > MF_PROBE_IF_NAMED)
            return true;
    }
    return false;
}
