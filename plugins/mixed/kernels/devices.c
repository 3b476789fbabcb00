#include "devices.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define DEVICE_KEYS                                                                                \
    "name,aliases,cores,clock_mhz,memory_gib,per_cycle,peaks,bandwidth,unconfirmed,sources"
/* A clock that is recovered from rounded counters may be this far off. */
#define CLOCK_TOLERANCE_MHZ 10
/* A driver keeps a little of the memory for itself. */
#define MEMORY_TOLERANCE 0.05
/* Bandwidths this close lead to the same conclusions. */
#define BANDWIDTH_TOLERANCE 0.1
#define BYTES_PER_GIB 1073741824.0

const mf_table_decl roofs_table = {
    "kernel_roofs", "The peaks that kernels are rated against.",
    MF_TABLE_RESULT | MF_TABLE_DISTINCT,
    MF_COLUMNS(MF_STR_COLUMN("device", "The device; empty when it is unknown."),
               MF_STR_COLUMN("partition", "The Green Context; empty for the whole device."),
               MF_STR_COLUMN("dtype", "The data type whose peak applies."),
               MF_REAL_COLUMN("peak_tflops", "TFLOP/s", "The dense peak of that type."),
               MF_REAL_COLUMN("bandwidth_gb_s", "GB/s", "The peak of the device's memory."),
               MF_REAL_COLUMN("ridge", "FLOP/B", "The intensity from which compute is the limit."),
               MF_STR_COLUMN("peak_from", "table, capture or option."),
               MF_STR_COLUMN("bandwidth_from", "table, capture or option."),
               MF_STR_COLUMN("unconfirmed", "The figures that no primary source confirms."),
               MF_STR_COLUMN("sources", "Where the table's figures come from."))};

static const char *const origin_names[] = {NULL, "table", "capture", "option"};

static void learn(figure *known, double value, origin from)
{
    if (value > 0 && from >= known->origin)
        *known = (figure){value, from};
}

static device unknown_device(void)
{
    const figure unknown = {NAN, ORIGIN_NONE};
    device result = {.cores = unknown,
                     .clock_mhz = unknown,
                     .bandwidth_gb_s = unknown,
                     .other_bandwidth_gb_s = NAN};
    for (size_t i = 0; i < MF_COUNT_OF(result.tflops); i++)
        result.tflops[i] = unknown;
    return result;
}

static double number_at(const mf_node *map, const char *key)
{
    const char *text = mf_node_text(map, key, "");
    double value = NAN;
    mf_parse_real(text, strlen(text), &value);
    return value;
}

static bool lists(const mf_node *list, const char *item)
{
    for (size_t i = 0; i < mf_node_count(list); i++) {
        if (mf_equal(mf_node_item(list, i)->text, item))
            return true;
    }
    return false;
}

/* "NVIDIA H100-PCIe" becomes "h100pcie". */
static const char *folded_name(mf_context *ctx, const char *name)
{
    static const char *const vendors[] = {"huawei",   "ascend", "nvidia",   "tesla",
                                          "geforce",  "amd",    "instinct", "moorethreads",
                                          "mthreads", "mtt"};
    char *folded = mf_copy_text(ctx, name, strlen(name));
    char *end = folded;
    for (const char *at = name; *at; at++) {
        if (isalnum((unsigned char)*at))
            *end++ = (char)tolower((unsigned char)*at);
    }
    *end = '\0';
    for (size_t i = 0; i < MF_COUNT_OF(vendors); i++)
        folded += mf_starts_with(folded, vendors[i]) ? strlen(vendors[i]) : 0;
    return folded;
}

static const mf_node *entry_named(mf_context *ctx, const device_catalog *catalog, const char *name)
{
    const char *wanted = name ? folded_name(ctx, name) : "";
    for (size_t i = 0; *wanted && i < catalog->entries.count; i++) {
        const mf_node *entry = catalog->entries.items[i];
        const mf_node *aliases = mf_node_get(entry, "aliases");
        bool fits = mf_equal(folded_name(ctx, mf_node_text(entry, "name", "")), wanted);
        for (size_t j = 0; j < mf_node_count(aliases); j++)
            fits |= mf_equal(folded_name(ctx, mf_node_item(aliases, j)->text), wanted);
        if (fits)
            return entry;
    }
    return NULL;
}

static mf_status check_positive(mf_context *ctx, const mf_node *node)
{
    double value = 1;
    MF_TRY(mf_node_real(ctx, node, &value));
    if (value >= 1e-6 && value <= 1e12)
        return MF_OK;
    return mf_bad_config(ctx, node, "expected a number above 0 and up to 1e12, not %s", node->text);
}

static mf_status check_entry(mf_context *ctx, const mf_node *entry)
{
    MF_TRY(mf_node_check_keys(ctx, entry, DEVICE_KEYS));
    if (!mf_node_text(entry, "name", NULL))
        return mf_bad_config(ctx, entry, "a device needs a `name`");
    for (const mf_node *field = entry->items; field < entry->items + entry->count; field++) {
        const bool has_peaks = mf_list_contains("per_cycle,peaks", field->key);
        if (has_peaks)
            MF_TRY(mf_node_check_keys(ctx, field, PEAK_NAMES));
        for (size_t i = 0; i < field->count; i++)
            MF_TRY(has_peaks ? check_positive(ctx, &field->items[i])
                             : mf_node_expect(ctx, &field->items[i], MF_NODE_SCALAR));
        if (mf_list_contains("cores,clock_mhz,memory_gib,bandwidth", field->key))
            MF_TRY(check_positive(ctx, field));
    }
    return MF_OK;
}

static mf_status add_file(mf_context *ctx, const char *path, device_catalog *catalog)
{
    const mf_node *root = NULL;
    MF_TRY(ctx->host->yaml_load(ctx, path, &root));
    MF_TRY(mf_node_check_keys(ctx, root, "sources,cube,devices"));
    const mf_node *entries = mf_node_get(root, "devices");
    MF_TRY(mf_node_expect(ctx, entries, MF_NODE_LIST));
    for (size_t i = 0; i < mf_node_count(entries); i++) {
        MF_TRY(check_entry(ctx, &entries->items[i]));
        *MF_PUSH(ctx, &catalog->entries) = &entries->items[i];
    }
    *MF_PUSH(ctx, &catalog->source_lists) = mf_node_get(root, "sources");
    if (!catalog->cube)
        catalog->cube = mf_node_get(root, "cube");
    return MF_OK;
}

/* "fp16=300,int8=600". A bare number is the peak of every type that is not named. */
static mf_status read_peaks(mf_context *ctx, const mf_node *given, device *asked)
{
    const mf_texts items = mf_split(ctx, given->text, ',');
    for (size_t i = 0; i < items.count; i++) {
        const char *equals = strchr(items.items[i], '=');
        const char *type = mf_copy_text(ctx, items.items[i], strcspn(items.items[i], "= "));
        const peak_type named = data_type_named(type, strlen(type)).peak;
        if (equals && named == PEAK_NONE)
            return mf_unknown_name(ctx, given, "data type", type, PEAK_NAMES);
        mf_node number = *given;
        number.text = equals ? equals + 1 + strspn(equals + 1, " ") : items.items[i];
        double tflops = NAN;
        MF_TRY(check_positive(ctx, &number));
        MF_TRY(mf_node_real(ctx, &number, &tflops));
        for (peak_type peak = 0; peak < PEAK_VECTOR_FP32 && !equals; peak++) {
            if (isnan(asked->tflops[peak].value))
                learn(&asked->tflops[peak], tflops, ORIGIN_OPTION);
        }
        if (equals)
            learn(&asked->tflops[named], tflops, ORIGIN_OPTION);
    }
    return MF_OK;
}

static mf_status read_figure(mf_context *ctx, const char *option, figure *asked)
{
    learn(asked, mf_option_real(ctx, option), ORIGIN_OPTION);
    return check_positive(ctx, mf_option_node(ctx, option));
}

mf_status devices_load(mf_context *ctx, device_catalog *catalog)
{
    *catalog = (device_catalog){.asked = unknown_device()};
    if (mf_option_text(ctx, "devices"))
        MF_TRY(add_file(ctx, mf_option_text(ctx, "devices"), catalog));
    MF_TRY(add_file(ctx, mf_path_join(ctx, ctx->data_dir, "devices.yaml"), catalog));
    device *asked = &catalog->asked;
    asked->name = mf_option_text(ctx, "device");
    asked->entry = entry_named(ctx, catalog, asked->name);
    MF_TRY(read_figure(ctx, "cores", &asked->cores));
    MF_TRY(read_figure(ctx, "clock_mhz", &asked->clock_mhz));
    MF_TRY(read_figure(ctx, "bandwidth", &asked->bandwidth_gb_s));
    const mf_node *peaks = mf_option_node(ctx, "peak");
    for (size_t i = 0; i < mf_node_count(peaks); i++)
        MF_TRY(read_peaks(ctx, mf_node_item(peaks, i), asked));
    return MF_OK;
}

const char *device_names(mf_context *ctx, const device_catalog *catalog)
{
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t i = 0; i < catalog->entries.count; i++)
        mf_put_list_item(&names, mf_node_text(catalog->entries.items[i], "name", ""));
    return mf_buffer_text(&names);
}

static void note_other_bandwidth(const mf_node *lookalike, device *result)
{
    const double gb_s = number_at(lookalike, "bandwidth");
    if (fabs(gb_s / number_at(result->entry, "bandwidth") - 1) > BANDWIDTH_TOLERANCE)
        result->other_bandwidth_gb_s = gb_s;
}

/* ROCm may give no name, and cloud drivers one of their own. */
static void recognize_by_size(mf_context *ctx, const device_catalog *catalog, double cores,
                              double memory_bytes, device *result)
{
    mf_buffer others = mf_buffer_create(ctx);
    for (size_t i = 0; i < catalog->entries.count; i++) {
        const mf_node *entry = catalog->entries.items[i];
        const double share = memory_bytes / BYTES_PER_GIB / number_at(entry, "memory_gib");
        if (number_at(entry, "cores") != cores || !(fabs(share - 1) <= MEMORY_TOLERANCE))
            continue;
        if (result->entry) {
            mf_put_list_item(&others, mf_node_text(entry, "name", ""));
            note_other_bandwidth(entry, result);
        } else {
            result->entry = entry;
            result->recognition = BY_SIZE;
        }
    }
    result->lookalikes = others.size_bytes > 0 ? mf_buffer_text(&others) : NULL;
}

/* Kernels that fill a chip show its cores. Where none did, the clock must tell them by itself. */
static void recognize_by_clock(mf_context *ctx, const device_catalog *catalog,
                               const mf_capture *capture, device *result)
{
    const bool are_cores_stated = !isnan(capture->cores);
    const double cores = are_cores_stated ? capture->cores : capture->cores_used;
    MF_VECTOR(const mf_node *) equal = {0}, larger = {0};
    bool do_larger_agree = true;
    for (size_t i = 0; i < catalog->entries.count; i++) {
        const mf_node *entry = catalog->entries.items[i];
        const double own_cores = number_at(entry, "cores");
        if (!(fabs(number_at(entry, "clock_mhz") - capture->clock_mhz) <= CLOCK_TOLERANCE_MHZ))
            continue;
        if (own_cores == cores) {
            *MF_PUSH(ctx, &equal) = entry;
        } else if (!are_cores_stated && !(own_cores < cores)) {
            *MF_PUSH(ctx, &larger) = entry;
            do_larger_agree &= own_cores == number_at(larger.items[0], "cores");
        }
    }
    if (equal.count > 0 || (larger.count > 0 && do_larger_agree)) {
        result->entry = equal.count > 0 ? equal.items[0] : larger.items[0];
        result->recognition = BY_CLOCK;
    }
    mf_buffer others = mf_buffer_create(ctx);
    for (size_t i = 0; i < equal.count + larger.count; i++) {
        const mf_node *entry = i < equal.count ? equal.items[i] : larger.items[i - equal.count];
        if (entry != result->entry)
            mf_put_list_item(&others, mf_node_text(entry, "name", ""));
        if (i < equal.count || equal.count == 0)
            note_other_bandwidth(entry, result);
    }
    result->lookalikes = others.size_bytes > 0 ? mf_buffer_text(&others) : NULL;
}

static void learn_from_capture(mf_context *ctx, const mf_launches *launches, device *result)
{
    const mf_capture *capture = &launches->capture;
    learn(&result->cores, capture->cores, ORIGIN_CAPTURE);
    if (result->recognition != BY_CLOCK)
        learn(&result->clock_mhz, capture->clock_mhz, ORIGIN_CAPTURE);
    learn(&result->bandwidth_gb_s, capture->bandwidth_gb_s, ORIGIN_CAPTURE);
    for (size_t row = launches->count; launches->metrics[MF_METRIC_PEAK_TFLOPS] && row-- > 0;) {
        const char *type = mf_text(ctx, mf_launch_text_at(launches, MF_LAUNCH_FLOP_TYPE, row));
        const peak_type peak = data_type_named(type, strlen(type)).peak;
        if (peak != PEAK_NONE &&
            mf_launch_text_at(launches, MF_LAUNCH_PARTITION, row) == MF_NULL_STR)
            learn(&result->tflops[peak], mf_metric_at(launches, MF_METRIC_PEAK_TFLOPS, row),
                  ORIGIN_CAPTURE);
    }
}

static void learn_from_entry(const mf_node *per_cycle, device *result)
{
    const mf_node *entry = result->entry;
    learn(&result->cores, number_at(entry, "cores"), ORIGIN_TABLE);
    learn(&result->clock_mhz, number_at(entry, "clock_mhz"), ORIGIN_TABLE);
    learn(&result->bandwidth_gb_s, number_at(entry, "bandwidth"), ORIGIN_TABLE);
    const double cycles_per_ps = result->cores.value * result->clock_mhz.value / 1e6;
    for (peak_type peak = 0; peak < PEAK_NONE; peak++) {
        if (result->tflops[peak].origin != ORIGIN_NONE)
            continue;
        learn(&result->tflops[peak], number_at(mf_node_get(entry, "peaks"), peak_name(peak)),
              ORIGIN_TABLE);
        learn(&result->tflops[peak], number_at(per_cycle, peak_name(peak)) * cycles_per_ps,
              MF_MAX(result->cores.origin, result->clock_mhz.origin));
    }
}

device device_of(mf_context *ctx, const device_catalog *catalog, const mf_launches *launches,
                 double memory_bytes)
{
    device result = catalog->asked;
    const bool is_ascend =
        launches && launches->capture.tool & (MF_TOOL_MSPROF | MF_TOOL_MSPROF_OP);
    if (launches && !result.name) {
        result.name = launches->capture.device_name;
        result.entry = entry_named(ctx, catalog, result.name);
    }
    if (result.entry)
        result.recognition = catalog->asked.entry ? BY_OPTION : BY_NAME;
    else if (is_ascend && !catalog->asked.name)
        recognize_by_clock(ctx, catalog, &launches->capture, &result);
    else if (launches && !catalog->asked.name)
        recognize_by_size(ctx, catalog, launches->capture.cores, memory_bytes, &result);
    if (result.entry)
        result.name = mf_node_text(result.entry, "name", "");

    if (launches && result.recognition != BY_OPTION)
        learn_from_capture(ctx, launches, &result);
    else if (launches && !is_ascend) /* a GPU's cores only scale its partitions */
        learn(&result.cores, launches->capture.cores, ORIGIN_CAPTURE);
    learn_from_entry(!result.entry && is_ascend ? catalog->cube
                                                : mf_node_get(result.entry, "per_cycle"),
                     &result);
    if (result.bandwidth_gb_s.origin != ORIGIN_TABLE)
        result.other_bandwidth_gb_s = NAN;
    return result;
}

static const char *sources_text(mf_context *ctx, const device_catalog *catalog,
                                const mf_node *entry)
{
    const mf_node *keys = mf_node_get(entry, "sources");
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t i = 0; i < mf_node_count(keys); i++) {
        const char *source = mf_node_item(keys, i)->text;
        for (size_t j = 0; j < catalog->source_lists.count; j++)
            source = mf_node_text(catalog->source_lists.items[j], source, source);
        mf_putf(&text, "%s%s", i > 0 ? "; " : "", source);
    }
    return text.size_bytes > 0 ? mf_buffer_text(&text) : NULL;
}

static bool is_unconfirmed(const device *of, const figure *which, const char *name)
{
    const mf_node *marks = mf_node_get(of->entry, "unconfirmed");
    const bool is_computed =
        which != &of->bandwidth_gb_s && which->origin == ORIGIN_CAPTURE && of->clock_mhz.value > 0;
    if (which->origin != ORIGIN_TABLE && !is_computed)
        return false;
    return !of->entry || lists(marks, name) || lists(marks, "all");
}

void device_add_roofs(mf_context *ctx, const device_catalog *catalog, const device *of,
                      mf_str partition, double share)
{
    const figure *bandwidth = &of->bandwidth_gb_s;
    bool has_peak = false;
    for (peak_type peak = 0; peak <= PEAK_NONE; peak++) {
        const double tflops = of->tflops[peak].value * share;
        const bool stands_for_bandwidth = peak == PEAK_NONE && !has_peak && bandwidth->value > 0;
        if (isnan(tflops) && !stands_for_bandwidth)
            continue;
        has_peak = true;
        mf_buffer marks = mf_buffer_create(ctx);
        if (is_unconfirmed(of, &of->tflops[peak], peak_name(peak)))
            mf_put_list_item(&marks, "peak");
        if (is_unconfirmed(of, bandwidth, "bandwidth"))
            mf_put_list_item(&marks, "bandwidth");
        MF_APPEND(ctx, mf_table_create(ctx, &roofs_table), mf_cell_text(of->name),
                  mf_cell_str(partition), mf_cell_text(peak_name(peak)),
                  mf_cell_real(round(tflops * 1e3) / 1e3), mf_cell_real(bandwidth->value),
                  mf_cell_real(round(tflops * 1e5 / bandwidth->value) / 1e2),
                  mf_cell_text(origin_names[of->tflops[peak].origin]),
                  mf_cell_text(origin_names[bandwidth->origin]),
                  mf_cell_text(marks.size_bytes > 0 ? mf_buffer_text(&marks) : NULL),
                  mf_cell_text(sources_text(ctx, catalog, of->entry)));
    }
}
