#include "plot_axis.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>

#define MAX_MAGNITUDE 1e100
#define MAX_LABELLED_TICKS 10
#define MARGIN_SHARE 0.06
#define MIN_MARGIN_DECADES 0.3
/* On a shorter logarithmic axis 2 and 5 are labelled too; a longer one has no minor ticks. */
#define FEW_DECADES 2.5
#define MANY_DECADES 9

plot_axis mf_axis_create(bool is_log)
{
    return (plot_axis){is_log, INFINITY, -INFINITY};
}

bool mf_axis_can_show(const plot_axis *axis, double value)
{
    return fabs(value) < MAX_MAGNITUDE && (!axis->is_log || value > 1 / MAX_MAGNITUDE);
}

static double coordinate_of(const plot_axis *axis, double value)
{
    return axis->is_log ? log10(value) : value;
}

void mf_axis_include(plot_axis *axis, double value)
{
    if (!mf_axis_can_show(axis, value))
        return;
    axis->low = fmin(axis->low, coordinate_of(axis, value));
    axis->high = fmax(axis->high, coordinate_of(axis, value));
}

double mf_axis_share(const plot_axis *axis, double value)
{
    return (coordinate_of(axis, value) - axis->low) / (axis->high - axis->low);
}

static void add_tick(mf_context *ctx, const plot_axis *axis, double value, bool is_labelled,
                     mf_plot_ticks *ticks)
{
    const double share = mf_axis_share(axis, value);
    if (share < 0 || share > 1)
        return;
    const char *text =
        fabs(value) >= 1e7 ? mf_format(ctx, "%g", value) : mf_display_number(ctx, value);
    *MF_PUSH(ctx, ticks) = (mf_plot_tick){share, is_labelled ? text : NULL};
}

static mf_plot_ticks log_ticks(mf_context *ctx, const plot_axis *axis)
{
    mf_plot_ticks ticks = {0};
    const double decades = axis->high - axis->low;
    const int step = (int)ceil(decades / MAX_LABELLED_TICKS);
    for (int power = (int)floor(axis->low); power <= axis->high; power++) {
        add_tick(ctx, axis, pow(10, power), power % step == 0, &ticks);
        for (int digit = 2; digit < 10 && decades < MANY_DECADES; digit++)
            add_tick(ctx, axis, digit * pow(10, power),
                     decades < FEW_DECADES && (digit == 2 || digit == 5), &ticks);
    }
    return ticks;
}

static mf_plot_ticks linear_ticks(mf_context *ctx, const plot_axis *axis)
{
    mf_plot_ticks ticks = {0};
    const double step = mf_round_step((axis->high - axis->low) / MAX_LABELLED_TICKS);
    for (int i = (int)ceil(axis->low / step); i * step <= axis->high; i++)
        add_tick(ctx, axis, i * step, true, &ticks);
    return ticks;
}

mf_plot_ticks mf_axis_settle(mf_context *ctx, plot_axis *axis)
{
    if (axis->low > axis->high)
        axis->low = axis->high = 0;
    if (axis->is_log) {
        const double margin = fmax(MARGIN_SHARE * (axis->high - axis->low), MIN_MARGIN_DECADES);
        *axis = (plot_axis){true, axis->low - margin, axis->high + margin};
        return log_ticks(ctx, axis);
    }
    const double low = fmin(axis->low, 0);
    const double high = fmax(axis->high, 0);
    const double margin = high - low > 1 / MAX_MAGNITUDE ? MARGIN_SHARE * (high - low) : 1;
    *axis = (plot_axis){false, low < 0 ? low - margin : 0, high + margin};
    return linear_ticks(ctx, axis);
}
