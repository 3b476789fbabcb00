#include "kinds.h"

#include <math.h>
#include <moeflow/sdk/timeline/kernel_names.h>
#include <string.h>

#define VECTOR_CORES_PER_CUBE 2
#define MAX_LISTED_NAMES 8

/* Texts go two to a word of a key. */
enum { KEY_WIDTH = (MF_LAUNCH_TEXT_COUNT + 1) / 2 };

static bool is_ascend(const kind_index *index)
{
    return index->launches->capture.tool & (MF_TOOL_MSPROF | MF_TOOL_MSPROF_OP);
}

typedef struct name_list {
    mf_str *items;
    const char **functions;
    size_t count, capacity;
} name_list;

static name_list distinct_names(mf_context *ctx, const mf_launches *launches)
{
    name_list names = {0};
    bool *is_seen = MF_NEW(ctx, bool, mf_string_count(ctx));
    for (size_t row = 0; row < launches->count; row++) {
        const mf_str name = mf_launch_text_at(launches, MF_LAUNCH_NAME, row);
        if (!is_seen[name])
            *MF_PUSH(ctx, &names) = name;
        is_seen[name] = true;
    }
    mf_free(ctx, is_seen);
    names.functions = (const char **)mf_alloc(ctx, names.count, sizeof(char *));
    for (size_t i = 0; i < names.count; i++)
        names.functions[i] = mf_gpu_function_name(ctx, mf_text(ctx, names.items[i]));
    return names;
}

static const char *some_names(mf_context *ctx, const name_list *names)
{
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_MIN(names->count, MAX_LISTED_NAMES); i++)
        mf_put_list_item(&text, kernel_op_text(ctx, &(kernel){.op = names->items[i]}));
    if (names->count > MAX_LISTED_NAMES)
        mf_put_list_item(&text, "...");
    return mf_buffer_text(&text);
}

/* Returns whether any name fits, whole or as a bare function. */
static bool attach_by_pattern(kind_index *index, const name_list *names, const cost_rule *rule,
                              const char *pattern)
{
    bool is_used = false;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = mf_text(index->ctx, names->items[i]);
        if (!fits_pattern(pattern, name) && !mf_equal(pattern, names->functions[i]))
            continue;
        is_used = true;
        if (!index->rule_of_name[names->items[i]])
            index->rule_of_name[names->items[i]] = rule;
    }
    return is_used;
}

static mf_status attach_rules(kind_index *index)
{
    mf_context *ctx = index->ctx;
    const cost_rules *rules = &index->asked->rules;
    const name_list names = distinct_names(ctx, index->launches);
    index->rule_of_name =
        (const cost_rule **)mf_alloc(ctx, mf_string_count(ctx), sizeof(cost_rule *));
    for (size_t i = 0; i < rules->by_kernel.count; i++) {
        const cost_rule *rule = &rules->by_kernel.items[i];
        if (!rule->kernels && names.count > 1) {
            mf_hint(ctx, "say with --kernel NAME which one has that work: %s",
                    some_names(ctx, &names));
            return mf_bad_config(ctx, NULL, "%s has %zu kernels", ctx->source->path, names.count);
        }
        if (!rule->kernels)
            attach_by_pattern(index, &names, rule, "*");
        for (size_t j = 0; j < mf_node_count(rule->kernels); j++) {
            const char *pattern = mf_node_item(rule->kernels, j)->text;
            if (!attach_by_pattern(index, &names, rule, pattern) &&
                !attach_by_pattern(index, &names, rule, mf_format(ctx, "*%s*", pattern)))
                mf_warn(ctx, "%s has no kernel \"%s\" to give a cost to; it has %s",
                        ctx->source->path, pattern, some_names(ctx, &names));
        }
    }
    return MF_OK;
}

static name_class classify(kind_index *index, const mf_launch *launch, mf_str op)
{
    mf_context *ctx = index->ctx;
    if (!index->catalogue)
        return (name_class){0};
    const uint32_t number = mf_groups_add(&index->class_keys, MF_KEY(op));
    if (number == index->classes.count) {
        const mf_kernel_names names = {mf_text(ctx, launch->texts[MF_LAUNCH_NAME]),
                                       is_ascend(index) ? mf_text(ctx, op) : NULL};
        mf_kernel_class found = {.stage = MF_STAGE_NAME_OTHER};
        if (mf_catalogue_classify(index->catalogue, &names, MF_TASK_COMPUTE, &found) != MF_OK)
            mf_recover(ctx);
        const mf_str stage = mf_intern(ctx, mf_stage_without_neighbours(found.stage));
        *MF_PUSH(ctx, &index->classes) = (name_class){stage, mf_is_communication(found.kind)};
    }
    return index->classes.items[number];
}

static cost cost_of_launch(const kind_index *index, const mf_launch *launch, mf_str op,
                           bool communicates)
{
    mf_context *ctx = index->ctx;
    const cost_rules *rules = &index->asked->rules;
    const char *core = mf_text(ctx, launch->texts[MF_LAUNCH_CORE]);
    const char *name = mf_text(ctx, launch->texts[MF_LAUNCH_NAME]);
    const bool is_communication = mf_list_contains("HCCL," MF_CORE_COMMUNICATION, core);
    if (is_communication || mf_list_contains("AI_CPU,DSA_SQE,DSA," MF_CORE_TRANSFER, core))
        return (cost){QUALITY_NONE, PEAK_NONE, NAN, NAN, is_communication};
    const cost_rule *rule =
        index->rule_of_name ? index->rule_of_name[launch->texts[MF_LAUNCH_NAME]] : NULL;
    if (!rule)
        rule = rule_for_op(rules, launch->texts[MF_LAUNCH_OP]
                                      ? mf_text(ctx, op)
                                      : mf_gpu_function_name(ctx, mf_text(ctx, op)));
    if (!rule && communicates)
        return (cost){QUALITY_NONE, PEAK_NONE, NAN, NAN, true};
    cost result = rule_cost(ctx, rules, rule, launch->texts, index->tensors);
    /* PyTorch calls the tensors float even when the kernel multiplies them as TF32. */
    if (result.peak == PEAK_FP32 && launch->texts[MF_LAUNCH_INPUT_TYPES] && !is_ascend(index) &&
        (strstr(name, "tf32") || strstr(name, "s1688gemm")))
        result.peak = PEAK_TF32;
    return result;
}

/* Without a device, the most cores that a launch had are the fewest that there can be. */
static double usable_cores(const kind_index *index, const char *core)
{
    const double known = index->device.cores.value;
    const double cubes = isnan(known) ? index->launches->capture.cores_used : known;
    if (mf_list_contains("AI_VECTOR_CORE,MIX_AIV", core))
        return VECTOR_CORES_PER_CUBE * cubes;
    return mf_list_contains("AI_CORE,MIX_AIC", core) ? cubes : NAN;
}

static uint32_t kernel_of_kind(kind_index *index, const mf_launch *launch, const launch_kind *kind)
{
    mf_context *ctx = index->ctx;
    const mf_str *texts = launch->texts;
    const bool has_shapes = texts[MF_LAUNCH_INPUT_DIMS] != MF_NULL_STR;
    kernel found = {.op = kind->op,
                    .input_dims = texts[MF_LAUNCH_INPUT_DIMS],
                    .input_types = texts[MF_LAUNCH_INPUT_TYPES],
                    .output_dims = texts[MF_LAUNCH_OUTPUT_DIMS],
                    .grid = texts[MF_LAUNCH_GRID],
                    .block = texts[MF_LAUNCH_BLOCK],
                    .partition = texts[MF_LAUNCH_PARTITION],
                    .device = mf_intern(ctx, index->device.name)};
    const mf_str parts[] = {found.op,
                            found.input_dims,
                            found.input_types,
                            found.output_dims,
                            found.partition,
                            found.device,
                            has_shapes ? MF_NULL_STR : found.grid,
                            has_shapes ? MF_NULL_STR : found.block,
                            has_shapes || is_ascend(index) ? MF_NULL_STR : texts[MF_LAUNCH_NAME]};
    const cost *one = &kind->rated.cost;
    const int64_t figures[] = {scaled_int(one->flops, 1), scaled_int(one->bytes, 1), one->quality,
                               one->peak, one->is_communication};
    uint64_t hash = mf_hash_bytes(figures, sizeof figures, 0);
    for (size_t i = 0; i < MF_COUNT_OF(parts); i++)
        hash = mf_hash_bytes(mf_text(ctx, parts[i]), strlen(mf_text(ctx, parts[i])), hash);
    found.key = (int64_t)(hash >> 1);
    const uint32_t number = mf_groups_add(&index->kernel_keys, &found.key);
    if (number >= index->kernels.count)
        *MF_PUSH(ctx, &index->kernels) = found;
    return number;
}

static mf_str op_of_launch(const kind_index *index, const mf_launch *launch)
{
    const mf_str name = launch->texts[MF_LAUNCH_NAME];
    if (launch->texts[MF_LAUNCH_OP] != MF_NULL_STR)
        return launch->texts[MF_LAUNCH_OP];
    if (name == MF_NULL_STR || index->launches->capture.tool != MF_TOOL_MSPROF)
        return name;
    return mf_intern(index->ctx, mf_ascend_operator_type(index->ctx, mf_text(index->ctx, name)));
}

static launch_kind new_kind(kind_index *index, size_t row)
{
    mf_context *ctx = index->ctx;
    const mf_launch launch = mf_launch_at(index->launches, row);
    const mf_str partition = launch.texts[MF_LAUNCH_PARTITION];
    launch_kind kind = {
        .op = op_of_launch(index, &launch),
        .usable_cores = usable_cores(index, mf_text(ctx, launch.texts[MF_LAUNCH_CORE])),
        .core_share = partition ? launch.metrics[MF_METRIC_SMS] / index->device.cores.value : 1};
    const name_class named = classify(index, &launch, kind.op);
    kind.stage = named.stage;
    kind.rated.cost = cost_of_launch(index, &launch, kind.op, named.communicates);
    kind.rated.peak_tflops = index->device.tflops[kind.rated.cost.peak].value * kind.core_share;
    kind.rated.bandwidth_gb_s = index->device.bandwidth_gb_s.value;
    kind.rated.other_bandwidth_gb_s = index->device.other_bandwidth_gb_s;
    kind.is_twin =
        kind.rated.cost.is_communication && launch.texts[MF_LAUNCH_NAME] == index->twin_name;
    kind.kernel = kernel_of_kind(index, &launch, &kind);
    kind.partition = mf_groups_add(&index->partitions, MF_KEY(partition));
    return kind;
}

static uint32_t find_kind(kind_index *index, size_t row)
{
    union {
        mf_str texts[2 * KEY_WIDTH];
        int64_t words[KEY_WIDTH];
    } key = {0};
    for (mf_launch_text text = 0; text < MF_LAUNCH_TEXT_COUNT; text++)
        key.texts[text] = mf_launch_text_at(index->launches, text, row);
    /* Ascend may number every launch's name, where the operator says all. */
    const mf_str name = key.texts[MF_LAUNCH_NAME];
    if (key.texts[MF_LAUNCH_OP] && is_ascend(index) && name != index->twin_name &&
        !(index->rule_of_name && index->rule_of_name[name]))
        key.texts[MF_LAUNCH_NAME] = MF_NULL_STR;
    const uint32_t number = mf_groups_add(&index->keys, key.words);
    if (number == index->kinds.count) {
        const launch_kind kind = new_kind(index, row);
        *MF_PUSH(index->ctx, &index->kinds) = kind;
    }
    return number;
}

mf_status kind_index_create(mf_context *ctx, const settings *asked, const gathered *all,
                            kind_index *index)
{
    const mf_launches *launches = &all->launches;
    *index = (kind_index){.ctx = ctx,
                          .asked = asked,
                          .launches = launches,
                          .device = device_of(ctx, &asked->devices, launches, all->memory_bytes),
                          .keys = mf_groups_create(ctx, KEY_WIDTH),
                          .kernel_keys = mf_groups_create(ctx, 1),
                          .partitions = mf_groups_create(ctx, 1),
                          .tensors = MF_NEW(ctx, operands, 1),
                          .twin_name = mf_intern(ctx, "AivKernel"),
                          .class_keys = mf_groups_create(ctx, 1),
                          .kind_of_row = MF_NEW(ctx, uint32_t, launches->count)};
    if (launches->capture.tool != MF_TOOL_TRACE)
        MF_TRY(mf_catalogue_load(ctx, is_ascend(index) ? MF_NAMING_ASCEND : MF_NAMING_GPU, NULL,
                                 &index->catalogue));
    if (asked->rules.by_kernel.count > 0)
        MF_TRY(attach_rules(index));
    for (size_t row = 0; row < launches->count; row++)
        index->kind_of_row[row] = find_kind(index, row);
    return MF_OK;
}

rated_work work_of_launch(const kind_index *index, const launch_kind *kind, size_t row)
{
    const mf_launches *launches = index->launches;
    const double flops = mf_metric_at(launches, MF_METRIC_FLOPS, row);
    if (isnan(flops) || kind->rated.cost.quality != QUALITY_UNKNOWN)
        return kind->rated;
    double bytes = mf_metric_at(launches, MF_METRIC_READ_BYTES, row) +
                   mf_metric_at(launches, MF_METRIC_WRITTEN_BYTES, row);
    if (isnan(bytes) && launches->duration_ns[row] > 0)
        bytes =
            mf_metric_at(launches, MF_METRIC_DRAM_GB_S, row) * (double)launches->duration_ns[row];
    const char *type = mf_text(index->ctx, mf_launch_text_at(launches, MF_LAUNCH_FLOP_TYPE, row));
    const peak_type peak = data_type_named(type, strlen(type)).peak;
    return (rated_work){{QUALITY_EXACT, peak, flops, round(bytes)},
                        index->device.tflops[peak].value * kind->core_share,
                        kind->rated.bandwidth_gb_s,
                        kind->rated.other_bandwidth_gb_s};
}
