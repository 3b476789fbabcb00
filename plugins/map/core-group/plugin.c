/* Gives each span its rank, its core and the core's group. */
#include "cores.h"
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/runs.h>
#include <moeflow/sdk/timeline/profile.h>
#include <moeflow/sdk/timeline/timeline.h>

#define UNKNOWN "unknown"

enum { SPAN_RANK, SPAN_GROUP, SPAN_CORE };
enum { CORE_RANK, CORE_GROUP };

static const mf_table_decl span_cores = {
    .name = "spans",
    .help = "Where each span ran.",
    .flags = MF_TABLE_EXTENDS,
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("rank", "", "The rank; the source's number when the trace names none."),
        MF_STR_COLUMN("core_group", "The core's group, or unknown."),
        MF_INT_COLUMN("core", "", "The row of the span's core in cores.")),
};

static const mf_table_decl cores_table = {
    .name = "cores",
    .help = "The cores, threads or streams that spans ran on.",
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("rank", "", "The rank."),
        MF_STR_COLUMN("core_group", "The group, or unknown."),
        MF_STR_COLUMN("core_kind", "The kind of hardware, such as cube or vector."),
        MF_STR_COLUMN("core_type", "The type as the trace spells it."),
        MF_INT_COLUMN("core_id", "", "The id as the trace gives it."),
        MF_INT_COLUMN("unit", "", "Shared by the cores of a rank that form one physical unit."),
        MF_INT_COLUMN("group_order", "", "The group's place in the profile."),
        MF_INT_COLUMN("track", "", "The row of its track in tracks.")),
};

static const mf_node *rules_node(mf_context *ctx, const mf_node *profile)
{
    const mf_node *own = mf_option_node(ctx, "cores");
    return own ? own : mf_node_get(profile, "cores");
}

static void want_args(mf_context *ctx, const mf_node *keys, mf_type type)
{
    for (size_t i = 0; i < mf_node_count(keys); i++) {
        const char *key = mf_node_item(keys, i)->text;
        mf_want_arg(ctx, core_arg_column(ctx, key), key, type, 0);
    }
}

static mf_status prepare_rules(mf_context *ctx, const mf_node *profile)
{
    core_rules rules;
    MF_TRY(core_rules_read(ctx, rules_node(ctx, profile), &rules));
    want_args(ctx, rules.rank_args, MF_INT);
    want_args(ctx, rules.type_args, MF_STR);
    want_args(ctx, rules.id_args, MF_INT);
    return MF_OK;
}

/* Without the phase-map mapper, the rules are those of the generic profile. */
static mf_status prepare(mf_context *ctx)
{
    const mf_profiles candidates = mf_profile_candidates(ctx);
    for (size_t i = 0; i < candidates.count; i++)
        MF_TRY(prepare_rules(ctx, candidates.items[i]));
    if (candidates.count > 0)
        return MF_OK;
    const mf_node *generic = NULL;
    MF_TRY(mf_profile_load_named(ctx, "generic", &generic));
    ctx->state = (void *)generic;
    return prepare_rules(ctx, generic);
}

static void describe_spans(mf_context *ctx, const mf_column *of_core, const span_runs *runs)
{
    const mf_column *of_span = mf_table_create(ctx, &span_cores)->columns;
    size_t row = 0;
    for (const span_run *at = runs->items; at < runs->items + runs->count; at++) {
        mf_fill_rows(ctx, &of_span[SPAN_CORE], row, at->end_row, at->core);
        mf_fill_rows(ctx, &of_span[SPAN_RANK], row, at->end_row, of_core[CORE_RANK].ints[at->core]);
        mf_fill_rows(ctx, &of_span[SPAN_GROUP], row, at->end_row,
                     of_core[CORE_GROUP].strs[at->core]);
        row = at->end_row;
    }
}

static mf_status run(mf_context *ctx)
{
    const mf_node *profile = mf_profile(ctx);
    core_rules rules;
    core_list cores = {0};
    span_runs runs = {0};
    MF_TRY(core_rules_read(ctx, rules_node(ctx, profile ? profile : ctx->state), &rules));
    MF_TRY(identify_cores(ctx, &rules, &cores, &runs));
    MF_TRY(group_cores(ctx, &rules, &cores));

    mf_table *table = mf_table_create(ctx, &cores_table);
    for (size_t i = 0; i < cores.count; i++) {
        const core *each = &cores.items[i];
        const group_rule *group =
            each->group == NO_CORE_GROUP ? NULL : &rules.groups.items[each->group];
        MF_APPEND(ctx, table, mf_cell_int(each->rank), mf_cell_text(group ? group->name : UNKNOWN),
                  mf_cell_text(group ? group->kind : UNKNOWN), mf_cell_str(each->type),
                  mf_cell_int(each->id), mf_cell_int(each->unit),
                  mf_cell_count(MF_MIN(each->group, rules.groups.count)), mf_cell_int(each->track));
    }
    describe_spans(ctx, table->columns, &runs);
    return MF_OK;
}

static const mf_component core_group = {
    .struct_size = sizeof(mf_component),
    .kind = MF_MAPPER,
    .stage = MF_STAGE_SOURCE,
    .name = "core-group",
    .help = "Finds each span's rank, core and core group, from its args or its track's names.",
    .options = MF_OPTIONS({"cores", MF_OPTION_YAML, NULL, "Rules in place of the profile's."}),
    .needs = MF_NEEDS({"spans", "track"}, {"tracks"}, {"sources", NULL, MF_NEED_OPTIONAL},
                      {MF_PROFILE_TABLE, NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&span_cores, &cores_table),
    .prepare = prepare,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &core_group)
