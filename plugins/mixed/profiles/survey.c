#include "survey.h"

#include "components.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/phase_rules.h>
#include <moeflow/sdk/timeline/profile.h>

enum { NAME, CATEGORY, BASE_PHASE, COUNT, TOTAL, INNER, ON_CORES };

const mf_table_decl surveyed_names = {
    .name = SURVEY_STEP ":names",
    .help = "The normalized names of a trace.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_STR_COLUMN("name", "The normalized name."),
                          MF_STR_COLUMN("category", "As its words suggest."),
                          MF_STR_COLUMN("base_phase", "Its phase in the profile to extend."),
                          MF_INT_COLUMN("count", "", "Its intervals."),
                          MF_NS_COLUMN("total_ns", "Their lengths, added up."),
                          MF_NS_COLUMN("inner_ns", "The lengths of those directly inside them."),
                          MF_INT_COLUMN("on_cores", "", "Its intervals on cores of a known kind.")),
};

const mf_table_decl surveyed_nesting = {
    .name = SURVEY_STEP ":nesting",
    .help = "The names that lie directly inside others.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("parent", "The outer name."),
                          MF_STR_COLUMN("child", "The inner name.")),
};

const mf_table_decl surveyed_cores = {
    .name = SURVEY_STEP ":cores",
    .help = "The cores of a trace, with the names of their tracks.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_STR_COLUMN("core_group", "Its group, or unknown."),
                          MF_STR_COLUMN("core_type", "Its type as the trace spells it."),
                          MF_STR_COLUMN("thread", "The track's thread name."),
                          MF_STR_COLUMN("tid", "The track's thread id."),
                          MF_STR_COLUMN("process", "The track's process name."),
                          MF_STR_COLUMN("pid", "The track's process id.")),
};

typedef struct open_span {
    int64_t end_ns;
    uint32_t name; /* a row of the names */
} open_span;

typedef struct survey {
    mf_context *ctx;
    mf_phase_rules base_rules;
    mf_table *names;
    mf_groups known_names, known_pairs;
    MF_VECTOR(open_span) open;
} survey;

static mf_status add_name(survey *self, const mf_table *spans, size_t row)
{
    mf_context *ctx = self->ctx;
    const mf_str normalized = mf_strs(ctx, spans, "normalized_name")[row];
    const mf_phase_rule *rule = NULL;
    MF_TRY(mf_phase_rules_find(&self->base_rules, mf_text(ctx, mf_strs(ctx, spans, "name")[row]),
                               mf_text(ctx, normalized), &rule));
    MF_APPEND(ctx, self->names, mf_cell_str(normalized),
              mf_cell_str(mf_strs(ctx, spans, "category")[row]),
              mf_cell_text(rule ? rule->phase : NULL), mf_cell_int(0), mf_cell_int(0),
              mf_cell_int(0), mf_cell_int(0));
    return MF_OK;
}

/* A span that only crosses another is not inside it. */
static void nest(survey *self, uint32_t name, int64_t start_ns, int64_t end_ns)
{
    const mf_column *columns = self->names->columns;
    while (self->open.count > 0 && (self->open.items[self->open.count - 1].end_ns < end_ns ||
                                    self->open.items[self->open.count - 1].end_ns <= start_ns))
        self->open.count--;
    if (self->open.count > 0) {
        const uint32_t parent = self->open.items[self->open.count - 1].name;
        const size_t pair_count = self->known_pairs.count;
        columns[INNER].ints[parent] =
            mf_add_ns(columns[INNER].ints[parent], mf_length_ns(start_ns, end_ns));
        if (mf_groups_add(&self->known_pairs, MF_KEY(parent, name)) == pair_count)
            MF_APPEND(self->ctx, mf_table_create(self->ctx, &surveyed_nesting),
                      mf_cell_str(columns[NAME].strs[parent]),
                      mf_cell_str(columns[NAME].strs[name]));
    }
    *MF_PUSH(self->ctx, &self->open) = (open_span){end_ns, name};
}

static mf_status survey_spans(survey *self, const mf_table *spans)
{
    mf_context *ctx = self->ctx;
    const mf_str *names = mf_strs(ctx, spans, "normalized_name");
    const mf_str *phases = mf_strs(ctx, spans, "phase");
    const mf_str *groups = mf_strs(ctx, spans, "core_group");
    const int64_t *tracks = mf_ints(ctx, spans, "track");
    const int64_t *start_ns = mf_ints(ctx, spans, "start_ns");
    const int64_t *end_ns = mf_ints(ctx, spans, "end_ns");
    const mf_str unknown = mf_intern(ctx, "unknown");
    for (size_t row = 0; row < spans->row_count; row++) {
        if (row > 0 && tracks[row] != tracks[row - 1])
            self->open.count = 0;
        if (phases[row] == MF_NULL_STR)
            continue;
        const uint32_t name = mf_groups_add(&self->known_names, MF_KEY(names[row]));
        if (name == self->names->row_count)
            MF_TRY(add_name(self, spans, row));
        const mf_column *columns = self->names->columns;
        columns[COUNT].ints[name]++;
        columns[ON_CORES].ints[name] += groups[row] != unknown;
        columns[TOTAL].ints[name] =
            mf_add_ns(columns[TOTAL].ints[name], mf_length_ns(start_ns[row], end_ns[row]));
        nest(self, name, start_ns[row], end_ns[row]);
    }
    return MF_OK;
}

static void survey_cores(mf_context *ctx)
{
    const mf_table *cores = mf_table_get(ctx, "cores");
    const mf_table *tracks = mf_table_get(ctx, "tracks");
    for (size_t row = 0; row < cores->row_count; row++) {
        const int64_t track = mf_ints(ctx, cores, "track")[row];
        MF_APPEND(ctx, mf_table_create(ctx, &surveyed_cores),
                  mf_cell_str(mf_strs(ctx, cores, "core_group")[row]),
                  mf_cell_str(mf_strs(ctx, cores, "core_type")[row]),
                  mf_cell_str(mf_strs(ctx, tracks, "thread_name")[track]),
                  mf_cell_str(mf_strs(ctx, tracks, "tid")[track]),
                  mf_cell_str(mf_strs(ctx, tracks, "process_name")[track]),
                  mf_cell_str(mf_strs(ctx, tracks, "pid")[track]));
    }
}

static mf_status prepare(mf_context *ctx)
{
    const mf_node *base = NULL;
    if (mf_option_node(ctx, "extends"))
        MF_TRY(mf_profile_load(ctx, mf_option_node(ctx, "extends"), &base));
    if (mf_node_get(base, "phases_from")) {
        mf_hint(ctx, "leave out --profile, to draft a profile of its own");
        return mf_bad_config(ctx, NULL, "profile %s does not map names through \"phases\"",
                             mf_profile_name(base));
    }
    ctx->state = (void *)base;
    return MF_OK;
}

static mf_status run(mf_context *ctx)
{
    survey self = {.ctx = ctx,
                   .names = mf_table_create(ctx, &surveyed_names),
                   .known_names = mf_groups_create(ctx, 1),
                   .known_pairs = mf_groups_create(ctx, 2)};
    mf_table_create(ctx, &surveyed_nesting);
    MF_TRY(mf_phase_rules_compile(ctx, ctx->state, &self.base_rules));
    survey_cores(ctx);
    return survey_spans(&self, mf_table_get(ctx, "spans"));
}

const mf_component survey_of_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = SURVEY_STEP,
    .help = "Measures the names, nesting and cores of a trace that the generic profile has mapped.",
    .options = MF_OPTIONS({"extends", MF_OPTION_TEXT, NULL,
                           "Note what this profile, a name or a file, maps already."}),
    .needs =
        MF_NEEDS({"spans", "phase,category,normalized_name,core_group"}, {"tracks"}, {"cores"}),
    .produces = MF_PRODUCES(&surveyed_names, &surveyed_nesting, &surveyed_cores),
    .prepare = prepare,
    .run = run,
};
