/* The timeline of the page. A few ranks are drawn whole while their source is read. The places of
 * findings are known only later, and take a second look. */
#include "drawing.h"
#include "gaps.h"
#include "plan.h"

#include <moeflow/sdk/draft/scenes.h>
#include <moeflow/sdk/timeline/selection.h>

#define NAME "timeline"
#define HELP                                                                                       \
    "Draws the host's call stack above the streams, with launches, waits and the critical path, "  \
    "and the culprit of a finding above a typical peer."
/* Without the findings: whoever reads those would wait for the second look. */
#define DRAWN_TABLES                                                                               \
    &mf_colors_table, &mf_excerpts_table, &mf_lanes_table, &mf_lane_spans_table, MF_SCENE_TABLES
/* clang-format off */
#define TRACE_NEEDS                                                                                \
    {"spans"}, {"tracks"}, {"device_tasks"}, {"device_steps", NULL, MF_NEED_OPTIONAL},             \
    {"device_gaps", NULL, MF_NEED_OPTIONAL}, {"links", NULL, MF_NEED_OPTIONAL}, MF_ROLES_NEEDS
/* clang-format on */

/* How many sources may have ranks to show. */
static size_t candidate_count(mf_context *ctx)
{
    const mf_selection selection = mf_selection_get(ctx);
    const size_t selected_count = (size_t)mf_intervals_length_ns(&selection.ranks);
    return selected_count > 0 ? MF_MIN(selected_count, ctx->source_count) : ctx->source_count;
}

static mf_status draw_source(mf_context *ctx)
{
    const trace source = trace_read(ctx);
    if (source.tasks->row_count == 0)
        return mf_skip(ctx, "there are no device tasks");
    name_listed_gaps(&source);
    const int64_t *task_ranks = mf_ints(ctx, source.tasks, "rank");
    MF_VECTOR(int64_t) ranks = {0};
    for (size_t task = 0; task < source.tasks->row_count;
         task = rows_with(source.tasks, "rank", task_ranks[task]).end)
        *MF_PUSH(ctx, &ranks) = task_ranks[task];
    const size_t sharing_count = MF_MAX(candidate_count(ctx), 1);
    const size_t drawn_count =
        MF_MIN(ranks.count, MF_MAX(MAX_OVERVIEWS / sharing_count, ctx->source->index == 0));
    for (size_t i = 0; i < ranks.count; i++) {
        if (i < drawn_count)
            draw_overview(&source, ranks.items[i],
                          OVERVIEW_SPANS / MF_MIN(sharing_count, MAX_OVERVIEWS) / drawn_count,
                          false);
        MF_APPEND(ctx, mf_table_create(ctx, &ranks_table), mf_cell_int(ranks.items[i]),
                  mf_cell_int(i < drawn_count));
    }
    return MF_OK;
}

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = NAME,
    .help = HELP,
    .needs = MF_NEEDS(TRACE_NEEDS, {"idle_gaps", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&gap_code_table, &ranks_table, &drawn_lanes_table, DRAWN_TABLES),
    .run = draw_source,
    .brings = "device-tasks",
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = NAME,
    .help = HELP,
    .options = MF_OPTIONS({"max_places", MF_OPTION_COUNT, "3",
                           "Findings that get a view of their own; 0 reads no source again."}),
    .needs =
        MF_NEEDS({"timeline:ranks"}, {"timeline:lanes", NULL, MF_NEED_OPTIONAL},
                 {"time_path", NULL, MF_NEED_OPTIONAL}, {"finding_places", NULL, MF_NEED_OPTIONAL},
                 {MF_FINDINGS_TABLE, NULL, MF_NEED_OPTIONAL}, {"idle_gaps", NULL, MF_NEED_OPTIONAL},
                 {"steps", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&requests_table, DRAWN_TABLES),
    .run = plan_scenes,
};

static const mf_component revisit = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_REVISIT,
    .name = NAME,
    .help = HELP,
    .needs = MF_NEEDS(TRACE_NEEDS, {"timeline:requests"}, {"time_path", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(DRAWN_TABLES),
    .run = draw_requests,
};

MF_PLUGIN(MOEFLOW_VERSION, &per_source, &overall, &revisit)
