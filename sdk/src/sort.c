#include <math.h>
#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/sort.h>
#include <string.h>

#define INSERTION_RUN 12
/* Below this a radix sort spends more on its counters than on the rows. */
#define RADIX_MIN_ROWS 256
#define RADIX_BITS 11
#define RADIX_SIZE (1U << RADIX_BITS)

uint32_t *mf_row_numbers(mf_context *ctx, size_t count)
{
    uint32_t *rows = MF_NEW(ctx, uint32_t, count);
    for (uint32_t row = 0; row < count; row++)
        rows[row] = row;
    return rows;
}

static void insertion_sort(uint32_t *rows, size_t count, mf_row_compare compare, const void *user)
{
    for (size_t i = 1; i < count; i++) {
        const uint32_t row = rows[i];
        size_t at = i;
        for (; at > 0 && compare(user, rows[at - 1], row) > 0; at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
    }
}

/* Merges the sorted runs on both sides of `middle`. */
static void merge_runs(uint32_t *rows, size_t middle, size_t count, uint32_t *scratch,
                       mf_row_compare compare, const void *user)
{
    if (compare(user, rows[middle - 1], rows[middle]) <= 0)
        return;
    /* Of rows that are nearly in order, only the last few on the left move. */
    size_t moved_count = 1;
    while (moved_count < middle && compare(user, rows[middle - moved_count - 1], rows[middle]) > 0)
        moved_count = MF_MIN(4 * moved_count, middle);
    rows += middle - moved_count;
    count -= middle - moved_count;
    middle = moved_count;
    memcpy(scratch, rows, middle * sizeof *rows);
    for (size_t left = 0, right = middle, out = 0; left < middle; out++) {
        const bool takes_right = right < count && compare(user, scratch[left], rows[right]) > 0;
        rows[out] = takes_right ? rows[right++] : scratch[left++];
    }
}

void mf_sort_rows(mf_context *ctx, uint32_t *rows, size_t count, mf_row_compare compare,
                  const void *user)
{
    for (size_t first = 0; first < count; first += INSERTION_RUN)
        insertion_sort(rows + first, MF_MIN(count - first, INSERTION_RUN), compare, user);
    if (count <= INSERTION_RUN)
        return;
    uint32_t *scratch = MF_NEW(ctx, uint32_t, count);
    for (size_t run = INSERTION_RUN; run < count; run *= 2) {
        for (size_t first = 0; first + run < count; first += 2 * run)
            merge_runs(rows + first, run, MF_MIN(count - first, 2 * run), scratch, compare, user);
    }
    mf_free(ctx, scratch);
}

static int compare_keys(const void *user, uint32_t a, uint32_t b)
{
    const int64_t *keys = user;
    return MF_COMPARE(keys[a], keys[b]);
}

static void radix_pass(const uint32_t *from, uint32_t *to, size_t count, const int64_t *keys,
                       uint64_t lowest, unsigned shift)
{
    uint32_t places[RADIX_SIZE + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(((uint64_t)keys[from[i]] - lowest) >> shift) % RADIX_SIZE + 1]++;
    for (size_t digit = 1; digit < RADIX_SIZE; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[places[(((uint64_t)keys[from[i]] - lowest) >> shift) % RADIX_SIZE]++] = from[i];
}

void mf_sort_rows_by_key(mf_context *ctx, uint32_t *rows, size_t count, const int64_t *keys)
{
    if (count < RADIX_MIN_ROWS) {
        mf_sort_rows(ctx, rows, count, compare_keys, keys);
        return;
    }
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        const int64_t key = keys[rows[i]];
        is_sorted &= key >= highest;
        lowest = MF_MIN(lowest, key);
        highest = MF_MAX(highest, key);
    }
    if (is_sorted)
        return;
    const uint64_t range = (uint64_t)highest - (uint64_t)lowest;
    uint32_t *scratch = MF_NEW(ctx, uint32_t, count);
    uint32_t *sorted = rows;
    for (unsigned shift = 0; shift < 64 && range >> shift != 0; shift += RADIX_BITS) {
        uint32_t *target = sorted == rows ? scratch : rows;
        radix_pass(sorted, target, count, keys, (uint64_t)lowest, shift);
        sorted = target;
    }
    if (sorted != rows)
        memcpy(rows, sorted, count * sizeof *rows);
    mf_free(ctx, scratch);
}

static int64_t *sorted_copy(mf_context *ctx, const int64_t *values, size_t count)
{
    uint32_t *rows = mf_row_numbers(ctx, count);
    mf_sort_rows_by_key(ctx, rows, count, values);
    int64_t *sorted = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = values[rows[i]];
    mf_free(ctx, rows);
    return sorted;
}

void mf_sort_ints(mf_context *ctx, int64_t *values, size_t count)
{
    size_t sorted_count = 1;
    while (sorted_count < count && values[sorted_count - 1] <= values[sorted_count])
        sorted_count++;
    if (sorted_count >= count)
        return;
    int64_t *sorted = sorted_copy(ctx, values, count);
    memcpy(values, sorted, count * sizeof *values);
    mf_free(ctx, sorted);
}

static int64_t scale(int64_t length, double factor)
{
    const double scaled = round((double)length * factor);
    return scaled < (double)INT64_MAX ? (int64_t)scaled : INT64_MAX;
}

int64_t mf_quantile_sorted(const int64_t *sorted, size_t count, double fraction)
{
    if (count == 0)
        return MF_NULL_INT;
    const double place = fraction * (double)(count - 1);
    const size_t below = (size_t)place;
    if (below + 1 >= count)
        return sorted[count - 1];
    const int64_t step = mf_length_ns(sorted[below], sorted[below + 1]);
    return mf_add_ns(sorted[below], scale(step, place - (double)below));
}

int64_t mf_median(mf_context *ctx, const int64_t *values, size_t count)
{
    int64_t *sorted = sorted_copy(ctx, values, count);
    const int64_t median = mf_quantile_sorted(sorted, count, 0.5);
    mf_free(ctx, sorted);
    return median;
}

int64_t mf_robust_sigma(mf_context *ctx, const int64_t *values, size_t count)
{
    if (count == 0)
        return MF_NULL_INT;
    const int64_t median = mf_median(ctx, values, count);
    int64_t *deviations = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        deviations[i] = mf_length_ns(MF_MIN(median, values[i]), MF_MAX(median, values[i]));
    const int64_t sigma = scale(mf_median(ctx, deviations, count), 1.4826);
    mf_free(ctx, deviations);
    return sigma;
}

size_t mf_count_before(size_t count, bool (*is_before)(const void *user, size_t place),
                       const void *user)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (is_before(user, middle))
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

void mf_middles_of_others(const int64_t *sorted, size_t count, int64_t value, int64_t middles[2])
{
    const size_t low = (count - 2) / 2;
    const size_t high = (count - 1) / 2;
    middles[0] = sorted[low + (value <= sorted[low])];
    middles[1] = sorted[high + (value <= sorted[high])];
}

int64_t mf_median_of_others(const int64_t *sorted, size_t count, int64_t value)
{
    int64_t middles[2];
    mf_middles_of_others(sorted, count, value, middles);
    return mf_quantile_sorted(middles, 2, 0.5);
}
