/* Tells a difference between two small samples from their scatter. */
#ifndef DIFF_NOISE_H
#define DIFF_NOISE_H

#include <moeflow/sdk/general/call.h>

typedef struct sample {
    const int64_t *values;
    size_t count;
} sample;

/* The difference of means that chance alone exceeds one time in twenty, by Welch's test. A side
 * with one value is taken to scatter like the other. MF_NULL_INT when both have one. */
int64_t noise_margin(sample before, sample after);
/* Whether all of one side lies above all of the other, and chance does that less often than one
 * time in twenty. This holds up where one outlier widens the margin. */
bool are_separated(sample before, sample after);

#endif
