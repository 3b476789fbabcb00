#include "align.h"

#include <math.h>
#include <stdlib.h>

/* Every shift is tried on a sample, and the best few on all that the sequences share. */
#define SAMPLE_COUNT 32
#define FINALIST_COUNT 8
#define MIN_SHARED_PART 4 /* the sequences share at least 1/4 of the shorter one */
#define MIN_SHARED_COUNT 3
#define MIN_DECISIVE_COUNT 6
/* Some profilers round to microseconds, so smaller changes say nothing. */
#define RESOLUTION_NS 500U
/* Leads in jitter, in octaves. */
#define MIN_LEAD 0.3
#define CLEAR_LEAD 2.3
#define DECISIVE_STANDARD_ERRORS 2.5
#define TIGHT_STANDARD_ERRORS 4.5
#define MAX_DRIFT 200e-6
#define MAX_EXIT_SPREAD_NS 5000.0
#define LOST_EVENTS_RUN 6

static int64_t distance_ns(const sequence *reference, const sequence *other, int64_t shift,
                           size_t i)
{
    return mf_length_ns(reference->ends_ns[(int64_t)i + shift], other->ends_ns[i]);
}

static size_t least_shared_count(const sequence *reference, const sequence *other)
{
    const size_t shorter = MF_MIN(reference->count, other->count);
    return MF_MAX(MF_MIN(shorter, MIN_SHARED_COUNT), shorter / MIN_SHARED_PART);
}

static bool kinds_agree(const sequence *reference, const sequence *other, int64_t shift, size_t i)
{
    return !other->kinds || reference->kinds[(int64_t)i + shift] == other->kinds[i];
}

/* The stretch of up to `limit` agreeing kinds around the middle of what the sequences share. */
static alignment shared_stretch(const sequence *reference, const sequence *other, int64_t shift,
                                size_t limit)
{
    alignment found = {.shift = shift, .jitter = INFINITY};
    const int64_t first = MF_MAX(0, -shift);
    const int64_t end = MF_MIN((int64_t)other->count, (int64_t)reference->count - shift);
    if (end <= first)
        return found;
    found.first = found.end = (size_t)(first + end) / 2;
    while ((int64_t)found.end < end && found.end - found.first < limit / 2 &&
           kinds_agree(reference, other, shift, found.end))
        found.end++;
    while ((int64_t)found.first > first && found.end - found.first < limit &&
           kinds_agree(reference, other, shift, found.first - 1))
        found.first--;
    return found;
}

/* Within 0.09 of log2, and the same on every machine. */
static double rough_log2(uint64_t value)
{
    const int power = 63 - __builtin_clzll(value);
    return power + (double)(value << (63 - power) >> 11) * 0x1p-52 - 1;
}

static uint64_t change_ns(int64_t before_ns, int64_t now_ns)
{
    return (uint64_t)llabs(mf_length_ns(before_ns, now_ns));
}

/* A distance is compared with the two before it, since kinds that alternate may end differently. */
static void measure_jitter(const sequence *reference, const sequence *other, alignment *found)
{
    double sum = 0;
    double squares = 0;
    int64_t last_ns = distance_ns(reference, other, found->shift, found->first);
    int64_t before_last_ns = last_ns;
    for (size_t i = found->first + 1; i < found->end; i++) {
        const int64_t now_ns = distance_ns(reference, other, found->shift, i);
        const double octaves = rough_log2(
            RESOLUTION_NS + MF_MIN(change_ns(last_ns, now_ns), change_ns(before_last_ns, now_ns)));
        sum += octaves;
        squares += octaves * octaves;
        before_last_ns = last_ns;
        last_ns = now_ns;
    }
    const double count = MF_MAX((double)(found->end - found->first) - 1, 1);
    found->jitter = sum / count;
    found->jitter_error = sqrt(MF_MAX(squares / count - found->jitter * found->jitter, 0) / count);
}

static alignment try_shift(const sequence *reference, const sequence *other, int64_t shift,
                           size_t limit)
{
    alignment found = shared_stretch(reference, other, shift, limit);
    if (found.end - found.first >= MF_MIN(limit, least_shared_count(reference, other)))
        measure_jitter(reference, other, &found);
    return found;
}

alignment align_at(const sequence *reference, const sequence *other, int64_t shift)
{
    return try_shift(reference, other, shift, SIZE_MAX);
}

alignment align_given(const sequence *reference, const sequence *other, int64_t shift)
{
    alignment found = shared_stretch(reference, other, shift, SIZE_MAX);
    if (found.end > found.first)
        measure_jitter(reference, other, &found);
    return found;
}

static bool is_ahead(const alignment *better, const alignment *worse, double standard_errors)
{
    const double lead = worse->jitter - better->jitter;
    const double error = sqrt(better->jitter_error * better->jitter_error +
                              worse->jitter_error * worse->jitter_error);
    return lead >= CLEAR_LEAD || lead > MF_MAX(standard_errors * error, MIN_LEAD);
}

bool align_beats(const alignment *better, const alignment *worse)
{
    return better->end - better->first >= MIN_DECISIVE_COUNT && !isinf(better->jitter) &&
           is_ahead(better, worse, DECISIVE_STANDARD_ERRORS);
}

/* Keeps the best in ascending order of jitter. */
static void keep_finalist(alignment *finalists, size_t *count, alignment next)
{
    size_t place = *count;
    *count = MF_MIN(*count + 1, FINALIST_COUNT);
    for (; place > 0 && next.jitter < finalists[place - 1].jitter; place--) {
        if (place < FINALIST_COUNT)
            finalists[place] = finalists[place - 1];
    }
    if (place < FINALIST_COUNT)
        finalists[place] = next;
}

/* A shift that shares few exchanges can fit well by luck. It need only be behind, once the best has
 * beaten a shift of its own length. */
static bool is_decisive(const alignment *finalists, size_t count)
{
    const size_t length = finalists[0].end - finalists[0].first;
    bool has_beaten_equal = false;
    bool has_beaten_all = count > 1;
    for (size_t i = 1; i < count; i++) {
        const bool is_beaten = align_beats(&finalists[0], &finalists[i]);
        const bool is_short = 2 * (finalists[i].end - finalists[i].first) <= length;
        if (!is_beaten && (!is_short || finalists[i].jitter - finalists[0].jitter < MIN_LEAD))
            return false;
        has_beaten_equal |= !is_short;
        has_beaten_all &= is_beaten;
    }
    return has_beaten_all || has_beaten_equal;
}

search_result align_search(const sequence *reference, const sequence *other)
{
    const int64_t shared = (int64_t)least_shared_count(reference, other);
    alignment sampled[FINALIST_COUNT];
    size_t sampled_count = 0;
    for (int64_t shift = shared - (int64_t)other->count;
         shift <= (int64_t)reference->count - shared; shift++) {
        const alignment next = try_shift(reference, other, shift, SAMPLE_COUNT);
        if (!isinf(next.jitter))
            keep_finalist(sampled, &sampled_count, next);
    }
    alignment finalists[FINALIST_COUNT] = {0};
    search_result result = {.best = {.jitter = INFINITY}};
    for (size_t i = 0; i < sampled_count; i++) {
        const alignment next = align_at(reference, other, sampled[i].shift);
        if (!isinf(next.jitter))
            keep_finalist(finalists, &result.candidate_count, next);
    }
    if (result.candidate_count > 0)
        result.best = finalists[0];
    result.is_decisive = is_decisive(finalists, result.candidate_count);
    result.is_tight =
        result.is_decisive &&
        is_ahead(&finalists[0], &finalists[result.candidate_count / 2], TIGHT_STANDARD_ERRORS);
    return result;
}

static bool can_be_one(const sequence *reference, const sequence *other, const alignment *found,
                       size_t middle, size_t i)
{
    const double apart_ns = (double)mf_length_ns(found->clock_offset_ns,
                                                 distance_ns(reference, other, found->shift, i));
    const int64_t later_duration_ns =
        apart_ns > 0 ? other->durations_ns[i] : reference->durations_ns[(int64_t)i + found->shift];
    const double drift_ns =
        MAX_DRIFT * fabs((double)mf_length_ns(other->ends_ns[middle], other->ends_ns[i]));
    return fabs(apart_ns) <= (double)later_duration_ns + drift_ns + MAX_EXIT_SPREAD_NS;
}

/* Walks from the middle by `direction`. Returns the last place before a run of impossible pairs. */
static size_t reach(const sequence *reference, const sequence *other, const alignment *found,
                    size_t middle, int direction)
{
    size_t run = 0;
    int64_t i = (int64_t)middle;
    for (; i + direction >= (int64_t)found->first && i + direction < (int64_t)found->end;) {
        i += direction;
        run = can_be_one(reference, other, found, middle, (size_t)i) ? 0 : run + 1;
        if (run == LOST_EVENTS_RUN)
            return (size_t)(i - direction * (int64_t)run);
    }
    return (size_t)i;
}

/* What lies beyond the reference's ends can still be shared with a third rank. */
static void reach_beyond(const sequence *reference, const sequence *other, alignment *found)
{
    if ((int64_t)found->first + found->shift == 0)
        found->first = 0;
    if ((int64_t)found->end + found->shift == (int64_t)reference->count)
        found->end = other->count;
}

bool align_confirm(mf_context *ctx, const sequence *reference, const sequence *other,
                   alignment *found)
{
    if (isinf(found->jitter))
        return false;
    const size_t middle = (found->first + found->end) / 2;
    int64_t distances_ns[SAMPLE_COUNT];
    size_t count = 0;
    for (size_t i = middle - MF_MIN(middle - found->first, SAMPLE_COUNT / 2);
         i < found->end && count < SAMPLE_COUNT; i++)
        distances_ns[count++] = distance_ns(reference, other, found->shift, i);
    found->clock_offset_ns = mf_median(ctx, distances_ns, count);

    const size_t least_count =
        MF_MIN(found->end - found->first, least_shared_count(reference, other));
    found->first = reach(reference, other, found, middle, -1);
    found->end = reach(reference, other, found, middle, 1) + 1;
    size_t impossible_count = 0;
    for (size_t i = found->first; i < found->end; i++)
        impossible_count += !can_be_one(reference, other, found, middle, i);
    count = found->end - found->first;
    if (count < least_count ||
        (double)impossible_count > (other->is_fused ? 0.6 : 0.25) * (double)count)
        return false;
    reach_beyond(reference, other, found);
    return true;
}

static bool shift_by_clock(const sequence *reference, const sequence *other,
                           int64_t clock_offset_ns, int64_t *shift)
{
    for (size_t i = 0, at = 0; i < other->count; i++) {
        const int64_t end_ns = mf_length_ns(clock_offset_ns, other->ends_ns[i]);
        while (at < reference->count &&
               reference->ends_ns[at] < mf_length_ns(other->durations_ns[i], end_ns))
            at++;
        if (at < reference->count && reference->kinds[at] == other->kinds[i] &&
            mf_length_ns(reference->durations_ns[at], reference->ends_ns[at]) <= end_ns) {
            *shift = (int64_t)at - (int64_t)i;
            return true;
        }
    }
    return false;
}

bool align_fits_clock(const sequence *reference, const sequence *other, int64_t shift,
                      int64_t clock_offset_ns)
{
    alignment found = shared_stretch(reference, other, shift, SIZE_MAX);
    found.clock_offset_ns = clock_offset_ns;
    size_t possible_count = 0;
    for (size_t i = found.first; i < found.end; i++)
        possible_count += can_be_one(reference, other, &found, 0, i);
    return 2 * possible_count > found.end - found.first;
}

bool align_by_clock(const sequence *reference, const sequence *other, int64_t clock_offset_ns,
                    alignment *found)
{
    *found = (alignment){.method = MATCH_CLOCK, .clock_offset_ns = clock_offset_ns};
    if (!shift_by_clock(reference, other, clock_offset_ns, &found->shift))
        return mf_length_ns(clock_offset_ns, other->ends_ns[0]) >
                   reference->ends_ns[reference->count - 1] ||
               mf_length_ns(clock_offset_ns, other->ends_ns[other->count - 1]) <
                   reference->ends_ns[0];
    *found = shared_stretch(reference, other, found->shift, SIZE_MAX);
    found->method = MATCH_CLOCK;
    found->clock_offset_ns = clock_offset_ns;
    reach_beyond(reference, other, found);
    return align_fits_clock(reference, other, found->shift, clock_offset_ns);
}
