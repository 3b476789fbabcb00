#include "sequence.h"

sequence sequence_create(const timeline *line, const device *self, const uint32_t *tasks,
                         size_t task_count)
{
    mf_context *ctx = line->ctx;
    sequence made = {.ctx = ctx,
                     .tasks = self->tasks,
                     .task_at = MF_NEW(ctx, uint32_t, task_count),
                     .token_at = MF_NEW(ctx, uint32_t, task_count)};
    mf_groups tokens = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < task_count; i++) {
        const task *at = &self->tasks[tasks[i]];
        if (at->kind == MF_TASK_COPY)
            continue;
        const int64_t token = (int64_t)token_of(line, at) << 8 | at->part;
        made.task_at[made.count] = tasks[i];
        made.token_at[made.count++] = mf_groups_add(&tokens, &token);
    }
    made.by_token = mf_bucket_rows(ctx, made.token_at, made.count, tokens.count);
    mf_groups_release(&tokens);
    return made;
}

void sequence_release(sequence *self)
{
    mf_free(self->ctx, self->task_at);
    mf_free(self->ctx, self->token_at);
    mf_buckets_release(self->ctx, &self->by_token);
}

/* Even: two distances in three are within a quarter of the median. */
size_t usual_period(mf_context *ctx, const uint32_t *positions, size_t count)
{
    if (count < 2)
        return 0;
    const size_t distance_count = count - 1;
    int64_t *distances = MF_NEW(ctx, int64_t, distance_count);
    for (size_t i = 0; i < distance_count; i++)
        distances[i] = positions[i + 1] - positions[i];
    mf_sort_ints(ctx, distances, distance_count);
    const int64_t median = distances[distance_count / 2];
    size_t usual_count = 0;
    for (size_t i = 0; i < distance_count; i++)
        usual_count += distances[i] * 4 >= median * 3 && distances[i] * 4 <= median * 5;
    mf_free(ctx, distances);
    return usual_count * 3 >= distance_count * 2 ? (size_t)median : 0;
}

static bool is_layer_stage(layer_part part)
{
    return part == PART_ATTENTION || part == PART_EXPERTS || part == PART_MOE;
}

/* Twice in each of two layers, as the experts' two matmuls: two of its three distances agree. */
static bool comes_in_pairs(const sequence *self, size_t token)
{
    const uint32_t *at = mf_bucket(&self->by_token, token);
    return mf_bucket_size(&self->by_token, token) == 4 &&
           part_of_token(self, token) != PART_ATTENTION && at[1] - at[0] == at[3] - at[2] &&
           at[1] - at[0] != at[2] - at[1];
}

static bool is_candidate(const sequence *self, size_t token, bool needs_stage)
{
    const size_t count = mf_bucket_size(&self->by_token, token);
    if (needs_stage && (!is_layer_stage(part_of_token(self, token)) || comes_in_pairs(self, token)))
        return false;
    const size_t period = usual_period(self->ctx, mf_bucket(&self->by_token, token), count);
    return period > 1 && (needs_stage || (count > 2 && period * count * 2 >= self->count));
}

/* The number of layers is the count that most of the evenly spread tokens share; the higher one on
 * a tie, since models alternate two kinds of attention. */
static size_t count_layers(const sequence *self, const bool *candidates)
{
    uint32_t *votes = MF_NEW(self->ctx, uint32_t, self->count + 1);
    size_t best = 0;
    for (size_t token = 0; token < self->by_token.count; token++) {
        const size_t count = mf_bucket_size(&self->by_token, token);
        if (!candidates[token])
            continue;
        votes[count]++;
        if (votes[count] > votes[best] || (votes[count] == votes[best] && count > best))
            best = count;
    }
    mf_free(self->ctx, votes);
    return best;
}

uint32_t find_layer_anchor(const sequence *self, bool needs_stage)
{
    bool *candidates = MF_NEW(self->ctx, bool, self->by_token.count);
    for (size_t token = 0; token < self->by_token.count; token++)
        candidates[token] = is_candidate(self, token, needs_stage);
    const size_t layer_count = count_layers(self, candidates);
    uint32_t anchor = MF_NO_GROUP;
    for (uint32_t token = 0; token < self->by_token.count; token++) {
        const size_t count = mf_bucket_size(&self->by_token, token);
        if (!candidates[token] || count < layer_count)
            continue;
        /* A few more attentions than MoE blocks: the model starts with dense layers. */
        if (part_of_token(self, token) == PART_ATTENTION && count * 2 <= layer_count * 3) {
            anchor = token;
            break;
        }
        if (anchor == MF_NO_GROUP && count == layer_count)
            anchor = token;
    }
    mf_free(self->ctx, candidates);
    return anchor;
}
