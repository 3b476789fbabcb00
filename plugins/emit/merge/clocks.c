#include "clocks.h"

#include <inttypes.h>
#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/draft/job.h>
#include <stdlib.h>

/* On one clock, the ends of a collective were measured up to 80 us apart. */
#define MIN_SHIFT_NS 100000
#define MAX_NOTED_RANKS 8

typedef struct aligner {
    mf_context *ctx;
    mf_job job;
    /* By clock: the first rank on it, and that one's capture. */
    const rank_input **leaders;
    const mf_job_capture **leading_captures;
    size_t shifted_count;
    bool has_shifted_by_order;
    mf_intervals apart, refused;
} aligner;

static const char *signed_text(mf_context *ctx, int64_t time_ns)
{
    return mf_format(ctx, "%c%s", time_ns < 0 ? '-' : '+', mf_duration_text(ctx, llabs(time_ns)));
}

static bool was_matched_by(const aligner *self, const mf_job_capture *capture, const char *method)
{
    mf_context *ctx = self->ctx;
    const mf_table *matches = mf_table_find(ctx, mf_rank_matches_table.name);
    const int64_t *ranks = mf_find_ints(matches, "rank");
    const mf_str *methods = mf_find_strs(matches, "method"), wanted = mf_intern(ctx, method);
    for (size_t row = 0; ranks && methods && row < matches->row_count; row++) {
        if (ranks[row] == self->job.workers.items[capture->worker].rank && methods[row] == wanted)
            return true;
    }
    return false;
}

/* Returns the rank that it is aligned with, which is itself for the first on a clock. */
static const rank_input *align_rank(aligner *self, rank_input *rank, const mf_job_capture *own)
{
    mf_context *ctx = self->ctx;
    if (!self->leaders[own->clock]) {
        self->leading_captures[own->clock] = own;
        return self->leaders[own->clock] = rank;
    }
    const rank_input *leader = self->leaders[own->clock];
    const mf_job_capture *leading = self->leading_captures[own->clock];
    const int64_t shift_ns =
        mf_add_ns(leader->shift_ns, mf_length_ns(own->clock_offset_ns, leading->clock_offset_ns));
    const int64_t change_ns = mf_length_ns(rank->shift_ns, shift_ns);
    if (llabs(change_ns) < MIN_SHIFT_NS)
        return leader;
    rank->shift_ns = shift_ns;
    self->has_shifted_by_order |= was_matched_by(self, own, "order");
    if (self->shifted_count++ < MAX_NOTED_RANKS)
        mf_note(ctx, "Rank %lld is shifted by %s; the ends of its collectives scatter by %s.",
                (long long)rank->rank, signed_text(ctx, change_ns),
                mf_duration_text(ctx, MF_MAX(own->clock_error_ns, leading->clock_error_ns)));
    return leader;
}

static void tell_alignment(const aligner *self, int64_t first_rank)
{
    mf_context *ctx = self->ctx;
    if (self->refused.count > 0)
        mf_warn(ctx,
                "rank %s is not aligned: its collectives do not end with those of the others at "
                "any one offset; --offsets shifts ranks by hand",
                numbers_text(ctx, &self->refused));
    if (self->apart.count > 0)
        mf_warn(ctx,
                "rank %s cannot be aligned with rank %" PRId64 ": they share no collective; "
                "--offsets shifts ranks by hand",
                numbers_text(ctx, &self->apart), first_rank);
    if (self->has_shifted_by_order)
        mf_warn(ctx,
                "without step marks, the alignment assumes that the captures began in the same "
                "iteration; if not, it is off by whole iterations");
    if (self->shifted_count > MAX_NOTED_RANKS)
        mf_note(ctx, "Further ranks shifted: %zu.", self->shifted_count - MAX_NOTED_RANKS);
    if (self->shifted_count + self->refused.count + self->apart.count == 0)
        mf_note(ctx, "The clocks already agree to within %s, so no rank is shifted.",
                mf_duration_text(ctx, MIN_SHIFT_NS));
}

/* Ranks that are cut off from the first, such as another pipeline stage, align among themselves. */
static void align(mf_context *ctx, rank_inputs *ranks)
{
    aligner self = {ctx, mf_job_read(ctx, ctx->sources[0]->label)};
    self.leaders = MF_NEW(ctx, const rank_input *, self.job.captures.count);
    self.leading_captures = MF_NEW(ctx, const mf_job_capture *, self.job.captures.count);
    for (rank_input *rank = ranks->items; rank < ranks->items + ranks->count; rank++) {
        const uint32_t index = mf_job_find_capture(&self.job, rank->source, MF_NULL_INT,
                                                   mf_intern_path(ctx, rank->capture));
        const mf_job_capture *own = index == MF_NO_GROUP ? NULL : &self.job.captures.items[index];
        const bool has_calls = own && own->worker != MF_NO_GROUP;
        if ((has_calls ? align_rank(&self, rank, own) : rank) == ranks->items)
            continue;
        const bool is_refused = has_calls && was_matched_by(&self, own, "refused");
        mf_intervals_add(ctx, is_refused ? &self.refused : &self.apart, rank->rank, rank->rank + 1);
    }
    tell_alignment(&self, ranks->items[0].rank);
    mf_job_release(&self.job);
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
