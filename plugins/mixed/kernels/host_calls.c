#include "host_calls.h"

#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/general/json_file.h>
#include <string.h>

enum { ASKED = 1, MODELLED = 2, TELLING = 4, MODULE = 8 };

static bool holds(const host_spans *spans, int64_t outer, int64_t span)
{
    return spans->tracks[outer] == spans->tracks[span] && spans->ends[outer] > spans->starts[span];
}

static uint32_t innermost_module(const host_calls *host, size_t earlier_count, int64_t span)
{
    uint32_t index = earlier_count > 0 ? (uint32_t)earlier_count - 1 : NO_CALL;
    while (index != NO_CALL && !holds(&host->spans, host->modules.items[index].span, span))
        index = host->modules.items[index].parent;
    return index;
}

static uint8_t traits_of_name(mf_context *ctx, mf_str name, const cost_rules *rules,
                              name_patterns *patterns)
{
    const cost_rule *rule = rule_for_op(rules, mf_text(ctx, name));
    return ASKED | (rule && !rule->is_communication ? MODELLED : 0) |
           (expert_rule_for_op(rules, mf_text(ctx, name)) ? TELLING : 0) |
           (pattern_finds(patterns, PATTERN_MODULES, name) ? MODULE : 0);
}

host_calls host_calls_create(mf_context *ctx, const host_spans *spans, const cost_rules *rules,
                             name_patterns *patterns)
{
    host_calls host = {*spans};
    uint8_t *traits = MF_NEW(ctx, uint8_t, mf_string_count(ctx));
    for (int64_t span = 0; span < (int64_t)spans->count; span++) {
        const mf_str name = spans->names[span];
        if (!traits[name])
            traits[name] = traits_of_name(ctx, name, rules, patterns);
        if (traits[name] & MODULE) {
            const module_span added = {span, innermost_module(&host, host.modules.count, span),
                                       pattern_finds(patterns, PATTERN_MODULES, name)};
            *MF_PUSH(ctx, &host.modules) = added;
        }
        if (!spans->dims || spans->dims[span] == MF_NULL_STR)
            continue;
        if (traits[name] & TELLING)
            *MF_PUSH(ctx, &host.telling) = span;
        /* The outermost counts: aten::layer_norm, not the aten::native_layer_norm that it calls. */
        if (traits[name] & MODELLED &&
            (host.modelled.count == 0 ||
             !holds(spans, host.modelled.items[host.modelled.count - 1], span)))
            *MF_PUSH(ctx, &host.modelled) = span;
    }
    mf_free(ctx, traits);
    return host;
}

uint32_t call_around(const host_calls *host, int64_t span)
{
    const size_t count = span == MF_NULL_INT
                             ? 0
                             : mf_count_below(host->modelled.items, host->modelled.count, span + 1);
    return count > 0 && holds(&host->spans, host->modelled.items[count - 1], span)
               ? (uint32_t)count - 1
               : NO_CALL;
}

mf_str module_around(const host_calls *host, int64_t span)
{
    if (span == MF_NULL_INT)
        return MF_NULL_STR;
    const uint32_t index = innermost_module(
        host, MF_COUNT_ITEMS_BELOW(host->modules.items, host->modules.count, span, span), span);
    return index == NO_CALL ? MF_NULL_STR : host->modules.items[index].name;
}

/* Sizes are spaced alike whoever wrote the JSON; a grid gets the parentheses of ncu. */
static void put_sizes(mf_buffer *out, const char *json, bool is_grid)
{
    for (const char *at = json; *at; at++) {
        if (is_grid && strchr("[]", *at))
            mf_put_char(out, *at == '[' ? '(' : ')');
        else if (*at == ',')
            mf_put(out, ", ");
        else if (!strchr(" \t\r\n", *at))
            mf_put_char(out, *at);
    }
}

static void put_slots(mf_buffer *out, const char *json)
{
    mf_buffer window = mf_buffer_create(out->ctx);
    mf_put(&window, json);
    mf_json_scanner scanner = mf_json_scan_buffer(&window);
    mf_json_value array = {0};
    mf_json_next_value(&scanner, &array);
    size_t count = 0;
    for (mf_json_items item = mf_json_items_of(&array); mf_json_advance(&item); count++) {
        mf_put(out, count > 0 ? ";" : "");
        if (!memchr(item.value.text, ';', item.value.size_bytes))
            mf_json_put_text(out, &item.value);
    }
    mf_buffer_close(&window);
}

mf_str arg_text(arg_texts *cache, mf_launch_text which, mf_str json)
{
    mf_context *ctx = cache->ctx;
    if (json == MF_NULL_STR)
        return MF_NULL_STR;
    const uint32_t index = mf_groups_add(&cache->seen, MF_KEY((int64_t)which << 32 | json));
    if (index == cache->texts.count) {
        mf_buffer text = mf_buffer_create(ctx);
        if (which == MF_LAUNCH_INPUT_TYPES || which == MF_LAUNCH_INPUT_VALUES)
            put_slots(&text, mf_text(ctx, json));
        else
            put_sizes(&text, mf_text(ctx, json), which != MF_LAUNCH_INPUT_DIMS);
        const mf_str id = mf_intern(ctx, mf_buffer_text(&text));
        *MF_PUSH(ctx, &cache->texts) = id;
        mf_buffer_close(&text);
    }
    return cache->texts.items[index];
}

void read_call_texts(arg_texts *cache, const host_spans *spans, int64_t span,
                     mf_str texts[MF_LAUNCH_TEXT_COUNT])
{
    texts[MF_LAUNCH_OP] = spans->names[span];
    texts[MF_LAUNCH_INPUT_DIMS] = arg_text(cache, MF_LAUNCH_INPUT_DIMS, spans->dims[span]);
    if (spans->types)
        texts[MF_LAUNCH_INPUT_TYPES] = arg_text(cache, MF_LAUNCH_INPUT_TYPES, spans->types[span]);
    if (spans->values)
        texts[MF_LAUNCH_INPUT_VALUES] =
            arg_text(cache, MF_LAUNCH_INPUT_VALUES, spans->values[span]);
}
