#include "ascend_clock.h"

#include <math.h>
#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/general/path.h>

/* Shorter times are written with too few digits to give the clock. */
#define LEAST_CORE_TIME_US 0.5
/* A clock needs one vote in so many, which passes over stray rows. */
#define VOTES_PER_BACKER 20

void mf_clock_vote(clock_votes *votes, double cycles, double core_time_us, double blocks,
                   double blocks_per_cube_core)
{
    const double step = cycles / (blocks * core_time_us) / CLOCK_STEP_MHZ + 0.5;
    if (!(core_time_us >= LEAST_CORE_TIME_US && step >= 1 && step < CLOCK_STEP_COUNT))
        return;
    const size_t index = (size_t)step;
    votes->total++;
    votes->counts[index]++;
    votes->most_cores[index] = MF_MAX(votes->most_cores[index], blocks / blocks_per_cube_core);
}

void mf_clock_elect(const clock_votes *votes, mf_capture *capture)
{
    size_t best = CLOCK_STEP_COUNT - 1;
    while (best > 0 && votes->counts[best] * VOTES_PER_BACKER <= votes->total)
        best--;
    /* Rounded times spread the votes of one clock over neighbouring steps. */
    while (best > 0 && votes->counts[best - 1] > votes->counts[best])
        best--;
    if (best == 0)
        return;
    capture->clock_mhz = (double)(best * CLOCK_STEP_MHZ);
    capture->cores_used = ceil(votes->most_cores[best]);
}

static void read_positive(mf_json_value object, const char *key, double *value)
{
    const double found = mf_json_to_real(mf_json_get(object, key));
    if (found > 0)
        *value = found;
}

void mf_read_device_info(mf_context *ctx, const mf_ascend_profile *profile, mf_capture *capture)
{
    mf_ascend_profile whole = *profile;
    capture->device_name = profile->chip;
    if (whole.devices.count == 0 && profile->root)
        mf_ascend_open(ctx, profile->root, &whole);
    if (whole.devices.count == 0)
        return;
    const mf_ascend_device *device = &whole.devices.items[0];
    const char *name = mf_format(ctx, "info.json.%lld", (long long)device->id);
    mf_json_value root = {0};
    if (mf_json_load(ctx, mf_path_join(ctx, device->folder, name), &root) != MF_OK) {
        mf_recover(ctx);
        return;
    }
    const mf_json_value devices = mf_json_get(root, "DeviceInfo");
    mf_json_items first = mf_json_items_of(&devices);
    if (!mf_json_advance(&first))
        return;
    read_positive(first.value, "ai_core_num", &capture->cores);
    read_positive(first.value, "aic_frequency", &capture->clock_mhz);
}
