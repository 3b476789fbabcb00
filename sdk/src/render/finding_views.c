#include "cells.h"

#include <json-c/json.h>
#include <moeflow/sdk/finding_views.h>
#include <string.h>

/* U+FF1B, as in the Python analyzer's headline. */
#define HEADLINE_SEPARATOR "\xef\xbc\x9b"

static const char *keep(mf_context *ctx, const char *text)
{
    return text ? mf_copy_text(ctx, text, strlen(text)) : NULL;
}

static const char *read_subject(mf_context *ctx, const char *text)
{
    if (!text)
        return "{}";
    json_object *subject = json_tokener_parse(text);
    if (!json_object_is_type(subject, json_type_object)) {
        json_object_put(subject);
        subject = json_object_new_object();
        json_object_object_add(subject, "text", json_object_new_string(text));
    }
    const char *valid = keep(ctx, json_object_to_json_string_ext(subject, JSON_C_TO_STRING_PLAIN));
    json_object_put(subject);
    return valid;
}

static void read_evidence(mf_context *ctx, const char *text, mf_finding_view *finding)
{
    if (!text)
        return;
    json_object *list = json_tokener_parse(text);
    const bool is_list = json_object_is_type(list, json_type_array);
    if (!is_list)
        MF_PUSH(ctx, &finding->evidence)->text = text;
    for (size_t i = 0; is_list && i < json_object_array_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        json_object *table = NULL;
        json_object *sentence = item;
        if (json_object_is_type(item, json_type_object)) {
            table = json_object_object_get(item, "table");
            sentence = json_object_object_get(item, "text");
        }
        if (sentence)
            *MF_PUSH(ctx, &finding->evidence) =
                (mf_evidence){keep(ctx, json_object_get_string(table)),
                              keep(ctx, json_object_get_string(sentence))};
    }
    json_object_put(list);
}

mf_finding_views mf_read_findings(mf_context *ctx)
{
    const mf_table *table = mf_table_find(ctx, MF_FINDINGS_TABLE);
    mf_finding_views findings = {0};
    for (size_t row = 0; row < row_count_of(table); row++) {
        const char *rule = text_at(ctx, table, "rule", row);
        const char *title = text_at(ctx, table, "title", row);
        mf_finding_view finding = {
            .rule = rule ? rule : "",
            .confidence = text_at(ctx, table, "confidence", row),
            .impact_ns = int_at(table, "impact_us", row, MF_NULL_INT),
            .subject_json = read_subject(ctx, text_at(ctx, table, "subject", row)),
            .location = text_at(ctx, table, "location", row),
            .advice = text_at(ctx, table, "advice", row),
            .next_command = text_at(ctx, table, "next_command", row),
        };
        finding.title = title ? title : finding.rule;
        if (!mf_parse_level(text_at(ctx, table, "severity", row), &finding.severity))
            finding.severity = MF_INFO;
        read_evidence(ctx, text_at(ctx, table, "evidence", row), &finding);
        *MF_PUSH(ctx, &findings) = finding;
    }
    return findings;
}

const char *mf_headline(mf_context *ctx, const mf_finding_views *findings)
{
    if (findings->count == 0)
        return mf_tr(ctx, "No analyzer reported a finding.");
    const char *first = findings->items[0].title;
    if (findings->count == 1 || findings->items[1].severity < MF_MEDIUM)
        return first;
    const size_t size_bytes = strlen(first) - mf_ends_with(first, ".");
    return mf_format(ctx, "%s" HEADLINE_SEPARATOR "%s", mf_copy_text(ctx, first, size_bytes),
                     findings->items[1].title);
}
