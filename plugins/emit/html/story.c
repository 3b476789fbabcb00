#include "story.h"

#include "markup.h"

#include <moeflow/sdk/report/display.h>
#include <string.h>

#define MAX_PARTS 12
#define LISTED_PARTS 5 /* the rest are behind one fold */
#define MAX_ITEMS 12
#define MAX_CHANGES 5
#define MAX_SUBJECT_BYTES 200
#define MIN_LABELLED_SHARE 0.1

static void put_subject(mf_buffer *out, const char *subject)
{
    mf_put(out, " data-subject=\"");
    put_html(out, subject && strlen(subject) <= MAX_SUBJECT_BYTES ? subject : "{}");
    mf_put(out, "\">");
}

static void put_figures(mf_buffer *out, const char *name, int64_t time_ns, int64_t whole_ns)
{
    mf_context *ctx = out->ctx;
    put_element(out, "span", "name", mf_shorten(ctx, name, MAX_NAME_CHARACTERS));
    put_element(out, "span", "number", mf_duration_text(ctx, time_ns));
    put_element(out, "b", "number", mf_format(ctx, "%.1f%%", 100 * mf_ratio(time_ns, whole_ns)));
}

static void put_part(mf_buffer *out, const mf_story *story, size_t index, uint32_t rgb)
{
    const mf_part *part = &story->parts.items[index];
    mf_putf(out, "<details class=\"part\" id=\"p%zu\"><summary>", index);
    mf_putf(out, "<span class=\"swatch\" style=\"background:#%06x\"></span>", (unsigned)rgb);
    const bool is_large = mf_ratio(part->time_ns, story->whole_ns) >= MIN_LABELLED_SHARE;
    put_figures(out, is_large ? mf_part_text(out->ctx, part) : part->name, part->time_ns,
                story->whole_ns);
    mf_put(out, "</summary>");
    for (size_t i = 0; i < MF_MIN(part->shares.count, MAX_ITEMS); i++) {
        const mf_share *share = &part->shares.items[i];
        mf_put(out, "<div class=\"item\"");
        put_subject(out, share->subject);
        put_figures(out, share->item ? share->item : part->name, share->time_ns, story->whole_ns);
        mf_put(out, "</div>");
    }
    mf_put(out, "</details>");
}

static void put_parts(mf_buffer *out, const mf_story *story)
{
    mf_context *ctx = out->ctx;
    const size_t count = MF_MIN(story->parts.count, MAX_PARTS);
    mf_chart_series colors[MAX_PARTS] = {0};
    for (size_t i = 0; i < count; i++)
        colors[i].name = story->parts.items[i].name;
    mf_choose_colors(ctx, colors, count);
    mf_put(out, "<section class=\"card\">");
    put_element(out, "h3", NULL, mf_tr(ctx, "Where The Time Goes"));
    put_element(out, "p", "note",
                mf_tr(ctx, "Each moment of the critical path counts once: %s in all.",
                      mf_duration_text(ctx, story->whole_ns)));
    mf_put(out, "<div class=\"ledger\">");
    for (size_t i = 0; i < count; i++) {
        const mf_part *part = &story->parts.items[i];
        mf_putf(out,
                "<a href=\"#p%zu\" tabindex=\"-1\" aria-hidden=\"true\" "
                "style=\"width:%.2f%%;background:#%06x\">",
                i, 100 * mf_ratio(part->time_ns, story->whole_ns), (unsigned)colors[i].rgb);
        if (mf_ratio(part->time_ns, story->whole_ns) >= MIN_LABELLED_SHARE)
            put_html(out, mf_shorten(ctx, part->name, MAX_NAME_CHARACTERS));
        mf_put(out, "</a>");
    }
    mf_put(out, "</div>");
    const bool has_fold = count > LISTED_PARTS + 1;
    for (size_t i = 0; i < count; i++) {
        if (has_fold && i == LISTED_PARTS) {
            mf_put(out, "<details class=\"further\">");
            put_element(out, "summary", NULL, mf_tr(ctx, "%zu others", story->parts.count - i));
        }
        put_part(out, story, i, colors[i].rgb);
    }
    if (count < story->parts.count)
        put_element(out, "p", "note",
                    mf_tr(ctx, "Showing %zu of %zu rows.", count, story->parts.count));
    mf_put(out, has_fold ? "</details></section>" : "</section>");
}

static void put_outcome(mf_buffer *out, const char *label, int64_t before_ns, int64_t after_ns)
{
    if (after_ns == MF_NULL_INT)
        return;
    put_element(out, "span", "note", label);
    mf_putf(out, "<div class=\"track\"><div style=\"width:%.1f%%\"></div></div>",
            100 * MF_MIN(mf_ratio(after_ns, before_ns), 1));
    put_element(out, "b", "number",
                after_ns == before_ns ? mf_duration_text(out->ctx, after_ns)
                                      : mf_changed_time_text(out->ctx, before_ns, after_ns));
}

static void put_change(mf_buffer *out, const mf_change *change, bool is_open)
{
    mf_context *ctx = out->ctx;
    mf_putf(out, "<details class=\"change\"%s", is_open ? " open" : "");
    put_subject(out, change->subject);
    mf_put(out, "<summary>");
    put_element(out, "span", "name", mf_shorten(ctx, change->name, MAX_NAME_CHARACTERS));
    /* Work that must be done cannot go. */
    const bool can_go = change->is_remedy || change->halved_ns == MF_NULL_INT;
    put_element(out, "span", "note", can_go ? mf_tr(ctx, "gone") : mf_tr(ctx, "halved"));
    put_element(
        out, "b", "number",
        mf_changed_time_text(ctx, change->before_ns, can_go ? change->gone_ns : change->halved_ns));
    mf_put(out, "</summary><div class=\"outcomes\">");
    put_outcome(out, mf_tr(ctx, "now"), change->before_ns, change->before_ns);
    put_outcome(out, mf_tr(ctx, "halved"), change->before_ns, change->halved_ns);
    put_outcome(out, mf_tr(ctx, "gone"), change->before_ns, change->gone_ns);
    mf_put(out, "</div>");
    put_element(out, "p", "note", change->note);
    put_element(out, "code", NULL, change->command);
    mf_put(out, "</details>");
}

static void put_changes(mf_buffer *out, const mf_story *story)
{
    mf_put(out, "<section class=\"card\">");
    put_element(out, "h3", NULL, mf_tr(out->ctx, "Try A Change"));
    put_element(out, "p", "note", story->changes.items->measure);
    for (size_t i = 0; i < MF_MIN(story->changes.count, MAX_CHANGES); i++)
        put_change(out, &story->changes.items[i], i == 0);
    mf_put(out, "</section>");
}

void put_story(mf_buffer *out, const mf_story *story)
{
    if (story->parts.count + story->changes.count == 0)
        return;
    mf_put(out, "<div id=\"story\">");
    if (story->changes.count > 0)
        put_changes(out, story);
    if (story->parts.count > 0)
        put_parts(out, story);
    mf_put(out, "</div>\n");
}
