#include <math.h>
#include <moeflow/sdk/draft/story.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/tables.h>

#define TABLE_COLUMN MF_STR_COLUMN("table", "The result table that holds the figures.")
#define SUBJECT_COLUMN MF_STR_COLUMN("subject", "What it is about, as a JSON object.")

const mf_table_decl mf_shares_table = {
    .name = "report_shares",
    .help = "Where the time goes, as reports show it beside the first finding.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(TABLE_COLUMN, MF_STR_COLUMN("part", "A part of the bar."),
                          MF_STR_COLUMN("item", "One of the things that the part opens into."),
                          SUBJECT_COLUMN, MF_NS_COLUMN("time_ns", "The item's time."),
                          MF_STR_COLUMN("remark", "What the terminal adds to the part.")),
};

const mf_table_decl mf_changes_table = {
    .name = "report_changes",
    .help = "The changes that reports offer to try.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(TABLE_COLUMN, MF_STR_COLUMN("name", "What is halved or removed."),
                          SUBJECT_COLUMN, MF_STR_COLUMN("measure", "What the times are."),
                          MF_NS_COLUMN("before_ns", "The time as it is."),
                          MF_NS_COLUMN("halved_ns", "The time with half of it."),
                          MF_NS_COLUMN("gone_ns", "The time without it."),
                          MF_STR_COLUMN("command", "The command that repeats the change."),
                          MF_STR_COLUMN("note", "A sentence below the times."),
                          MF_INT_COLUMN("is_remedy", "", "1 when a finding asks for it.")),
};

const mf_table_decl mf_brief_table = {
    .name = "report_brief",
    .help = "Asks reports to show few sections, and to give the rest a line each.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_INT_COLUMN("max_sections", "", "The most sections in all."),
                          MF_STR_COLUMN("minor", "Tables and pictures to show only when cited.")),
};

void mf_report_share(mf_context *ctx, const mf_share *share)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_shares_table), mf_cell_text(share->table),
              mf_cell_text(share->part), mf_cell_text(share->item), mf_cell_text(share->subject),
              mf_cell_int(share->time_ns), mf_cell_text(share->remark));
}

void mf_report_change(mf_context *ctx, const mf_change *change)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_changes_table), mf_cell_text(change->table),
              mf_cell_text(change->name), mf_cell_text(change->subject),
              mf_cell_text(change->measure), mf_cell_int(change->before_ns),
              mf_cell_int(change->halved_ns), mf_cell_int(change->gone_ns),
              mf_cell_text(change->command), mf_cell_text(change->note),
              mf_cell_int(change->is_remedy));
}

void mf_report_brief(mf_context *ctx, size_t max_sections, const char *minor)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_brief_table), mf_cell_count(max_sections),
              mf_cell_text(minor));
}

static const char *text_or_null(mf_context *ctx, const mf_table *table, const char *column,
                                size_t row)
{
    const char *text = mf_text(ctx, mf_strs(ctx, table, column)[row]);
    return *text ? text : NULL;
}

static void read_share(mf_context *ctx, const mf_table *shares, size_t row, mf_story *story)
{
    const mf_share share = {
        text_or_null(ctx, shares, "table", row), mf_text(ctx, mf_strs(ctx, shares, "part")[row]),
        text_or_null(ctx, shares, "item", row),  text_or_null(ctx, shares, "subject", row),
        mf_ints(ctx, shares, "time_ns")[row],    text_or_null(ctx, shares, "remark", row)};
    if (share.time_ns <= 0)
        return;
    mf_part *part = story->parts.count > 0 ? &story->parts.items[story->parts.count - 1] : NULL;
    if (!part || !mf_equal(part->name, share.part)) {
        part = MF_PUSH(ctx, &story->parts);
        part->name = share.part;
    }
    *MF_PUSH(ctx, &part->shares) = share;
    part->time_ns = mf_add_ns(part->time_ns, share.time_ns);
    story->whole_ns = mf_add_ns(story->whole_ns, share.time_ns);
}

mf_story mf_story_of(mf_context *ctx, const mf_table *shares, const mf_table *changes)
{
    mf_story story = {0};
    for (size_t row = 0; shares && row < shares->row_count; row++)
        read_share(ctx, shares, row, &story);
    for (size_t row = 0; changes && row < changes->row_count; row++) {
        const mf_change change = {text_or_null(ctx, changes, "table", row),
                                  mf_text(ctx, mf_strs(ctx, changes, "name")[row]),
                                  text_or_null(ctx, changes, "subject", row),
                                  mf_text(ctx, mf_strs(ctx, changes, "measure")[row]),
                                  mf_ints(ctx, changes, "before_ns")[row],
                                  mf_ints(ctx, changes, "halved_ns")[row],
                                  mf_ints(ctx, changes, "gone_ns")[row],
                                  text_or_null(ctx, changes, "command", row),
                                  text_or_null(ctx, changes, "note", row),
                                  mf_ints(ctx, changes, "is_remedy")[row] == 1};
        if (change.before_ns > 0 && change.gone_ns >= 0)
            *MF_PUSH(ctx, &story.changes) = change;
    }
    return story;
}

const char *mf_part_text(mf_context *ctx, const mf_part *part)
{
    const char *remark = part->shares.items->remark;
    return remark ? mf_tr(ctx, "%s, most %s", part->name, remark) : part->name;
}

const char *mf_changed_time_text(mf_context *ctx, int64_t before_ns, int64_t after_ns)
{
    if (after_ns == MF_NULL_INT)
        return "";
    return mf_format(ctx, "%s (%+lld%%)", mf_duration_text(ctx, after_ns),
                     llround(100 * mf_ratio(mf_length_ns(before_ns, after_ns), before_ns)));
}
