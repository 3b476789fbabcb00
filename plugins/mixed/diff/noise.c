#include "noise.h"

#include <math.h>
#include <moeflow/sdk/draft/student.h>

static double variance_of(sample self)
{
    double mean = 0, squares = 0;
    for (size_t i = 0; i < self.count; i++)
        mean += (double)self.values[i] / (double)self.count;
    for (size_t i = 0; i < self.count; i++)
        squares += ((double)self.values[i] - mean) * ((double)self.values[i] - mean);
    return squares / (double)(self.count - 1);
}

int64_t noise_margin(sample before, sample after)
{
    if (before.count < 2 && after.count < 2)
        return MF_NULL_INT;
    const double n = (double)before.count, m = (double)after.count;
    const double a = variance_of(before.count > 1 ? before : after) / n;
    const double b = variance_of(after.count > 1 ? after : before) / m;
    if (a + b <= 0)
        return 0;
    const double degrees =
        n > 1 && m > 1 ? (a + b) * (a + b) / (a * a / (n - 1) + b * b / (m - 1)) : n + m - 2;
    return llround(MF_MIN(mf_student_t95(degrees) * sqrt(a + b), 1e18));
}

static void find_extremes(sample self, int64_t *lowest, int64_t *highest)
{
    *lowest = *highest = self.values[0];
    for (size_t i = 1; i < self.count; i++) {
        *lowest = MF_MIN(*lowest, self.values[i]);
        *highest = MF_MAX(*highest, self.values[i]);
    }
}

bool are_separated(sample before, sample after)
{
    int64_t lowest[2], highest[2];
    find_extremes(before, &lowest[0], &highest[0]);
    find_extremes(after, &lowest[1], &highest[1]);
    /* Of all ways to deal the values out to the sides, two separate them. */
    double ways = 1;
    for (size_t i = 1; i <= before.count && ways < 40; i++)
        ways *= (double)(after.count + i) / (double)i;
    return ways >= 40 && (lowest[1] > highest[0] || lowest[0] > highest[1]);
}
