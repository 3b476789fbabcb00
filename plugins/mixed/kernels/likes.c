/* A kernel is slow when another on the same device does the like work at a much higher rate. That
 * needs no peak, and for the two projections of the experts no shapes either. */
#include "savings.h"

#include <math.h>

/* Slow is this many times the expected time, and even the fastest launch the second factor. */
#define SLOW_FACTOR 1.6
#define ALWAYS_SLOW_FACTOR 1.3
/* Shorter kernels are ruled by their start, and rates do not carry over to them. */
#define LEAST_EXPECTED_NS 10000
/* Rates carry over between these multiples of a kernel's work. */
#define LEAST_WORK_SHARE 0.45
#define MOST_WORK_SHARE 4
#define LEAST_LAUNCHES 3
#define MAX_COMPARED_KERNELS 256
/* A smaller kernel may owe its rate to the cache; no kernel gets nearer to its roof than this. */
#define BEST_EFFICIENCY 0.85

typedef struct pair_sum {
    int64_t up_ns, down_ns, count;
    bool is_gated;
    uint32_t saving;
    double up_expected, down_expected; /* the shares of the other's time; NaN unless slow */
} pair_sum;

/* The time of the one over that of the other, were their rates equal. */
static double work_share(const cost *one, const cost *other)
{
    return isnan(one->flops + one->bytes + other->flops + other->bytes)
               ? NAN
               : fmax(one->flops / other->flops, one->bytes / other->bytes);
}

static double expected_ns(double like_ns, double share)
{
    return fmax(like_ns * share, LEAST_EXPECTED_NS);
}

static mf_str function_of(const review *self, uint32_t row)
{
    const bool is_trace = self->all->launches.capture.tool == MF_TOOL_TRACE;
    const kernel named = {.op = is_trace
                                    ? mf_launch_text_at(&self->all->launches, MF_LAUNCH_NAME, row)
                                    : kind_of_launch(self->index, row)->op};
    return mf_intern(self->ctx, kernel_op_text(self->ctx, &named));
}

static void book_slow_launch(review *self, uint32_t index, uint32_t row, double fair_ns)
{
    const double duration_ns = (double)self->durations_ns[row];
    book_run(self, index, &row, 1,
             duration_ns > fair_ns ? scaled_int(duration_ns - fair_ns, 1) : 0);
}

static projection_pairs pairs_of_list(const review *self)
{
    pair_finder *finder = pair_finder_create(self->ctx, self->all->patterns);
    for (uint32_t row = 0; row < self->all->launches.count; row++) {
        if (self->durations_ns[row] >= 0)
            pair_finder_add(finder,
                            &(stream_kernel){row, lane_of_launch(self, row),
                                             kind_of_launch(self->index, row)->op,
                                             stage_of_launch(self, row), self->durations_ns[row]});
    }
    return pair_finder_finish(finder);
}

/* Both projections have the same tokens and experts, so even upper bounds give their shares. */
static void judge_pair(review *self, const projection_pair *first, pair_sum *sum)
{
    const cost *up = &kind_of_launch(self->index, first->up)->rated.cost;
    const cost *down = &kind_of_launch(self->index, first->down)->rated.cost;
    const double counted = work_share(down, up);
    const double down_share = !isnan(counted) ? counted
                              : sum->is_gated ? 0.5
                                              : 1,
                 up_share = work_share(up, down);
    const double up_ns = mf_ratio(sum->up_ns, sum->count),
                 down_ns = mf_ratio(sum->down_ns, sum->count);
    const bool is_down_slow = down_ns >= SLOW_FACTOR * expected_ns(up_ns, down_share);
    const bool is_up_slow =
        !isnan(up_share) && up_ns >= SLOW_FACTOR * expected_ns(down_ns, up_share);
    sum->down_expected = is_down_slow ? down_share : NAN;
    sum->up_expected = is_up_slow && !is_down_slow ? up_share : NAN;
    if (!is_down_slow && !is_up_slow)
        return;
    sum->saving =
        saving_named(self, CAUSE_SLOW_KERNEL,
                     mf_intern(self->ctx, is_down_slow ? DETAIL_EXPERT_DOWN : DETAIL_EXPERT_UP));
    const cost *slow = is_down_slow ? down : up, *like = is_down_slow ? up : down;
    const bool has_rates =
        slow->quality < QUALITY_UPPER_BOUND && like->quality < QUALITY_UPPER_BOUND;
    const saving_example run = {.kernels =
                                    function_of(self, is_down_slow ? first->down : first->up),
                                .launch_count = 1,
                                .run_ns = scaled_int(is_down_slow ? down_ns : up_ns, 1),
                                .saved_ns = is_down_slow ? sum->down_ns : sum->up_ns,
                                .bytes = has_rates ? slow->bytes : NAN,
                                .bytes_after = NAN,
                                .like = function_of(self, is_down_slow ? first->up : first->down),
                                .like_share = is_down_slow ? down_share : up_share,
                                .like_ns = scaled_int(is_down_slow ? up_ns : down_ns, 1),
                                .like_bytes = has_rates ? like->bytes : NAN};
    saving_example *shown = &self->savings.items[sum->saving].example;
    if (run.saved_ns > shown->saved_ns)
        *shown = run;
}

static void compare_projections(review *self, bool *is_compared)
{
    mf_context *ctx = self->ctx;
    const projection_pairs pairs =
        self->all->launches.capture.tool == MF_TOOL_TRACE ? self->all->pairs : pairs_of_list(self);
    mf_groups keys = mf_groups_create(ctx, 2);
    uint32_t *group_of_pair = MF_NEW(ctx, uint32_t, pairs.count);
    for (size_t i = 0; i < pairs.count; i++) {
        const projection_pair *pair = &pairs.items[i];
        group_of_pair[i] = pair->up == pair->down
                               ? MF_NO_GROUP
                               : mf_groups_add(&keys, MF_KEY(self->index->kind_of_row[pair->up],
                                                             self->index->kind_of_row[pair->down]));
    }
    const mf_buckets groups = mf_bucket_rows(ctx, group_of_pair, pairs.count, keys.count);
    for (size_t group = 0; group < groups.count; group++) {
        const uint32_t *members = mf_bucket(&groups, group);
        pair_sum sum = {.count = (int64_t)mf_bucket_size(&groups, group), .is_gated = true};
        for (int64_t i = 0; i < sum.count; i++) {
            const projection_pair *pair = &pairs.items[members[i]];
            sum.up_ns = mf_add_ns(sum.up_ns, self->durations_ns[pair->up]);
            sum.down_ns = mf_add_ns(sum.down_ns, self->durations_ns[pair->down]);
            sum.is_gated &= pair->is_gated;
            is_compared[kind_of_launch(self->index, pair->up)->kernel] =
                is_compared[kind_of_launch(self->index, pair->down)->kernel] = true;
        }
        if (sum.count < LEAST_LAUNCHES)
            continue;
        judge_pair(self, &pairs.items[members[0]], &sum);
        for (int64_t i = 0; i < sum.count; i++) {
            const projection_pair *pair = &pairs.items[members[i]];
            if (!isnan(sum.down_expected))
                book_slow_launch(
                    self, sum.saving, pair->down,
                    expected_ns((double)self->durations_ns[pair->up], sum.down_expected));
            else if (!isnan(sum.up_expected))
                book_slow_launch(
                    self, sum.saving, pair->up,
                    expected_ns((double)self->durations_ns[pair->down], sum.up_expected));
        }
    }
}

static bool is_comparable(const kernel *of)
{
    return of->rated.cost.family && of->rated.cost.quality < QUALITY_UPPER_BOUND &&
           of->timed_count >= LEAST_LAUNCHES && of->median_ns > 0;
}

/* The like that promises the shortest time, or NULL. */
static const kernel *best_like(const kind_index *index, const kernel *slow, double *fair_ns)
{
    const kernel *best = NULL;
    for (const kernel *like = index->kernels.items;
         like < index->kernels.items + index->kernels.count; like++) {
        if (like == slow || !is_comparable(like) ||
            like->rated.cost.peak != slow->rated.cost.peak ||
            !mf_equal(like->rated.cost.family, slow->rated.cost.family))
            continue;
        const double share = work_share(&slow->rated.cost, &like->rated.cost);
        const double time_ns = fmax(expected_ns((double)like->median_ns, share),
                                    ideal_ns(&slow->rated) / BEST_EFFICIENCY);
        if (share >= LEAST_WORK_SHARE && share <= MOST_WORK_SHARE &&
            (!best || time_ns < *fair_ns)) {
            best = like;
            *fair_ns = time_ns;
        }
    }
    return best;
}

static void compare_families(review *self, const bool *is_compared)
{
    mf_context *ctx = self->ctx;
    const kind_index *index = self->index;
    const size_t count = index->kernels.count;
    int64_t *keys = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = is_comparable(&index->kernels.items[i]) && !is_compared[i]
                      ? -index->kernels.items[i].total_ns
                      : 0;
    uint32_t *order = mf_row_numbers(ctx, count), *saving_of = MF_NEW(ctx, uint32_t, count);
    double *fair_ns = MF_NEW(ctx, double, count); /* 0 unless slow */
    mf_sort_rows_by_key(ctx, order, count, keys);
    for (size_t i = 0; i < MF_MIN(count, MAX_COMPARED_KERNELS) && keys[order[i]] < 0; i++) {
        const kernel *slow = &index->kernels.items[order[i]];
        double time_ns = 0;
        const kernel *like = best_like(index, slow, &time_ns);
        if (!like || (double)slow->median_ns < SLOW_FACTOR * time_ns ||
            (double)slow->fastest_ns < ALWAYS_SLOW_FACTOR * time_ns)
            continue;
        fair_ns[order[i]] = time_ns;
        saving_of[order[i]] =
            saving_named(self, CAUSE_SLOW_KERNEL, mf_intern(ctx, kernel_label(ctx, slow)));
        self->savings.items[saving_of[order[i]]].example = (saving_example){
            .kernels = mf_intern(ctx, kernel_op_text(ctx, &(kernel){.op = slow->name})),
            .launch_count = 1,
            .run_ns = slow->median_ns,
            .bytes = slow->rated.cost.bytes,
            .bytes_after = NAN,
            .like = mf_intern(ctx, kernel_label(ctx, like)),
            .like_share = work_share(&slow->rated.cost, &like->rated.cost),
            .like_ns = like->median_ns,
            .like_bytes = like->rated.cost.bytes};
    }
    for (uint32_t row = 0; row < self->all->launches.count; row++) {
        const uint32_t own = kind_of_launch(index, row)->kernel;
        if (fair_ns[own] > 0 && self->durations_ns[row] >= 0)
            book_slow_launch(self, saving_of[own], row, fair_ns[own]);
    }
}

void find_slow_kernels(review *self)
{
    bool *is_compared = MF_NEW(self->ctx, bool, self->index->kernels.count);
    compare_projections(self, is_compared);
    compare_families(self, is_compared);
}
