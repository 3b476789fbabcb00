/* An exchange ends at once on all its ranks, whenever they enter it. A compute kernel ends as far
 * apart as it began, or further. */
#include "job.h"

#include <math.h>

#define MIN_START_SPREAD_RATIO 4.0
#define MIN_START_SPREAD_NS 2000.0
#define MIN_START_SPREAD_SHARE 0.05 /* of the kernel's duration */
#define MIN_PAIR_COUNT 8

/* How far the calls of members lie from the reference's, added up. */
typedef struct spread {
    double starts_ns, ends_ns;
} spread;

static bool converges(spread of, double durations_ns, size_t count)
{
    return of.starts_ns >= MIN_START_SPREAD_RATIO * of.ends_ns &&
           of.starts_ns >= MIN_START_SPREAD_NS * (double)count &&
           of.starts_ns >= MIN_START_SPREAD_SHARE * durations_ns;
}

typedef struct evidence {
    spread distances; /* on the clocks as other exchanges tie them, else as they are */
    spread changes;   /* from one call to the next, which needs no clock */
    double durations_ns;
    size_t count;
} evidence;

static void add_member(const job *self, const series *base, const series *member, evidence *sum)
{
    const int64_t known_ns = known_offset_ns(self, base, member);
    const double offset_ns = known_ns == MF_NULL_INT ? 0 : (double)known_ns;
    spread last = {NAN, NAN};
    for (size_t i = member->alignment.first; i < member->alignment.end; i++) {
        const int64_t place = (int64_t)i + member->alignment.shift;
        if (place < 0 || place >= (int64_t)base->count)
            continue;
        const size_t own = member->first_call + i, theirs = base->first_call + (size_t)place;
        const spread now = {
            (double)mf_length_ns(call_time(self, theirs).start_ns, call_time(self, own).start_ns),
            (double)mf_length_ns(call_time(self, theirs).end_ns, call_time(self, own).end_ns)};
        /* The first call may hold the wait for a rank whose profiler started late. */
        if (!isnan(last.ends_ns)) {
            sum->distances.starts_ns += fabs(now.starts_ns - offset_ns);
            sum->distances.ends_ns += fabs(now.ends_ns - offset_ns);
            sum->changes.starts_ns += fabs(now.starts_ns - last.starts_ns);
            sum->changes.ends_ns += fabs(now.ends_ns - last.ends_ns);
            sum->durations_ns += (double)call_duration_ns(self, own);
            sum->count++;
        }
        last = now;
    }
}

bool behaves_as_exchange(const job *self, const indexes *members, uint32_t reference)
{
    evidence sum = {0};
    for (size_t i = 0; i < members->count; i++) {
        if (members->items[i] != reference)
            add_member(self, &self->series.items[reference], &self->series.items[members->items[i]],
                       &sum);
    }
    /* One late rank among many is enough, so the floors are those of a single pair. */
    const size_t pair_count = MF_MAX(members->count, 2) - 1;
    const size_t count = sum.count / pair_count;
    const double durations_ns = sum.durations_ns / (double)pair_count;
    return count + 1 >= MIN_PAIR_COUNT && (converges(sum.distances, durations_ns, count) ||
                                           converges(sum.changes, durations_ns, count));
}
