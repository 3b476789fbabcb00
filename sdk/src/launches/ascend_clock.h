/* The clock and the cores of an Ascend device, as far as a capture shows them. */
#ifndef SDK_LAUNCHES_ASCEND_CLOCK_H
#define SDK_LAUNCHES_ASCEND_CLOCK_H

#include <moeflow/sdk/vendor/kernel_launches.h>

#define CLOCK_STEP_MHZ 10
#define CLOCK_STEP_COUNT 400

/* Each launch votes for cycles / (blocks x core time). That is the clock when every block had a
 * core of its own, and a half or less of it otherwise. */
typedef struct clock_votes {
    size_t total;
    size_t counts[CLOCK_STEP_COUNT];
    double most_cores[CLOCK_STEP_COUNT];
} clock_votes;

void mf_clock_vote(clock_votes *votes, double cycles, double core_time_us, double blocks,
                   double blocks_per_cube_core);
/* Sets `clock_mhz` and `cores_used`. */
void mf_clock_elect(const clock_votes *votes, mf_capture *capture);
/* Sets `device_name`, and `cores` and `clock_mhz` where the profile's info.json has them. */
void mf_read_device_info(mf_context *ctx, const mf_ascend_profile *profile, mf_capture *capture);

#endif
