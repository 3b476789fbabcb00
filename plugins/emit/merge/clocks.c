#include "clocks.h"

#include <inttypes.h>
#include <stdlib.h>

/* On one clock, the ends of a collective were measured up to 80 us apart. */
#define MIN_SHIFT_NS 100000
/* An offset counts when it is so many times the scatter of the collectives around it. */
#define MIN_SHIFT_SIGMAS 3
#define MAX_NOTED_RANKS 8

/* When the collectives ended, by the clock of the ranks that are aligned so far. */
typedef struct reference {
    mf_groups keys;
    MF_VECTOR(int64_t) ends_ns;
} reference;

typedef struct alignment {
    mf_context *ctx;
    reference known;
    size_t shifted_count, doubtful_count;
    bool has_shifted_unmarked;
} alignment;

static void join_reference(alignment *self, const rank_input *rank)
{
    reference *known = &self->known;
    for (size_t i = 0; i < rank->collectives.count; i++) {
        const collective *one = &rank->collectives.items[i];
        if (mf_groups_add(&known->keys, &one->key) == known->ends_ns.count)
            *MF_PUSH(self->ctx, &known->ends_ns) = mf_add_ns(one->end_ns, rank->shift_ns);
    }
}

static const char *signed_text(mf_context *ctx, int64_t time_ns)
{
    return mf_format(ctx, "%c%s", time_ns < 0 ? '-' : '+', mf_duration_text(ctx, llabs(time_ns)));
}

static void apply_offsets(alignment *self, rank_input *rank, const int64_t *offsets_ns,
                          size_t count)
{
    mf_context *ctx = self->ctx;
    const int64_t offset_ns = mf_median(ctx, offsets_ns, count);
    const int64_t sigma_ns = mf_robust_sigma(ctx, offsets_ns, count);
    if (llabs(offset_ns) < MIN_SHIFT_NS)
        return;
    if (llabs(offset_ns) / MIN_SHIFT_SIGMAS < sigma_ns) {
        mf_warn(ctx,
                "rank %" PRId64
                " is not aligned: its %zu collectives suggest %s but scatter by %s; "
                "--offsets shifts it by hand",
                rank->rank, count, signed_text(ctx, offset_ns), mf_duration_text(ctx, sigma_ns));
        self->doubtful_count++;
        return;
    }
    rank->shift_ns = mf_add_ns(rank->shift_ns, offset_ns);
    self->has_shifted_unmarked |= !rank->has_step_marks;
    if (self->shifted_count++ < MAX_NOTED_RANKS)
        mf_note(ctx, "Rank %lld is shifted by %s: the median of %zu collective(s), scatter %s.",
                (long long)rank->rank, signed_text(ctx, offset_ns), count,
                mf_duration_text(ctx, sigma_ns));
}

static size_t find_offsets(const alignment *self, const rank_input *rank, bool by_name,
                           int64_t *offsets_ns)
{
    size_t count = 0;
    for (size_t i = 0; i < rank->collectives.count; i++) {
        const collective *one = &rank->collectives.items[i];
        const uint32_t known = mf_groups_find(&self->known.keys, &one->key);
        if (known < self->known.ends_ns.count && one->is_named == by_name)
            offsets_ns[count++] = mf_length_ns(mf_add_ns(one->end_ns, rank->shift_ns),
                                               self->known.ends_ns.items[known]);
    }
    return count;
}

/* False when the rank shares no collective with the reference. */
static bool align_rank(alignment *self, rank_input *rank)
{
    int64_t *offsets_ns = MF_NEW(self->ctx, int64_t, rank->collectives.count);
    /* A few names may agree by chance, at the edge of a step. */
    const size_t placed_count = find_offsets(self, rank, false, offsets_ns);
    size_t count = find_offsets(self, rank, true, offsets_ns);
    if (2 * count < placed_count)
        count = find_offsets(self, rank, false, offsets_ns);
    if (count > 0) {
        apply_offsets(self, rank, offsets_ns, count);
        join_reference(self, rank);
    }
    mf_free(self->ctx, offsets_ns);
    return count > 0;
}

/* Aligns to `first` all the ranks that collectives connect it with, through others too. */
static size_t align_group(alignment *self, rank_inputs *ranks, size_t first, bool *is_aligned)
{
    size_t count = 1;
    self->known = (reference){.keys = mf_groups_create(self->ctx, 1)};
    is_aligned[first] = true;
    join_reference(self, &ranks->items[first]);
    for (size_t earlier_count = 0; earlier_count < count;) {
        earlier_count = count;
        for (size_t i = first + 1; i < ranks->count; i++) {
            if (!is_aligned[i] && align_rank(self, &ranks->items[i])) {
                is_aligned[i] = true;
                count++;
            }
        }
    }
    mf_groups_release(&self->known.keys);
    mf_free(self->ctx, self->known.ends_ns.items);
    return count;
}

/* Ranks that are cut off from the first, such as another pipeline stage, align among themselves. */
static void align(mf_context *ctx, rank_inputs *ranks)
{
    alignment self = {.ctx = ctx};
    bool *is_aligned = MF_NEW(ctx, bool, ranks->count);
    align_group(&self, ranks, 0, is_aligned);
    mf_intervals apart = {0};
    for (size_t i = 0; i < ranks->count; i++) {
        if (!is_aligned[i])
            mf_intervals_add(ctx, &apart, ranks->items[i].rank, ranks->items[i].rank + 1);
    }
    for (size_t i = 0; i < ranks->count; i++) {
        if (!is_aligned[i] && ranks->items[i].collectives.count > 0)
            align_group(&self, ranks, i, is_aligned);
    }
    if (apart.count > 0)
        mf_warn(ctx,
                "rank %s cannot be aligned with rank %" PRId64 ": they share no collective; "
                "--offsets shifts ranks by hand",
                numbers_text(ctx, &apart), ranks->items[0].rank);
    if (self.has_shifted_unmarked)
        mf_warn(ctx,
                "without step marks, the alignment assumes that the captures began in the same "
                "iteration; if not, it is off by whole iterations");
    if (self.shifted_count > MAX_NOTED_RANKS)
        mf_note(ctx, "Further ranks shifted: %zu.", self.shifted_count - MAX_NOTED_RANKS);
    if (self.shifted_count + self.doubtful_count + apart.count == 0)
        mf_note(ctx, "The clocks already agree to within %s, so no rank is shifted.",
                mf_duration_text(ctx, MIN_SHIFT_NS));
}

static int64_t given_offset_ns(const settings *options, int64_t rank)
{
    int64_t offset_ns = 0;
    for (size_t i = 0; i < options->offsets.count; i++) {
        const clock_offset *given = &options->offsets.items[i];
        if (rank >= given->first_rank && rank <= given->last_rank)
            offset_ns = given->offset_ns;
    }
    return offset_ns;
}

void clocks_settle(mf_context *ctx, const settings *options, rank_inputs *ranks)
{
    rank_input *const end = ranks->items + ranks->count;
    for (rank_input *rank = ranks->items; rank < end && shifts_time(options); rank++)
        rank->shift_ns = mf_length_ns(ranks->items[0].base_time_ns, rank->base_time_ns);
    if (options->aligns && ranks->count > 1)
        align(ctx, ranks);
    int64_t origin_ns = INT64_MAX;
    for (rank_input *rank = ranks->items; rank < end; rank++) {
        rank->shift_ns = mf_add_ns(rank->shift_ns, given_offset_ns(options, rank->rank));
        if (rank->first_ns != INT64_MAX)
            origin_ns = MF_MIN(origin_ns, mf_add_ns(rank->first_ns, rank->shift_ns));
    }
    if (origin_ns == INT64_MAX)
        return;
    for (rank_input *rank = ranks->items; rank < end; rank++) {
        const int64_t own_origin_ns = mf_length_ns(rank->shift_ns, origin_ns);
        if (options->window.count > 0)
            rank->window = (mf_interval){mf_add_ns(own_origin_ns, options->window.items->start_ns),
                                         mf_add_ns(own_origin_ns, options->window.items->end_ns)};
        if (options->has_common_origin)
            rank->shift_ns = -own_origin_ns;
    }
}
