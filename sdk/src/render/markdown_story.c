#include <moeflow/sdk/draft/brief.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/report/display.h>
#include <moeflow/sdk/report/markdown.h>

#define MAX_PARTS 12
#define SHOWN_ITEMS 2
#define MAX_CELL_CHARACTERS 300

static void put_row(mf_buffer *out, const char *const cells[4])
{
    for (size_t i = 0; i < 4; i++) {
        mf_put(out, "| ");
        mf_put_markdown_text(out, mf_shorten(out->ctx, cells[i], MAX_CELL_CHARACTERS));
        mf_put_char(out, ' ');
    }
    mf_put(out, "|\n");
}

static void put_head(mf_buffer *out, const char *const cells[4])
{
    mf_start_markdown_block(out);
    put_row(out, cells);
    mf_put(out, "| --- | --- | --- | --- |\n");
}

static const char *largest_items(mf_context *ctx, const mf_part *part)
{
    mf_buffer items = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_MIN(part->shares.count, SHOWN_ITEMS); i++) {
        const mf_share *share = &part->shares.items[i];
        if (share->item)
            mf_putf(&items, "%s%s: %s", items.size_bytes > 0 ? "; " : "", share->item,
                    mf_duration_text(ctx, share->time_ns));
    }
    return mf_buffer_text(&items);
}

static void put_parts(mf_buffer *out, int level, const mf_story *story)
{
    mf_context *ctx = out->ctx;
    mf_put_markdown_heading(out, level, mf_tr(ctx, "Where The Time Goes"));
    mf_put_markdown_paragraph(out,
                              mf_tr(ctx, "Each moment of the critical path counts once: %s in all.",
                                    mf_duration_text(ctx, story->whole_ns)));
    put_head(out, (const char *[]){mf_tr(ctx, "cause"), mf_tr(ctx, "time"), mf_tr(ctx, "share"),
                                   mf_tr(ctx, "most of it")});
    for (size_t i = 0; i < MF_MIN(story->parts.count, MAX_PARTS); i++) {
        const mf_part *part = &story->parts.items[i];
        const double share = mf_ratio(part->time_ns, story->whole_ns);
        put_row(out,
                (const char *[]){part->name, mf_duration_text(ctx, part->time_ns),
                                 mf_format(ctx, "%.1f%%", 100 * share), largest_items(ctx, part)});
    }
    if (story->parts.count > MAX_PARTS)
        mf_put_markdown_paragraph(
            out, mf_tr(ctx, "Showing %zu of %zu rows.", (size_t)MAX_PARTS, story->parts.count));
}

static void put_changes(mf_buffer *out, int level, const mf_story *story)
{
    mf_context *ctx = out->ctx;
    mf_put_markdown_heading(out, level, mf_tr(ctx, "Try A Change"));
    mf_put_markdown_paragraph(out, story->changes.items->measure);
    put_head(out, (const char *[]){mf_tr(ctx, "cause"), mf_tr(ctx, "now"), mf_tr(ctx, "halved"),
                                   mf_tr(ctx, "gone")});
    mf_buffer commands = mf_buffer_create(ctx);
    for (size_t i = 0; i < story->changes.count; i++) {
        const mf_change *change = &story->changes.items[i];
        put_row(out,
                (const char *[]){change->name, mf_duration_text(ctx, change->before_ns),
                                 mf_changed_time_text(ctx, change->before_ns, change->halved_ns),
                                 mf_changed_time_text(ctx, change->before_ns, change->gone_ns)});
        if (change->command)
            mf_putf(&commands, "%s\n", change->command);
    }
    if (commands.size_bytes > 0)
        mf_put_markdown_fence(out, mf_buffer_text(&commands));
}

void mf_put_markdown_story(mf_buffer *out, int level, const mf_story *story)
{
    if (story->parts.count > 0)
        put_parts(out, level, story);
    if (story->changes.count > 0)
        put_changes(out, level, story);
}
