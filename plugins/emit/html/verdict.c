#include "verdict.h"

#include "markup.h"
#include "places.h"
#include "story.h"

#include <moeflow/sdk/report/display.h>

#define OPEN_FINDINGS 3
#define LISTED_FINDINGS 6 /* the rest, and remarks below a cause, are behind one fold */
#define MAX_FINDINGS 300
#define MAX_GAPS 10
#define MAX_EVIDENCE 20
#define MAX_LINKS 3
#define MAX_LINK_CHARACTERS 60
#define MAX_SUBJECT_PARTS 8

static void put_input_gaps(mf_buffer *out, const mf_finding_views *findings)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++) {
        if (!mf_is_input_gap(&findings->items[i]) || ++count > MAX_GAPS)
            continue;
        if (count == 1) {
            mf_put(out, "<div class=\"gaps\" role=\"alert\">");
            put_element(out, "strong", NULL, mf_input_gaps_warning(out->ctx, findings));
        }
        put_element(out, "p", NULL, findings->items[i].title);
    }
    if (count > MAX_GAPS)
        put_element(out, "p", NULL, mf_tr(out->ctx, "In all there are %zu such problems.", count));
    if (count > 0)
        mf_put(out, "</div>\n");
}

/* The address says which finding is followed, so that it marks the same rows after a reload. */
static void put_link(mf_buffer *out, const char *class_name, const char *address,
                     const char *origin, const char *text)
{
    mf_putf(out, " <a class=\"%s\" href=\"#", class_name);
    put_html(out,
             mf_format(out->ctx, "%s%s%s", address, mf_ends_with(address, "?") ? "" : "&", origin));
    mf_put(out, "\">");
    put_html(out, mf_shorten(out->ctx, text, MAX_LINK_CHARACTERS));
    mf_put(out, "</a>");
}

/* To the first pictures that show what the evidence names, and to its first table. */
static void put_links(mf_buffer *out, const report_page *page, const mf_finding_view *finding,
                      size_t evidence_index)
{
    mf_context *ctx = out->ctx;
    const char *name = finding->evidence.items[evidence_index].table;
    const char *origin = mf_format(ctx, "finding=%td&evidence=%zu",
                                   finding - page->findings.items + 1, evidence_index + 1);
    if (mf_story_shows(&page->story, name)) {
        const bool is_change =
            page->story.changes.count > 0 && mf_equal(page->story.changes.items->table, name);
        put_link(out, "to-picture", "story?", origin,
                 is_change ? mf_tr(ctx, "Try A Change") : mf_tr(ctx, "Where The Time Goes"));
        return;
    }
    size_t count = 0;
    bool has_table = false;
    for (size_t i = 0; name && i < page->blocks.count; i++) {
        const block *target = &page->blocks.items[i];
        const char *address = block_shows(target, finding, name)
                                  ? address_in_block(ctx, page, i, finding, name)
                                  : NULL;
        if (address && (target->section ? !has_table : ++count < MAX_LINKS))
            put_link(out, target->section ? "to-table" : "to-picture", address, origin,
                     target->title);
        has_table |= address && target->section;
    }
}

static void put_cause(mf_buffer *out, const report_page *page, const mf_finding_view *finding)
{
    for (size_t i = 0; finding->caused_by && i < MF_MIN(page->findings.count, MAX_FINDINGS); i++) {
        if (!mf_equal(page->findings.items[i].title, finding->caused_by))
            continue;
        put_element(out, "dt", NULL, mf_tr(out->ctx, "Follows from"));
        mf_putf(out, "<dd><a href=\"#f%zu\">", i + 1);
        put_html(out, mf_shorten(out->ctx, finding->caused_by, MAX_SENTENCE_CHARACTERS));
        mf_put(out, "</a></dd>");
        return;
    }
}

static void put_footer(mf_buffer *out, const report_page *page, size_t index)
{
    mf_context *ctx = out->ctx;
    const mf_finding_view *finding = &page->findings.items[index];
    const char *address = address_of_finding(ctx, page, finding);
    mf_put(out, "<p class=\"note\">");
    if (address)
        put_link(out, "to-timeline", address, mf_format(ctx, "finding=%zu", index + 1),
                 mf_tr(ctx, "Show on the timeline"));
    if (finding->confidence)
        put_element(out, "span", NULL,
                    mf_tr(ctx, "Confidence: %s", ctx->host->translate(ctx, finding->confidence)));
    put_element(out, "span", NULL, mf_tr(ctx, "Rule: %s", finding->rule));
    mf_putf(out, "<span><a class=\"own\" href=\"#f%zu\">", index + 1);
    put_html(out, mf_tr(ctx, "Link"));
    mf_put(out, "</a></span></p>");
}

static void put_evidence(mf_buffer *out, const report_page *page, const mf_finding_view *finding)
{
    const size_t count = finding->evidence.count;
    if (count == 0)
        return;
    put_element(out, "dt", NULL, mf_tr(out->ctx, "Evidence"));
    mf_put(out, "<dd><ul>");
    for (size_t i = 0; i < MF_MIN(count, MAX_EVIDENCE); i++) {
        const mf_evidence *evidence = &finding->evidence.items[i];
        mf_put(out, "<li>");
        put_element(out, "span", NULL, evidence->text);
        if (i + 1 == count || !mf_equal(evidence->table, evidence[1].table))
            put_links(out, page, finding, i);
        mf_put(out, "</li>");
    }
    if (count > MAX_EVIDENCE)
        put_element(out, "li", NULL,
                    mf_tr(out->ctx, "Showing %zu of %zu notes.", (size_t)MAX_EVIDENCE, count));
    mf_put(out, "</ul></dd>");
}

static void put_detail(mf_buffer *out, const char *label, const char *text)
{
    if (!text)
        return;
    put_element(out, "dt", NULL, label);
    mf_put(out, "<dd>");
    put_element(out, "code", NULL, text);
    mf_put(out, "</dd>");
}

/* Commands in it stand between backticks. */
static void put_advice(mf_buffer *out, const char *advice)
{
    if (!advice)
        return;
    put_element(out, "dt", NULL, mf_tr(out->ctx, "What to try"));
    mf_put(out, "<dd><strong>");
    const mf_texts parts =
        mf_split_at_code(out->ctx, mf_shorten(out->ctx, advice, MAX_SENTENCE_CHARACTERS));
    for (size_t i = 0; i < parts.count; i++) {
        if (i % 2 == 1)
            put_element(out, "code", NULL, parts.items[i]);
        else
            put_html(out, parts.items[i]);
    }
    mf_put(out, "</strong></dd>");
}

/* The script marks the rows and bars that match it. */
static void put_subject(mf_buffer *out, const mf_finding_view *finding)
{
    mf_buffer json = mf_buffer_create(out->ctx);
    mf_put_char(&json, '{');
    for (size_t i = 0; i < MF_MIN(finding->subject.count, MAX_SUBJECT_PARTS); i++) {
        put_string(&json, finding->subject.items[i].key, MAX_NAME_CHARACTERS);
        mf_put_char(&json, ':');
        put_string(&json, finding->subject.items[i].value, MAX_NAME_CHARACTERS);
        mf_put_char(&json, ',');
    }
    close_list(&json, "}");
    mf_put(out, " data-subject=\"");
    put_html(out, mf_buffer_text(&json));
    mf_put_char(out, '"');
    mf_buffer_close(&json);
}

static void put_finding(mf_buffer *out, const report_page *page, size_t index)
{
    mf_context *ctx = out->ctx;
    const mf_finding_view *finding = &page->findings.items[index];
    const bool is_open = index == 0 || (index < OPEN_FINDINGS && finding->severity >= MF_MEDIUM &&
                                        !finding->caused_by && page->story.parts.count == 0);
    mf_putf(out, "<details class=\"finding %s%s\" id=\"f%zu\"%s", mf_level_name(finding->severity),
            finding->caused_by ? " symptom" : "", index + 1, is_open ? " open" : "");
    put_subject(out, finding);
    mf_put(out, "><summary>");
    put_element(out, "span", "severity",
                ctx->host->translate(ctx, mf_level_name(finding->severity)));
    put_element(out, "h3", NULL, finding->title);
    if (finding->caused_by) {
        put_element(out, "span", "note cost", mf_tr(ctx, "a symptom"));
    } else if (finding->impact_ns != MF_NULL_INT) {
        mf_put(out, "<span class=\"cost\">");
        put_element(out, "small", NULL, mf_tr(ctx, "a fix gains up to"));
        put_element(out, "b", NULL, mf_duration_text(ctx, finding->impact_ns));
        mf_put(out, "</span>");
    }
    mf_put(out, "</summary><dl>");
    put_cause(out, page, finding);
    put_advice(out, finding->advice);
    put_evidence(out, page, finding);
    put_detail(out, mf_tr(ctx, "Location"), finding->location);
    put_detail(out, mf_tr(ctx, "Next command"), finding->next_command);
    mf_put(out, "</dl>");
    put_footer(out, page, index);
    mf_put(out, "</details>\n");
}

void put_verdict(mf_buffer *out, const report_page *page, size_t budget_bytes)
{
    mf_context *ctx = out->ctx;
    const mf_finding_views *findings = &page->findings;
    const size_t end_bytes = out->size_bytes + budget_bytes;
    put_input_gaps(out, findings);
    mf_put(out, "<h2 id=\"findings\" tabindex=\"-1\">");
    put_html(out, mf_tr(ctx, "Findings"));
    mf_put(out, "</h2>");
    if (findings->count == 0 || findings->items[0].severity < MF_MEDIUM)
        put_element(out, "p", "calm",
                    mf_tr(ctx, "Nothing of high or medium severity was found. run.json lists what "
                               "was checked, and what was skipped."));
    /* The story follows the cause, and comes first when there is none. */
    const bool has_cause = findings->count > 0 && findings->items[0].severity >= MF_MEDIUM;
    size_t listed_count = 1;
    while (listed_count < MF_MIN(findings->count, LISTED_FINDINGS) &&
           !(has_cause && findings->items[listed_count].severity == MF_INFO))
        listed_count++;
    size_t count = 0;
    if (has_cause)
        put_finding(out, page, count++);
    put_story(out, &page->story);
    for (; count < MF_MIN(findings->count, MAX_FINDINGS); count++) {
        const size_t start_bytes = out->size_bytes;
        if (count == listed_count) {
            mf_put(out, "<details class=\"further\">");
            put_element(out, "summary", NULL,
                        mf_tr(ctx, "Further findings: %zu.", findings->count - count));
        }
        put_finding(out, page, count);
        if (out->size_bytes > end_bytes) {
            out->size_bytes = start_bytes;
            break;
        }
    }
    if (count < findings->count)
        put_element(out, "p", "note",
                    mf_tr(ctx, "Showing %zu of %zu findings; findings.json has them all.", count,
                          findings->count));
    if (count > listed_count)
        mf_put(out, "</details>\n");
}
