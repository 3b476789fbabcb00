#include "projections.h"

/* A kernel this many times shorter than another of its layer only prepares for it. */
#define HELPER_FACTOR 10
#define MAX_RUN 16

/* The kernels from an expert matmul on, while nothing but activations comes between them. */
typedef struct expert_run {
    stream_kernel kernels[MAX_RUN];
    size_t count;
} expert_run;

struct pair_finder {
    mf_context *ctx;
    name_patterns *patterns;
    mf_str expert_stage;
    MF_VECTOR(expert_run) runs; /* by lane */
    projection_pairs pairs;
};

pair_finder *pair_finder_create(mf_context *ctx, name_patterns *patterns)
{
    pair_finder *finder = MF_NEW(ctx, pair_finder, 1);
    *finder = (pair_finder){ctx, patterns, mf_intern(ctx, STAGE_EXPERT_MATMUL)};
    return finder;
}

static void close_run(pair_finder *self, expert_run *run)
{
    const stream_kernel *kernels = run->kernels;
    const size_t count = run->count > MAX_RUN ? 0 : run->count;
    run->count = 0;
    int64_t longest_ns = 0;
    for (size_t i = 0; i < count; i++)
        longest_ns =
            MF_MAX(longest_ns, kernels[i].stage == self->expert_stage ? kernels[i].duration_ns : 0);
    size_t first = 0, last = 0, matmul_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (kernels[i].stage == self->expert_stage &&
            kernels[i].duration_ns > longest_ns / HELPER_FACTOR) {
            first = matmul_count++ == 0 ? i : first;
            last = i;
        }
    }
    if (matmul_count != 2 &&
        (matmul_count != 1 ||
         !pattern_finds(self->patterns, PATTERN_BOTH_PROJECTIONS, kernels[first].name)))
        return;
    projection_pair pair = {kernels[first].index, kernels[last].index, false};
    for (size_t i = first; i < last; i++) {
        if (pattern_finds(self->patterns, PATTERN_BACKWARD, kernels[i].name))
            return;
        pair.is_gated |=
            pattern_finds(self->patterns, PATTERN_GATED, kernels[i].name) != MF_NULL_STR;
    }
    *MF_PUSH(self->ctx, &self->pairs) = pair;
}

void pair_finder_add(pair_finder *finder, const stream_kernel *next)
{
    const bool is_matmul = next->stage == finder->expert_stage;
    while (is_matmul && finder->runs.count <= next->lane)
        (void)MF_PUSH(finder->ctx, &finder->runs);
    if (!is_matmul &&
        (finder->runs.count <= next->lane || finder->runs.items[next->lane].count == 0))
        return;
    expert_run *run = &finder->runs.items[next->lane];
    if (!is_matmul && !pattern_finds(finder->patterns, PATTERN_BETWEEN_PROJECTIONS, next->stage))
        close_run(finder, run);
    else if (run->count < MAX_RUN)
        run->kernels[run->count++] = *next;
    else if (is_matmul)
        run->count = MAX_RUN + 1; /* a loop over the experts */
}

projection_pairs pair_finder_finish(pair_finder *finder)
{
    for (size_t lane = 0; lane < finder->runs.count; lane++)
        close_run(finder, &finder->runs.items[lane]);
    return finder->pairs;
}
