#include "plan.h"

#include "drawing.h"

#include <moeflow/sdk/draft/brief.h>
#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/draft/scenes.h>

#define PLACE_SPANS 4000
/* What is drawn, and what is shown first, on each side of a place: parts of its length. */
#define MARGIN_DIVISOR 2
#define VIEW_MARGIN_DIVISOR 20

const mf_table_decl ranks_table = {
    .name = "timeline:ranks",
    .help = "The ranks that have a timeline.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_INT_COLUMN("rank", "", "The rank."),
                          MF_INT_COLUMN("is_drawn", "", "1 when its overview is drawn.")),
};

const mf_table_decl requests_table = {
    .name = "timeline:requests",
    .help = "What a second look at the sources is to draw.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("owner", "", "The source."), MF_INT_COLUMN("rank", "", "The rank."),
        MF_STR_COLUMN("excerpt", "The finding's place; null for an overview."),
        MF_STR_COLUMN("group", "The heading of the rank's lanes."),
        MF_INT_COLUMN("group_order", "", "Their place, from the top."),
        MF_NS_COLUMN("start_ns", "The start of the place."), MF_NS_COLUMN("end_ns", "Its end.")),
};

static const mf_timed_rows TIMED_ROWS[] = {
    {"idle_gaps", "rank", "start_ns", .length = "gap_us"},
    {"steps", "rank", "start_ns", .length = "step_us"},
    {"exchanges", "last_rank", "last_start_ns", .end = "last_end_ns"},
};

static void mark_critical_path(mf_context *ctx)
{
    const mf_table *lanes = mf_table_find(ctx, drawn_lanes_table.name);
    for (size_t row = 0; lanes && row < lanes->row_count; row++) {
        mf_intervals critical = critical_times(ctx, (size_t)mf_ints(ctx, lanes, "source")[row],
                                               mf_ints(ctx, lanes, "track")[row]);
        const int64_t start_ns = mf_ints(ctx, lanes, "start_ns")[row];
        const mf_lane frame = {.excerpt = mf_text(ctx, mf_strs(ctx, lanes, "excerpt")[row]),
                               .group = mf_text(ctx, mf_strs(ctx, lanes, "group")[row]),
                               .name = mf_text(ctx, mf_strs(ctx, lanes, "lane")[row]),
                               .window = {start_ns, mf_ints(ctx, lanes, "end_ns")[row]},
                               .origin_ns = start_ns,
                               .critical = &critical};
        if (critical.count > 0)
            mf_report_lane(ctx, &frame, NULL, 0);
        mf_intervals_release(ctx, &critical);
    }
}

static bool is_peer_at(mf_context *ctx, const mf_table *places, size_t row)
{
    return mf_equal(mf_text(ctx, mf_strs(ctx, places, "part")[row]), "peer");
}

/* A place may show a victim, or one of many ranks that suffer alike. */
static bool blames(mf_context *ctx, const mf_finding_view *finding, long long rank)
{
    return finding && mf_equal(mf_subject_value(finding, "rank"), mf_format(ctx, "%lld", rank));
}

static void request_place(mf_context *ctx, const mf_table *places, const uint32_t *rows,
                          size_t count, const mf_finding_view *finding, int order)
{
    bool shows_culprit = false;
    for (size_t i = 0; i < count; i++)
        shows_culprit |= !is_peer_at(ctx, places, rows[i]) &&
                         blames(ctx, finding, mf_ints(ctx, places, "rank")[rows[i]]);
    const char *id = mf_text(ctx, mf_strs(ctx, places, "place")[rows[0]]);
    mf_scene scene = {id};
    for (size_t i = 0; i < count; i++) {
        const int64_t owner = mf_ints(ctx, places, "owner")[rows[i]];
        const long long rank = mf_ints(ctx, places, "rank")[rows[i]];
        const int64_t start_ns = mf_ints(ctx, places, "start_ns")[rows[i]];
        const int64_t end_ns = mf_ints(ctx, places, "end_ns")[rows[i]];
        const bool is_peer = is_peer_at(ctx, places, rows[i]);
        const char *group = is_peer && shows_culprit ? mf_tr(ctx, "Rank %lld (typical peer)", rank)
                            : is_peer ? mf_tr(ctx, "Rank %lld (for comparison)", rank)
                            : count > 1 && shows_culprit ? mf_tr(ctx, "Rank %lld (culprit)", rank)
                                                         : mf_tr(ctx, "Rank %lld", rank);
        MF_APPEND(ctx, mf_table_create(ctx, &requests_table), mf_cell_int(owner), mf_cell_int(rank),
                  mf_cell_text(id), mf_cell_text(group), mf_cell_int(is_peer),
                  mf_cell_int(start_ns), mf_cell_int(end_ns));
        ctx->host->revisit(ctx, (size_t)owner);
        if (is_peer && scene.caption)
            continue;
        scene.focus.end_ns = mf_length_ns(start_ns, end_ns);
        const int64_t margin_ns = scene.focus.end_ns / VIEW_MARGIN_DIVISOR;
        scene.view = (mf_interval){-margin_ns, mf_add_ns(scene.focus.end_ns, margin_ns)};
        scene.caption = count > 1 ? mf_tr(ctx, "Rank %lld and a peer", rank) : group;
    }
    declare_scene_excerpt(ctx, id, order);
    mf_report_scene(ctx, &scene);
}

static const mf_finding_view *finding_that_cites(const mf_finding_views *findings, const char *id)
{
    for (size_t i = 0; i < findings->count; i++) {
        for (size_t j = 0; j < findings->items[i].evidence.count; j++) {
            if (mf_equal(findings->items[i].evidence.items[j].table, id))
                return &findings->items[i];
        }
    }
    return NULL;
}

static void request_places(mf_context *ctx, size_t max_places)
{
    const mf_table *places = mf_table_find(ctx, mf_finding_places_table.name);
    if (!places)
        return;
    const mf_buckets parts = mf_group_by(ctx, places, "place");
    const mf_str *ids = mf_strs(ctx, places, "place");
    int64_t *keys = MF_NEW(ctx, int64_t, parts.count);
    const mf_finding_views findings = mf_read_findings(ctx);
    const mf_finding_view **citing = MF_NEW(ctx, const mf_finding_view *, parts.count);
    for (size_t i = 0; i < parts.count; i++) {
        citing[i] = finding_that_cites(&findings, mf_text(ctx, ids[*mf_bucket(&parts, i)]));
        keys[i] = citing[i] ? -MF_MAX(citing[i]->impact_ns, 0) : 0;
    }
    uint32_t *order = mf_row_numbers(ctx, parts.count);
    mf_sort_rows_by_key(ctx, order, parts.count, keys);
    for (size_t i = 0; i < parts.count; i++)
        keys[i] = citing[i] ? -(int64_t)citing[i]->severity : 0;
    mf_sort_rows_by_key(ctx, order, parts.count, keys);
    for (size_t i = 0; i < MF_MIN(parts.count, max_places); i++)
        request_place(ctx, places, mf_bucket(&parts, order[i]), mf_bucket_size(&parts, order[i]),
                      citing[order[i]], (int)i);
}

/* The row of `ranks` that has the longest of `rows`, or MF_NO_GROUP. */
static uint32_t rank_of_longest(mf_context *ctx, const mf_table *ranks, const mf_timed_rows *rows)
{
    const mf_table *table = rows->length ? mf_table_find(ctx, rows->table) : NULL;
    const int64_t *lengths_ns = mf_find_ints(table, rows->length);
    if (!table || !lengths_ns || table->row_count == 0)
        return MF_NO_GROUP;
    size_t longest = 0;
    for (size_t row = 1; row < table->row_count; row++)
        longest = lengths_ns[row] > lengths_ns[longest] ? row : longest;
    return mf_join_rows(ctx, table, ranks, "source,rank")[longest];
}

/* Of many ranks, those that head the tables get an overview too. */
static void request_overviews(mf_context *ctx, const mf_table *ranks)
{
    bool *is_requested = MF_NEW(ctx, bool, ranks->row_count);
    for (size_t i = 0; i < MF_COUNT_OF(TIMED_ROWS); i++) {
        const uint32_t row = rank_of_longest(ctx, ranks, &TIMED_ROWS[i]);
        if (row == MF_NO_GROUP || is_requested[row] || mf_ints(ctx, ranks, "is_drawn")[row])
            continue;
        is_requested[row] = true;
        const int64_t owner = mf_ints(ctx, ranks, "source")[row];
        MF_APPEND(ctx, mf_table_create(ctx, &requests_table), mf_cell_int(owner),
                  mf_cell_int(mf_ints(ctx, ranks, "rank")[row]));
        ctx->host->revisit(ctx, (size_t)owner);
    }
}

mf_status plan_scenes(mf_context *ctx)
{
    for (size_t i = 0; i < MF_COUNT_OF(TIMED_ROWS); i++)
        mf_report_timed_rows(ctx, &TIMED_ROWS[i]);
    mark_critical_path(ctx);
    const int64_t max_places = mf_option_int(ctx, "max_places");
    request_places(ctx, (size_t)max_places);
    if (max_places > 0)
        request_overviews(ctx, mf_table_get(ctx, ranks_table.name));
    return MF_OK;
}

static void draw_place(const trace *source, const mf_table *requests, size_t row)
{
    mf_context *ctx = source->ctx;
    const int64_t start_ns = mf_ints(ctx, requests, "start_ns")[row];
    const int64_t end_ns = mf_ints(ctx, requests, "end_ns")[row];
    const int64_t margin_ns = mf_length_ns(start_ns, end_ns) / MARGIN_DIVISOR;
    drawing self = {source, mf_ints(ctx, requests, "rank")[row], .max_spans = PLACE_SPANS};
    self.frame =
        (mf_lane){.excerpt = mf_text(ctx, mf_strs(ctx, requests, "excerpt")[row]),
                  .group = mf_text(ctx, mf_strs(ctx, requests, "group")[row]),
                  .group_order = (int)mf_ints(ctx, requests, "group_order")[row],
                  .window = {mf_add_ns(start_ns, -margin_ns), mf_add_ns(end_ns, margin_ns)},
                  .origin_ns = start_ns};
    draw_rank(&self);
}

mf_status draw_requests(mf_context *ctx)
{
    const mf_table *requests = mf_table_get(ctx, requests_table.name);
    const trace source = trace_read(ctx);
    for (size_t row = 0; row < requests->row_count; row++) {
        const int64_t rank = mf_ints(ctx, requests, "rank")[row];
        const row_range tasks = rows_with(source.tasks, "rank", rank);
        if (mf_ints(ctx, requests, "owner")[row] != (int64_t)ctx->source->index ||
            tasks.first == tasks.end)
            continue;
        if (mf_strs(ctx, requests, "excerpt")[row] != MF_NULL_STR)
            draw_place(&source, requests, row);
        else
            draw_overview(&source, rank, OVERVIEW_SPANS / MAX_OVERVIEWS, true);
    }
    return MF_OK;
}
