/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef MOEFLOW_TESTS_SEEDED_H
#define MOEFLOW_TESTS_SEEDED_H

#include <stdint.h>

typedef struct seeded {
    uint64_t state;
} seeded;

static inline uint64_t seeded_bits(seeded *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* An independent stream for each `key`, whatever the other streams are used for. */
static inline seeded seeded_branch(seeded parent, int64_t key)
{
    seeded child = {seeded_bits(&parent) + (uint64_t)key};
    return (seeded){seeded_bits(&child)};
}

/* From `low` to `high`, both included. */
static inline int64_t seeded_int(seeded *random, int64_t low, int64_t high)
{
    return low + (int64_t)(seeded_bits(random) % (uint64_t)(high - low + 1));
}

static inline double seeded_real(seeded *random, double low, double high)
{
    return low + (high - low) * (double)(seeded_bits(random) >> 11) * 0x1p-53;
}

/* Close to a standard normal variable, and never beyond +-3. */
static inline double seeded_bell(seeded *random)
{
    double sum = 0;
    for (int term = 0; term < 3; term++)
        sum += seeded_real(random, -1, 1);
    return sum;
}

#endif
