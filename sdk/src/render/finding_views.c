#include "cells.h"

#include <json-c/json.h>
#include <moeflow/sdk/draft/brief.h>
#include <moeflow/sdk/report/finding_views.h>
#include <string.h>

/* U+FF1B, as in the Python analyzer's headline. */
#define HEADLINE_SEPARATOR "\xef\xbc\x9b"
#define RANK_GAP_RULES "data.missing_ranks,data.duplicate_rank,data.one_rank"

static const char *keep(mf_context *ctx, const char *text)
{
    return text ? mf_copy_text(ctx, text, strlen(text)) : NULL;
}

static void read_subject(mf_context *ctx, const char *text, mf_finding_view *finding)
{
    json_object *subject = json_tokener_parse(text ? text : "{}");
    if (!json_object_is_type(subject, json_type_object)) {
        json_object_put(subject);
        subject = json_object_new_object();
        json_object_object_add(subject, "text", json_object_new_string(text));
    }
    finding->subject_json =
        keep(ctx, json_object_to_json_string_ext(subject, JSON_C_TO_STRING_PLAIN));
    json_object_iter member;
    json_object_object_foreachC(subject, member)
    {
        if (member.val)
            *MF_PUSH(ctx, &finding->subject) = (mf_subject_part){
                keep(ctx, member.key), keep(ctx, json_object_get_string(member.val))};
    }
    json_object_put(subject);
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
            .location = text_at(ctx, table, "location", row),
            .advice = text_at(ctx, table, "advice", row),
            .next_command = text_at(ctx, table, "next_command", row),
            .caused_by = text_at(ctx, table, "caused_by", row),
        };
        finding.title = title ? title : finding.rule;
        if (!mf_parse_level(text_at(ctx, table, "severity", row), &finding.severity))
            finding.severity = MF_INFO;
        read_subject(ctx, text_at(ctx, table, "subject", row), &finding);
        read_evidence(ctx, text_at(ctx, table, "evidence", row), &finding);
        *MF_PUSH(ctx, &findings) = finding;
    }
    return findings;
}

const char *mf_subject_value(const mf_finding_view *finding, const char *key)
{
    for (size_t i = 0; i < finding->subject.count; i++) {
        if (mf_equal(finding->subject.items[i].key, key))
            return finding->subject.items[i].value;
    }
    return NULL;
}

const char *mf_headline(mf_context *ctx, const mf_finding_views *findings)
{
    if (findings->count == 0)
        return mf_tr(ctx, "No analyzer reported a finding.");
    const char *first = findings->items[0].title;
    if (findings->count == 1 || findings->items[1].severity < MF_MEDIUM ||
        findings->items[1].caused_by)
        return first;
    const size_t size_bytes = strlen(first) - mf_ends_with(first, ".");
    return mf_format(ctx, "%s" HEADLINE_SEPARATOR "%s", mf_copy_text(ctx, first, size_bytes),
                     findings->items[1].title);
}

static bool is_failed_source(const mf_finding_view *finding)
{
    return mf_equal(finding->rule, "data.source_failed");
}

bool mf_is_input_gap(const mf_finding_view *finding)
{
    return is_failed_source(finding) || mf_list_contains(RANK_GAP_RULES, finding->rule) ||
           (mf_starts_with(finding->rule, "data.") && finding->severity >= MF_MEDIUM);
}

const char *mf_input_gaps_warning(mf_context *ctx, const mf_finding_views *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        if (is_failed_source(&findings->items[i]))
            return mf_tr(ctx, "Some sources could not be analyzed, and are missing below.");
    }
    return mf_tr(ctx, "The input is incomplete or damaged, which may affect the results below.");
}
