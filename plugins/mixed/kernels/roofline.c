/* The roofline charts, one for each device and partition, and the peaks behind them. */
#include "summary.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>
#include <string.h>

#define MAX_CHARTS 8
/* Past a few kernels, the tiny ones would only stretch the axes. */
#define FEW_KERNELS 30
#define LEAST_DRAWN_SHARE 0.0005

typedef struct roof {
    double tflops, bandwidth_gb_s;
    mf_buffer types;
    bool is_used;
} roof;

static void draw_roof(mf_context *ctx, const char *file, roof *drawn)
{
    const double ridge = 1e3 * drawn->tflops / drawn->bandwidth_gb_s;
    const char *types = mf_buffer_text(&drawn->types);
    const char *label =
        mf_format(ctx, "%s: %s TFLOP/s", types, mf_display_number(ctx, drawn->tflops));
    if (isnan(ridge)) {
        mf_report_mark(ctx, file, label, NAN, drawn->tflops);
        return;
    }
    const double x[] = {ridge / 2, ridge, 2 * ridge};
    const double y[] = {drawn->tflops / 2, drawn->tflops, drawn->tflops};
    mf_report_line(ctx, file,
                   &(mf_plot_line){label, x, y, MF_COUNT_OF(x),
                                   MF_LINE_EXTENDS | (drawn->is_used ? 0 : MF_LINE_DASHED)});
    if (drawn->is_used)
        mf_report_mark(ctx, file, mf_tr(ctx, "ridge: %s FLOP/B", mf_display_number(ctx, ridge)),
                       ridge, drawn->tflops);
}

/* Types with one peak share a roof. Of several captures of a device, the first gives the peaks. */
double report_roofs(mf_context *ctx, const mf_table *roofs, const char *file, mf_str device_name,
                    mf_str partition, unsigned used_peaks)
{
    MF_VECTOR(roof) found = {0};
    unsigned seen_peaks = 0;
    double bandwidth_gb_s = NAN;
    for (size_t row = 0; roofs && row < roofs->row_count; row++) {
        if (mf_strs(ctx, roofs, "device")[row] != device_name ||
            mf_strs(ctx, roofs, "partition")[row] != partition)
            continue;
        const char *type = mf_text(ctx, mf_strs(ctx, roofs, "dtype")[row]);
        const unsigned bit = 1U << data_type_named(type, strlen(type)).peak;
        const double tflops = mf_reals(ctx, roofs, "peak_tflops")[row];
        if (isnan(bandwidth_gb_s))
            bandwidth_gb_s = mf_reals(ctx, roofs, "bandwidth_gb_s")[row];
        const bool is_idle_vector = mf_starts_with(type, "vector") && !(used_peaks & bit);
        if (seen_peaks & bit || isnan(tflops) || is_idle_vector)
            continue;
        seen_peaks |= bit;
        size_t at = 0;
        while (at < found.count && found.items[at].tflops != tflops)
            at++;
        if (at >= found.count)
            *MF_PUSH(ctx, &found) = (roof){tflops, bandwidth_gb_s, mf_buffer_create(ctx)};
        mf_put_list_item(&found.items[at].types, type);
        found.items[at].is_used |= used_peaks & bit || !(used_peaks & ~(1U << PEAK_NONE));
    }
    for (size_t i = 0; i < found.count; i++)
        draw_roof(ctx, file, &found.items[i]);
    if (found.count == 0 && bandwidth_gb_s > 0)
        mf_report_line(
            ctx, file,
            &(mf_plot_line){mf_format(ctx, "%s GB/s", mf_display_number(ctx, bandwidth_gb_s)),
                            (const double[]){1, 10},
                            (const double[]){bandwidth_gb_s / 1e3, bandwidth_gb_s / 1e2}, 2,
                            MF_LINE_EXTENDS});
    return bandwidth_gb_s;
}

void report_roofline_plot(mf_context *ctx, const char *file, const char *title, const char *text,
                          const char *table)
{
    mf_report_plot(ctx, &(mf_plot){.order = ORDER_ROOFLINE,
                                   .file = file,
                                   .title = title,
                                   .text = text,
                                   .table = table,
                                   .x_name = "Arithmetic intensity (FLOP/B)",
                                   .y_name = "Performance (TFLOP/s)",
                                   .size_name = "Time (us)",
                                   .is_x_log = true,
                                   .is_y_log = true});
}

void report_roofs_section(mf_context *ctx, const settings *asked, const mf_table *roofs,
                          const char *text)
{
    /* A doubtful bandwidth moves every ridge; a doubtful peak shows in its own row. */
    for (size_t row = 0; roofs && asked->is_standalone && row < roofs->row_count; row++) {
        if (strstr(mf_text(ctx, mf_strs(ctx, roofs, "unconfirmed")[row]), "bandwidth"))
            mf_note(ctx,
                    "The figures for %s are approximate or second-hand; --peak and --bandwidth "
                    "override them.",
                    mf_text(ctx, mf_strs(ctx, roofs, "device")[row]));
    }
    report_filled_section(ctx, roofs,
                          (mf_section){section_order(ctx, asked, ORDER_ROOFS),
                                       "Kernels: Device Peaks", text,
                                       .columns = "device,partition,dtype,peak_tflops,bandwidth_gb_"
                                                  "s,ridge,peak_from,bandwidth_from,unconfirmed"});
}

static bool has_point(const kernel *of)
{
    return kernel_tflops(of) > 0 && of->rated.cost.bytes > 0;
}

static const char *chart_title(mf_context *ctx, const kernel *of, double bandwidth_gb_s)
{
    const char *name = of->device ? mf_text(ctx, of->device) : mf_tr(ctx, "unknown device");
    if (of->partition != MF_NULL_STR)
        name = mf_tr(ctx, "%s, Green Context (%s)", name, mf_text(ctx, of->partition));
    if (isnan(bandwidth_gb_s))
        return mf_tr(ctx, "Roofline: %s", name);
    return mf_tr(ctx, "Roofline: %s, %s GB/s", name, mf_display_number(ctx, bandwidth_gb_s));
}

/* The time of the kernels that can be drawn. */
static double drawable_ns(const summary *of, const uint32_t *places, size_t count)
{
    double total_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const kernel *member = &of->kernels[of->order[places[i]]];
        total_ns += has_point(member) ? (double)member->total_ns : 0;
    }
    return total_ns;
}

static const char *chart_text(mf_context *ctx, size_t count, size_t point_count,
                              size_t bounded_count)
{
    const char *text =
        mf_tr(ctx, "A point is a kernel, numbered as in L2 and coloured by its bound; its distance "
                   "below the roof of its data type is what it leaves unused.");
    if (bounded_count > 0)
        text = mf_tr(ctx, "%s Not drawn, since their work is only an upper bound: %zu.", text,
                     bounded_count);
    if (count > point_count + bounded_count)
        text = mf_tr(ctx, "%s Not drawn, for want of a FLOP count or of time: %zu.", text,
                     count - point_count - bounded_count);
    return text;
}

/* `places` are those of the ranking. Draws nothing when there is neither a point nor a roof. */
static bool report_chart(const summary *of, const char *file, const uint32_t *places, size_t count)
{
    mf_context *ctx = of->ctx;
    const kernel *first = &of->kernels[of->order[places[0]]];
    const double least_ns =
        count > FEW_KERNELS ? drawable_ns(of, places, count) * LEAST_DRAWN_SHARE : 0;
    size_t point_count = 0, bounded_count = 0;
    unsigned used_peaks = 0;
    for (size_t i = 0; i < count; i++) {
        const kernel *member = &of->kernels[of->order[places[i]]];
        const cost *one = &member->rated.cost;
        bounded_count += one->quality == QUALITY_UPPER_BOUND;
        used_peaks |= one->quality < QUALITY_NOMINAL ? 1U << one->peak : 0;
        if (!has_point(member) || ((double)member->total_ns < least_ns &&
                                   point_count >= FEW_KERNELS && places[i] >= FINDING_COUNT))
            continue;
        point_count++;
        mf_report_point(
            ctx, file,
            &(mf_plot_point){bound_word(ctx, kernel_verdict(member, &of->asked->limits).bound),
                             mf_format(ctx, "%u. %s", places[i] + 1, kernel_op_text(ctx, member)),
                             one->flops / one->bytes, kernel_tflops(member),
                             (double)per_run_ns(of, member->total_ns) / 1e3});
    }
    if (point_count == 0 && (first->device == MF_NULL_STR || isnan(first->rated.bandwidth_gb_s)))
        return false;
    const double bandwidth_gb_s = report_roofs(ctx, mf_table_find(ctx, roofs_table.name), file,
                                               first->device, first->partition, used_peaks);
    const char *text = chart_text(ctx, count, point_count, bounded_count);
    report_roofline_plot(ctx, file, chart_title(ctx, first, bandwidth_gb_s), text,
                         ranking_table.name);
    return true;
}

static const char *device_sentence(const summary *of, size_t row)
{
    mf_context *ctx = of->ctx;
    const char *name = mf_text(ctx, mf_strs(ctx, of->captures, "device")[row]);
    const char *others = mf_text(ctx, mf_strs(ctx, of->captures, "lookalikes")[row]);
    const double cores = mf_reals(ctx, of->captures, "cores")[row];
    const double clock_mhz = mf_reals(ctx, of->captures, "clock_mhz")[row];
    const double *other_rates = mf_find_reals(of->captures, "other_bandwidth_gb_s");
    const double other_gb_s = other_rates ? other_rates[row] : NAN;
    const int64_t how = mf_ints(ctx, of->captures, "recognition")[row];
    if (how == BY_OPTION)
        return mf_tr(ctx, "Device: %s, as given.", name);
    if (how == BY_NAME)
        return mf_tr(ctx, "Device: %s, as the capture names it.", name);
    if (how == BY_SIZE)
        return mf_tr(
            ctx, "Device: %s, inferred from its %.0f cores and its memory; --device overrides it.",
            *others ? mf_tr(ctx, "%s or %s", name, others) : name, cores);
    if (other_gb_s > 0)
        return mf_tr(ctx,
                     "Device: %s or %s, inferred from the clock of %.0f MHz. Their memory runs at "
                     "%.0f and %.0f GB/s, so only what holds for both is concluded, and the chart "
                     "shows the first; --device settles it.",
                     name, others, clock_mhz, mf_reals(ctx, of->captures, "bandwidth_gb_s")[row],
                     other_gb_s);
    if (how == BY_CLOCK && *others)
        return mf_tr(ctx,
                     "Device: %s (%.0f cube cores), inferred from the clock of %.0f MHz. It could "
                     "also be %s; --device settles it.",
                     name, cores, clock_mhz, others);
    if (how == BY_CLOCK)
        return mf_tr(ctx,
                     "Device: %s (%.0f cube cores), inferred from the clock of %.0f MHz; --device "
                     "overrides it.",
                     name, cores, clock_mhz);
    if (of->asked->devices.asked.bandwidth_gb_s.value > 0)
        return mf_tr(ctx, "Device: the peaks are as given.");
    if (*others)
        return mf_tr(ctx, "Device: unknown; the clock fits %s. Pass --device for a roofline.",
                     others);
    if (*name)
        return mf_tr(ctx,
                     "Device: %s, whose peaks are not listed. Pass --device, or --peak and "
                     "--bandwidth, for a roofline.",
                     name);
    return mf_tr(ctx, "Device: unknown. Pass --device, or --peak and --bandwidth, for a roofline.");
}

static void report_devices(const summary *of)
{
    mf_context *ctx = of->ctx;
    const mf_buckets devices = mf_group_by(ctx, of->captures, "device,recognition,lookalikes");
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_MIN(devices.count, MAX_CHARTS); i++) {
        const char *sentence = device_sentence(of, mf_bucket(&devices, i)[0]);
        mf_putf(&text, "%s%s", i > 0 ? "\n" : "", sentence);
        if (of->asked->is_standalone)
            mf_note(ctx, "%s", sentence);
    }
    size_t first_costed = 0;
    while (first_costed < of->parts_of.count && isnan(of->kernels[first_costed].rated.cost.flops))
        first_costed++;
    if (first_costed == of->parts_of.count) {
        const char *sentence = mf_tr(
            ctx, "No kernel has a FLOP count to place it on a roofline. Give one with --gemm, "
                 "--flops or --costs, or export ncu's raw page from a capture with --set full.");
        mf_putf(&text, "\n%s", sentence);
        if (of->asked->is_standalone)
            mf_note(ctx, "%s", sentence);
    }
    report_roofs_section(ctx, of->asked, mf_table_find(ctx, roofs_table.name),
                         mf_buffer_text(&text));
}

void report_rooflines(const summary *of)
{
    mf_context *ctx = of->ctx;
    mf_report_color(ctx, bound_word(ctx, BOUND_COMPUTE), "#2f7ebc");
    mf_report_color(ctx, bound_word(ctx, BOUND_MEMORY), "#e58a2e");
    mf_report_color(ctx, bound_word(ctx, BOUND_LATENCY), "#7b61b3");
    mf_groups charts = mf_groups_create(ctx, 2);
    uint32_t *chart_of = MF_NEW(ctx, uint32_t, of->parts_of.count);
    for (size_t i = 0; i < of->parts_of.count; i++) {
        const kernel *ranked = &of->kernels[of->order[i]];
        chart_of[i] = mf_groups_add(&charts, MF_KEY(ranked->device, ranked->partition));
    }
    const mf_buckets members = mf_bucket_rows(ctx, chart_of, of->parts_of.count, charts.count);
    size_t chart_count = 0;
    for (size_t i = 0; i < members.count && chart_count < MAX_CHARTS; i++) {
        const char *file =
            chart_count == 0 ? "roofline" : mf_format(ctx, "roofline_%zu", chart_count + 1);
        chart_count += report_chart(of, file, mf_bucket(&members, i), mf_bucket_size(&members, i));
    }
    report_devices(of);
}
