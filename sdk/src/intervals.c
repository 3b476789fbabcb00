#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/general/intervals.h>
#include <moeflow/sdk/general/number.h>
#include <string.h>

void mf_intervals_add(mf_context *ctx, mf_intervals *set, int64_t start_ns, int64_t end_ns)
{
    if (end_ns <= start_ns)
        return;
    if (set->count > 0) {
        mf_interval *last = &set->items[set->count - 1];
        if (start_ns < last->start_ns) {
            set->needs_sort = true;
        } else if (start_ns <= last->end_ns) {
            last->end_ns = MF_MAX(last->end_ns, end_ns);
            return;
        }
    }
    *MF_PUSH(ctx, set) = (mf_interval){start_ns, end_ns};
}

void mf_intervals_add_all(mf_context *ctx, mf_intervals *set, const mf_intervals *other)
{
    for (size_t i = 0; i < other->count; i++)
        mf_intervals_add(ctx, set, other->items[i].start_ns, other->items[i].end_ns);
}

/* The end of the normal run that starts at `at`. */
static const mf_interval *run_end(const mf_interval *at, const mf_interval *end)
{
    if (at == end)
        return end;
    for (at++; at < end && at->start_ns > at[-1].end_ns;)
        at++;
    return at;
}

/* Writes the union of the two normal runs that meet at `middle`, and returns its end. */
static mf_interval *unite_runs(const mf_interval *left, const mf_interval *middle,
                               const mf_interval *end, mf_interval *out)
{
    const mf_interval *const first = out;
    for (const mf_interval *right = middle; left < middle || right < end;) {
        const bool takes_left =
            right == end || (left < middle && left->start_ns <= right->start_ns);
        const mf_interval next = takes_left ? *left++ : *right++;
        if (out > first && next.start_ns <= out[-1].end_ns)
            out[-1].end_ns = MF_MAX(out[-1].end_ns, next.end_ns);
        else
            *out++ = next;
    }
    return out;
}

/* A natural merge sort that unites as it goes. Timelines arrive as one run per track, and the runs
 * of busy tracks melt into few intervals after the first passes. */
void mf_intervals_normalize(mf_context *ctx, mf_intervals *set)
{
    if (!set->needs_sort)
        return;
    mf_interval *scratch = MF_NEW(ctx, mf_interval, set->count);
    mf_interval *from = set->items;
    for (size_t run_count = 2; run_count > 1;) {
        mf_interval *const to = from == scratch ? set->items : scratch;
        mf_interval *out = to;
        const mf_interval *const end = from + set->count;
        run_count = 0;
        for (const mf_interval *at = from; at < end; run_count++) {
            const mf_interval *middle = run_end(at, end);
            const mf_interval *next = run_end(middle, end);
            out = unite_runs(at, middle, next, out);
            at = next;
        }
        set->count = (size_t)(out - to);
        from = to;
    }
    if (from == scratch)
        memcpy(set->items, scratch, set->count * sizeof *scratch);
    mf_free(ctx, scratch);
    set->needs_sort = false;
}

void mf_intervals_clear(mf_intervals *set)
{
    set->count = 0;
    set->needs_sort = false;
}

void mf_intervals_release(mf_context *ctx, mf_intervals *set)
{
    mf_free(ctx, set->items);
    *set = (mf_intervals){0};
}

int64_t mf_intervals_length_ns(const mf_intervals *set)
{
    int64_t length_ns = 0;
    for (size_t i = 0; i < set->count; i++)
        length_ns =
            mf_add_ns(length_ns, mf_length_ns(set->items[i].start_ns, set->items[i].end_ns));
    return length_ns;
}

/* The first interval from `from` on that ends after `time_ns`. It gallops, so that walking two
 * sets together costs little when one is much smaller. */
static size_t first_ending_after(const mf_intervals *set, size_t from, int64_t time_ns)
{
    size_t low = from;
    size_t high = from;
    for (size_t step = 1; high < set->count && set->items[high].end_ns <= time_ns; step *= 2) {
        low = high + 1;
        high += step;
    }
    const size_t count = MF_MIN(high, set->count) - low;
    return low + MF_COUNT_ITEMS_UP_TO(set->items + low, count, end_ns, time_ns);
}

/* Steps through the intersection of two sets. */
typedef struct overlap_cursor {
    const mf_intervals *a, *b;
    size_t a_index, b_index;
} overlap_cursor;

static inline bool next_overlap(overlap_cursor *cursor, mf_interval *overlap)
{
    while (cursor->a_index < cursor->a->count && cursor->b_index < cursor->b->count) {
        const mf_interval a = cursor->a->items[cursor->a_index];
        const mf_interval b = cursor->b->items[cursor->b_index];
        if (a.end_ns <= b.start_ns) {
            cursor->a_index = first_ending_after(cursor->a, cursor->a_index + 1, b.start_ns);
        } else if (b.end_ns <= a.start_ns) {
            cursor->b_index = first_ending_after(cursor->b, cursor->b_index + 1, a.start_ns);
        } else {
            *overlap = (mf_interval){MF_MAX(a.start_ns, b.start_ns), MF_MIN(a.end_ns, b.end_ns)};
            cursor->a_index += a.end_ns <= b.end_ns;
            cursor->b_index += b.end_ns <= a.end_ns;
            return true;
        }
    }
    return false;
}

int64_t mf_intervals_overlap_ns(const mf_intervals *a, const mf_intervals *b)
{
    int64_t overlap_ns = 0;
    overlap_cursor cursor = {.a = a, .b = b};
    for (mf_interval overlap; next_overlap(&cursor, &overlap);)
        overlap_ns = mf_add_ns(overlap_ns, mf_length_ns(overlap.start_ns, overlap.end_ns));
    return overlap_ns;
}

int64_t mf_intervals_covered_ns(const mf_intervals *set, int64_t start_ns, int64_t end_ns)
{
    int64_t covered_ns = 0;
    for (size_t i = MF_COUNT_ITEMS_UP_TO(set->items, set->count, end_ns, start_ns);
         i < set->count && MF_MAX(set->items[i].start_ns, start_ns) < end_ns; i++)
        covered_ns = mf_add_ns(covered_ns, mf_length_ns(MF_MAX(set->items[i].start_ns, start_ns),
                                                        MF_MIN(set->items[i].end_ns, end_ns)));
    return covered_ns;
}

mf_intervals mf_intervals_intersect(mf_context *ctx, const mf_intervals *a, const mf_intervals *b)
{
    mf_intervals both = {0};
    overlap_cursor cursor = {.a = a, .b = b};
    for (mf_interval overlap; next_overlap(&cursor, &overlap);)
        *MF_PUSH(ctx, &both) = overlap;
    return both;
}

mf_intervals mf_intervals_subtract(mf_context *ctx, const mf_intervals *a, const mf_intervals *b)
{
    mf_intervals rest = {0};
    size_t first_cut = 0;
    for (size_t i = 0; i < a->count; i++) {
        mf_interval left = a->items[i];
        first_cut = first_ending_after(b, first_cut, left.start_ns);
        for (size_t cut = first_cut; cut < b->count && b->items[cut].start_ns < left.end_ns;
             cut++) {
            mf_intervals_add(ctx, &rest, left.start_ns, b->items[cut].start_ns);
            left.start_ns = b->items[cut].end_ns;
        }
        mf_intervals_add(ctx, &rest, left.start_ns, left.end_ns);
    }
    return rest;
}
