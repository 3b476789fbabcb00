#include <moeflow/sdk/draft/scenes.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/tables.h>

#define EXCERPT_COLUMN MF_STR_COLUMN("excerpt", "The excerpt's id.")
#define GROUP_COLUMN MF_STR_COLUMN("group", "The group of lanes.")

const mf_table_decl mf_scenes_table = {
    .name = "report_scenes",
    .help = "The timeline excerpts that are views of one picture.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(EXCERPT_COLUMN, MF_STR_COLUMN("caption", "The name of the view."),
                          MF_NS_COLUMN("view_start_ns", "The start of what is shown first."),
                          MF_NS_COLUMN("view_end_ns", "Its end."),
                          MF_NS_COLUMN("focus_start_ns", "The start of what is marked."),
                          MF_NS_COLUMN("focus_end_ns", "Its end.")),
};

const mf_table_decl mf_anchors_table = {
    .name = "report_anchors",
    .help = "Whose time each group of lanes shows.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(EXCERPT_COLUMN, GROUP_COLUMN, MF_INT_COLUMN("source", "", "The source."),
                          MF_STR_COLUMN("key", "What findings call a worker."),
                          MF_INT_COLUMN("worker", "", "The worker."),
                          MF_NS_COLUMN("start_ns", "The start, in the source's clock."),
                          MF_NS_COLUMN("end_ns", "The end."),
                          MF_NS_COLUMN("origin_ns", "What is shown as time 0.")),
};

const mf_table_decl mf_arrows_table = {
    .name = "report_arrows",
    .help = "The launches and waits of the timeline excerpts.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(EXCERPT_COLUMN, GROUP_COLUMN,
                          MF_STR_COLUMN("from_lane", "The lane of its tail."),
                          MF_STR_COLUMN("to_lane", "The lane of its head."),
                          MF_NS_COLUMN("from_ns", "The time of its tail, from the origin."),
                          MF_NS_COLUMN("to_ns", "The time of its head."),
                          MF_INT_COLUMN("is_wait", "", "1 for a wait, 0 for a launch.")),
};

const mf_table_decl mf_timed_rows_table = {
    .name = "report_timed_rows",
    .help = "The tables whose rows lead to a place on a timeline.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("table", "The table."),
                          MF_STR_COLUMN("worker", "The column of the worker."),
                          MF_STR_COLUMN("start", "The column of the start."),
                          MF_STR_COLUMN("length", "The column of the length, or null."),
                          MF_STR_COLUMN("end", "The column of the end, or null.")),
};

void mf_report_scene(mf_context *ctx, const mf_scene *scene)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_scenes_table), mf_cell_text(scene->excerpt),
              mf_cell_text(scene->caption), mf_cell_int(scene->view.start_ns),
              mf_cell_int(scene->view.end_ns), mf_cell_int(scene->focus.start_ns),
              mf_cell_int(scene->focus.end_ns));
}

void mf_report_timed_rows(mf_context *ctx, const mf_timed_rows *rows)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_timed_rows_table), mf_cell_text(rows->table),
              mf_cell_text(rows->worker), mf_cell_text(rows->start), mf_cell_text(rows->length),
              mf_cell_text(rows->end));
}

void mf_report_anchor(mf_context *ctx, const mf_lane *lane, const char *key, int64_t worker)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_anchors_table), mf_cell_text(lane->excerpt),
              mf_cell_text(lane->group), mf_cell_count(ctx->source->index), mf_cell_text(key),
              mf_cell_int(worker), mf_cell_int(lane->window.start_ns),
              mf_cell_int(lane->window.end_ns), mf_cell_int(lane->origin_ns));
}

void mf_report_arrow(mf_context *ctx, const mf_lane *lane, const mf_arrow *arrow)
{
    MF_APPEND(
        ctx, mf_table_create(ctx, &mf_arrows_table), mf_cell_text(lane->excerpt),
        mf_cell_text(lane->group), mf_cell_text(arrow->from_lane), mf_cell_text(arrow->to_lane),
        mf_cell_int(mf_length_ns(lane->origin_ns, arrow->from_ns)),
        mf_cell_int(mf_length_ns(lane->origin_ns, arrow->to_ns)), mf_cell_int(arrow->is_wait));
}
