/* `profiles new`: a profile, inferred from what the survey found. */
#include "components.h"
#include "draft_cores.h"
#include "name_patterns.h"
#include "survey.h"
#include "yaml_out.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/profile.h>
#include <stdlib.h>
#include <string.h>

/* The overlap table has a row for each pair of phases. */
#define MAX_PHASES 200
#define CONTAINER_SHARE 0.9
#define REST_PHASE "other"

typedef struct phase {
    const char *name, *pattern, *category;
    int64_t count, total_ns, inner_ns, count_on_cores;
    bool is_left_out;
} phase;

typedef struct draft {
    mf_context *ctx;
    const mf_node *base; /* NULL for a profile of its own */
    MF_VECTOR(phase) phases;
    uint32_t *longest_first;
    size_t kept_count;
    mf_groups names;         /* normalized */
    uint32_t *phase_of_name; /* MF_NO_GROUP for one that the base maps */
    int64_t interval_count, base_interval_count;
} draft;

static void collect_phases(draft *self, const mf_table *names)
{
    mf_context *ctx = self->ctx;
    const mf_str *texts = mf_strs(ctx, names, "name");
    const name_pattern *patterns = name_patterns_infer(ctx, texts, names->row_count);
    mf_groups distinct = mf_groups_create(ctx, 1);
    self->phase_of_name = MF_NEW(ctx, uint32_t, names->row_count);
    for (size_t row = 0; row < names->row_count; row++) {
        uint32_t *index = &self->phase_of_name[mf_groups_add(&self->names, MF_KEY(texts[row]))];
        const int64_t count = mf_ints(ctx, names, "count")[row];
        self->interval_count += count;
        if (mf_strs(ctx, names, "base_phase")[row]) {
            self->base_interval_count += count;
            *index = MF_NO_GROUP;
            continue;
        }
        *index = mf_groups_add(&distinct, MF_KEY(patterns[row].pattern));
        if (*index >= self->phases.count)
            *MF_PUSH(ctx, &self->phases) =
                (phase){patterns[row].phase, mf_text(ctx, patterns[row].pattern),
                        mf_text(ctx, mf_strs(ctx, names, "category")[row]), .is_left_out = true};
        phase *own = &self->phases.items[*index];
        own->count += count;
        own->count_on_cores += mf_ints(ctx, names, "on_cores")[row];
        own->total_ns = mf_add_ns(own->total_ns, mf_ints(ctx, names, "total_ns")[row]);
        own->inner_ns = mf_add_ns(own->inner_ns, mf_ints(ctx, names, "inner_ns")[row]);
    }
}

static void keep_longest_phases(draft *self)
{
    mf_context *ctx = self->ctx;
    int64_t *shortness = MF_NEW(ctx, int64_t, self->phases.count);
    for (size_t i = 0; i < self->phases.count; i++)
        shortness[i] = -self->phases.items[i].total_ns;
    self->longest_first = mf_row_numbers(ctx, self->phases.count);
    mf_sort_rows_by_key(ctx, self->longest_first, self->phases.count, shortness);
    self->kept_count = MF_MIN(self->phases.count, MAX_PHASES);

    mf_groups taken = mf_groups_create(ctx, 1);
    if (self->kept_count < self->phases.count)
        mf_groups_add(&taken, MF_KEY(mf_intern(ctx, REST_PHASE)));
    for (size_t i = 0; i < self->kept_count; i++) {
        phase *kept = &self->phases.items[self->longest_first[i]];
        const char *stem = kept->name;
        for (int copy = 2;
             mf_node_get(mf_node_get(self->base, "phases"), kept->name) ||
             mf_groups_find(&taken, MF_KEY(mf_intern(ctx, kept->name))) != MF_NO_GROUP;
             copy++)
            kept->name = mf_format(ctx, "%s_%d", stem, copy);
        mf_groups_add(&taken, MF_KEY(mf_intern(ctx, kept->name)));
        kept->is_left_out = false;
    }
}

static void put_key(mf_buffer *out, const char *key)
{
    mf_put(out, "  ");
    put_yaml_text(out, key);
    mf_put(out, ": ");
}

static void put_heading(const draft *self, mf_buffer *out, const mf_node *extends)
{
    mf_context *ctx = self->ctx;
    mf_put(out, "# A draft. Save it as NAME.yaml, and edit it: the names of the phases, and which\n"
                "# of them are waits, matter most.\n"
                "#   moeflow analyze TRACE --profile NAME.yaml\n"
                "#   moeflow profiles coverage TRACE --profile NAME.yaml\n");
    const mf_str path = mf_intern(ctx, ctx->sources[0]->path);
    mf_put(out, "description: ");
    put_yaml_text(out, mf_format(ctx, "Drafted from %s", mf_text(ctx, path)));
    mf_put(out, "\nextends: ");
    /* The draft may be saved in any folder. */
    char *absolute = extends && mf_equal(self->base->file, extends->text)
                         ? realpath(self->base->file, NULL)
                         : NULL;
    put_yaml_text(out, absolute ? absolute : extends ? extends->text : "generic");
    free(absolute);
    mf_put_char(out, '\n');
    if (self->kept_count < self->phases.count)
        mf_putf(out,
                "default_phase: " REST_PHASE
                " # takes the %zu shortest phases, which have no pattern\n",
                self->phases.count - self->kept_count);
    else if (!self->base)
        mf_put(out,
               "default_phase: null # a name that no pattern matches is reported as unmapped\n");
}

static void put_phases(const draft *self, mf_buffer *out)
{
    mf_put(out, "\n# Phases, longest first, with what each pattern covers.\nphases:\n");
    for (size_t i = 0; i < self->kept_count; i++) {
        const phase *each = &self->phases.items[self->longest_first[i]];
        put_key(out, each->name);
        mf_put_char(out, '[');
        put_yaml_text(out, each->pattern);
        mf_putf(out, "] # %lld of %lld intervals, %s\n", (long long)each->count,
                (long long)self->interval_count, mf_duration_text(self->ctx, each->total_ns));
    }
}

static void put_categories(const draft *self, mf_buffer *out)
{
    mf_put(out, "\n# Guessed from the words of each name, unless a comment says otherwise.\n"
                "phase_categories:\n");
    for (size_t i = 0; i < self->kept_count; i++) {
        const phase *each = &self->phases.items[self->longest_first[i]];
        const double inner_share = mf_ratio(each->inner_ns, each->total_ns);
        put_key(out, each->name);
        if (inner_share >= CONTAINER_SHARE && !mf_equal(each->category, "wait"))
            mf_putf(out, "container # other intervals fill %.0f%% of it",
                    100 * MF_MIN(inner_share, 1));
        else if (mf_equal(each->category, "other") && each->count_on_cores == each->count)
            mf_put(out, "compute # it runs on compute cores");
        else
            put_yaml_text(out, each->category);
        mf_put_char(out, '\n');
    }
}

static uint32_t kept_phase_of(const draft *self, mf_str name)
{
    const uint32_t index = self->phase_of_name[mf_groups_find(&self->names, MF_KEY(name))];
    return index < self->phases.count && !self->phases.items[index].is_left_out ? index
                                                                                : MF_NO_GROUP;
}

static void put_nesting(const draft *self, mf_buffer *out, const mf_table *nesting)
{
    mf_context *ctx = self->ctx;
    mf_groups pairs = mf_groups_create(ctx, 2);
    mf_buffer *children = MF_NEW(ctx, mf_buffer, self->phases.count);
    for (size_t row = 0; row < nesting->row_count; row++) {
        const uint32_t parent = kept_phase_of(self, mf_strs(ctx, nesting, "parent")[row]);
        const uint32_t child = kept_phase_of(self, mf_strs(ctx, nesting, "child")[row]);
        const size_t pair_count = pairs.count;
        if (parent == MF_NO_GROUP || child == MF_NO_GROUP || parent == child ||
            mf_groups_add(&pairs, MF_KEY(parent, child)) < pair_count)
            continue;
        children[parent].ctx = ctx;
        mf_put_list_item(&children[parent], "");
        put_yaml_text(&children[parent], self->phases.items[child].name);
    }
    mf_put(out, pairs.count > 0 ? "\n# The phases that lie directly inside each phase.\nnesting:\n"
                                : "\n# None of these phases lies inside another.\nnesting: {}\n");
    for (size_t i = 0; i < self->kept_count; i++) {
        const uint32_t parent = self->longest_first[i];
        if (children[parent].size_bytes == 0)
            continue;
        put_key(out, self->phases.items[parent].name);
        mf_putf(out, "[%s]\n", mf_buffer_text(&children[parent]));
    }
}

mf_status print_draft(mf_context *ctx)
{
    const mf_table *names = mf_table_find(ctx, surveyed_names.name);
    if (!names || names->row_count == 0) {
        mf_hint(ctx, "give a trace with intervals, such as a Chrome trace JSON file");
        return mf_fail(ctx, "%s has no names to draft a profile from",
                       ctx->source_count > 0 ? ctx->sources[0]->path : "the input");
    }
    const mf_node *extends = mf_option_node(ctx, "profile");
    draft self = {.ctx = ctx, .names = mf_groups_create(ctx, 1)};
    if (extends && mf_equal(extends->text, "generic"))
        extends = NULL;
    if (extends)
        MF_TRY(mf_profile_load(ctx, extends, &self.base));
    collect_phases(&self, names);
    keep_longest_phases(&self);

    mf_buffer out = mf_buffer_open(ctx, "", MF_FILE_STDOUT);
    put_heading(&self, &out, extends);
    if (self.base)
        mf_putf(&out, "\n# The inherited patterns map %lld of %lld intervals.\n",
                (long long)self.base_interval_count, (long long)self.interval_count);
    if (self.kept_count > 0) {
        put_phases(&self, &out);
        put_categories(&self, &out);
        put_nesting(&self, &out, mf_table_get(ctx, surveyed_nesting.name));
    }
    if (!self.base)
        put_draft_cores(&out, mf_table_get(ctx, surveyed_cores.name),
                        mf_node_get(mf_profile(ctx), "cores"));
    return mf_buffer_close(&out);
}
