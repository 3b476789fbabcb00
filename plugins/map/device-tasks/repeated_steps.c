/* Steps from the repeating sequence of kernels. Their anchor is the rarest thing that recurs evenly
 * through the whole trace: a kernel outside the layers, or else a long pause. */
#include "inference.h"
#include "sequence.h"

#include <string.h>

enum { MIN_STEP_KERNELS = 3, MAX_ANCHORS_COMPARED = 8, PAUSE_FACTOR = 4 };

typedef struct anchor {
    const uint32_t *positions;
    size_t count, period;
} anchor;

typedef struct search {
    sequence kernels;
    int64_t *idle_before_ns; /* by position */
    size_t layer_count;      /* in the whole trace; 0 when unknown */
} search;

static int64_t *idle_before_each(const sequence *kernels)
{
    int64_t *idle_ns = MF_NEW(kernels->ctx, int64_t, kernels->count);
    int64_t end_ns = kernels->count ? kernels->tasks[kernels->task_at[0]].start_ns : 0;
    for (size_t position = 0; position < kernels->count; position++) {
        const task *at = &kernels->tasks[kernels->task_at[position]];
        idle_ns[position] = MF_MAX(mf_length_ns(end_ns, at->start_ns), 0);
        end_ns = MF_MAX(end_ns, at->end_ns);
    }
    return idle_ns;
}

/* It must reach both ends of the trace, and be rarer than the layers. */
static bool spans_the_trace(const search *self, anchor *candidate)
{
    const size_t total = self->kernels.count;
    candidate->period = usual_period(self->kernels.ctx, candidate->positions, candidate->count);
    if (candidate->period < MIN_STEP_KERNELS)
        return false;
    const size_t step_count = (total + candidate->period / 2) / candidate->period;
    return candidate->positions[0] <= 2 * candidate->period &&
           total - candidate->positions[candidate->count - 1] <= 2 * candidate->period &&
           (!self->layer_count || self->layer_count * 2 > step_count * 3);
}

/* Whether the stretches of one period around the anchors mostly hold the same kernels. */
static bool repeats(const sequence *kernels, const anchor *candidate)
{
    const size_t period = candidate->period;
    const size_t lead = MF_MIN(candidate->positions[0], period - 1);
    int32_t *unmatched = MF_NEW(kernels->ctx, int32_t, kernels->by_token.count);
    size_t compared_count = 0, matched_count = 0;
    for (size_t i = 0; i + 1 < candidate->count; i++) {
        const size_t first = candidate->positions[i] - lead;
        const size_t second = candidate->positions[i + 1] - lead;
        const size_t length = MF_MIN(second - first, kernels->count - second);
        for (size_t at = first; at < second; at++)
            unmatched[kernels->token_at[at]]++;
        for (size_t at = second; at < second + length; at++)
            matched_count += unmatched[kernels->token_at[at]]-- > 0;
        for (size_t at = first; at < second + length; at++)
            unmatched[kernels->token_at[at]] = 0;
        compared_count += second - first;
    }
    mf_free(kernels->ctx, unmatched);
    return matched_count * 3 >= compared_count * 2;
}

static int compare_counts(const void *user, uint32_t a, uint32_t b)
{
    return MF_COMPARE(mf_bucket_size(user, a), mf_bucket_size(user, b));
}

static bool find_kernel_anchor(const search *self, anchor *found)
{
    const mf_buckets *by_token = &self->kernels.by_token;
    uint32_t *tokens = mf_row_numbers(self->kernels.ctx, by_token->count);
    mf_sort_rows(self->kernels.ctx, tokens, by_token->count, compare_counts, by_token);
    for (size_t i = 0, compared = 0; i < by_token->count && compared < MAX_ANCHORS_COMPARED; i++) {
        const layer_part part = part_of_token(&self->kernels, tokens[i]);
        *found = (anchor){mf_bucket(by_token, tokens[i]), mf_bucket_size(by_token, tokens[i]), 0};
        if ((part != PART_NONE && part != PART_NORM) || !spans_the_trace(self, found))
            continue;
        if (repeats(&self->kernels, found))
            return true;
        compared++;
    }
    return false;
}

/* The longest pauses, where they stand well clear of all others. */
static bool find_pause_anchor(const search *self, anchor *found)
{
    mf_context *ctx = self->kernels.ctx;
    const size_t count = self->kernels.count;
    int64_t *sorted_ns =
        memcpy(MF_NEW(ctx, int64_t, count), self->idle_before_ns, count * sizeof *sorted_ns);
    mf_sort_ints(ctx, sorted_ns, count);
    uint32_t *positions = MF_NEW(ctx, uint32_t, count);
    for (size_t i = count, tried = 0; i-- > 1 && tried < MAX_ANCHORS_COMPARED;) {
        if (sorted_ns[i] / PAUSE_FACTOR <= sorted_ns[i - 1])
            continue;
        *found = (anchor){.positions = positions};
        for (uint32_t position = 0; position < count; position++) {
            if (self->idle_before_ns[position] >= sorted_ns[i])
                positions[found->count++] = position;
        }
        if (spans_the_trace(self, found) && repeats(&self->kernels, found))
            return true;
        tried++;
    }
    return false;
}

/* How many kernels before its anchor a step starts: as in the first step when the trace holds whole
 * steps, else where most steps have their longest pause. */
static size_t find_lead(const search *self, const anchor *found)
{
    const size_t head = found->positions[0];
    const size_t tail = self->kernels.count - found->positions[found->count - 1];
    if (head + tail == found->period)
        return head;
    uint32_t *votes = MF_NEW(self->kernels.ctx, uint32_t, found->period);
    for (size_t i = 1; i < found->count; i++) {
        const size_t at = found->positions[i];
        size_t lead = 0;
        for (size_t back = 1; back < MF_MIN(found->period, at - found->positions[i - 1]); back++) {
            if (self->idle_before_ns[at - back] > self->idle_before_ns[at - lead])
                lead = back;
        }
        if (self->idle_before_ns[at - lead] > 0 && ++votes[lead] > (found->count - 1) / 2)
            return lead;
    }
    return head < found->period ? head : 0;
}

/* Kernels at either end that are too few for a step stay outside. */
static void cut_steps(const search *self, const anchor *found, device *target)
{
    mf_context *ctx = self->kernels.ctx;
    const size_t lead = find_lead(self, found);
    MF_VECTOR(size_t) starts = {0};
    if (found->positions[0] >= lead + found->period &&
        found->positions[0] < lead + 2 * found->period)
        *MF_PUSH(ctx, &starts) = found->positions[0] - lead - found->period;
    for (size_t i = 0; i < found->count; i++) {
        if (found->positions[i] >= lead)
            *MF_PUSH(ctx, &starts) = found->positions[i] - lead;
    }
    for (size_t i = 0; i < starts.count; i++) {
        const size_t start = starts.items[i];
        size_t end = i + 1 < starts.count ? starts.items[i + 1] : self->kernels.count;
        if (i + 1 == starts.count && (end - start) * 10 < found->period * 9)
            break;
        if (i + 1 == starts.count && (end - start) * 4 > found->period * 5)
            end = start + found->period;
        const size_t end_task =
            end < self->kernels.count ? self->kernels.task_at[end] : target->task_count;
        for (size_t member = self->kernels.task_at[start]; member < end_task; member++)
            target->tasks[member].step = (uint32_t)target->steps.count;
        add_step(ctx, &target->steps, (int64_t)target->steps.count);
    }
}

bool infer_from_repetition(const timeline *line, device *self)
{
    mf_context *ctx = line->ctx;
    uint32_t *tasks = mf_row_numbers(ctx, self->task_count);
    search state = {.kernels = sequence_create(line, self, tasks, self->task_count)};
    state.idle_before_ns = idle_before_each(&state.kernels);
    const uint32_t layer_token = find_layer_anchor(&state.kernels, true);
    if (layer_token != MF_NO_GROUP)
        state.layer_count = mf_bucket_size(&state.kernels.by_token, layer_token);
    anchor found = {0};
    if (find_kernel_anchor(&state, &found) || find_pause_anchor(&state, &found))
        cut_steps(&state, &found, self);
    sequence_release(&state.kernels);
    mf_free(ctx, state.idle_before_ns);
    mf_free(ctx, tasks);
    if (self->steps.count > 1)
        return true;
    self->steps.count = 0;
    for (task *at = self->tasks; at < self->tasks + self->task_count; at++)
        at->step = NO_STEP;
    return false;
}
