/* The groups that the generic profile recognises are kept. The other cores are grouped by their
 * type, or else by the part of a track's name that comes before its number. */
#include "draft_cores.h"

#include "name_patterns.h"
#include "yaml_out.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/general/pattern.h>
#include <string.h>

#define MAX_NEW_GROUPS 16
#define MAX_NAME_BYTES 200
/* A type, a number and a remark, as in "AIC_3" and "thread 4711 (python)". */
#define TRACK_PATTERN "^(?<type>.*?[^\\d _.:#/-])[ _.:#/-]*(?<id>\\d+)?( \\(.*\\))? *$"

typedef struct type_tally {
    mf_str text;
    size_t core_count;
} type_tally;

typedef struct type_tallies {
    MF_VECTOR(type_tally) types;
    mf_groups index;
} type_tallies;

static void count_core(mf_context *ctx, type_tallies *self, mf_str text)
{
    const uint32_t index = mf_groups_add(&self->index, MF_KEY(text));
    if (index >= self->types.count)
        MF_PUSH(ctx, &self->types)->text = text;
    self->types.items[index].core_count++;
}

static mf_str type_in_name(mf_context *ctx, mf_pattern *pattern, const char *name)
{
    bool is_found = false;
    if (strlen(name) <= MAX_NAME_BYTES && mf_pattern_search(pattern, name, &is_found) != MF_OK)
        mf_recover(ctx);
    return is_found ? mf_intern(ctx, mf_pattern_group(pattern, "type")) : MF_NULL_STR;
}

static type_tallies types_in_names(mf_context *ctx, const mf_table *cores, const char *field)
{
    static const mf_node text = {.kind = MF_NODE_SCALAR, .text = TRACK_PATTERN};
    type_tallies found = {.index = mf_groups_create(ctx, 1)};
    mf_pattern *pattern = NULL;
    if (mf_pattern_compile(ctx, &text, &pattern) != MF_OK)
        mf_panic(ctx, "the pattern for track names does not compile");
    for (size_t row = 0; row < cores->row_count; row++) {
        const char *name = mf_text(ctx, mf_strs(ctx, cores, field)[row]);
        const mf_str type = type_in_name(ctx, pattern, name);
        if (type && !mf_strs(ctx, cores, "core_type")[row])
            count_core(ctx, &found, type);
    }
    return found;
}

/* The first field that tells the cores without a type apart, else the first that names them. */
static const char *choose_field(mf_context *ctx, const mf_table *cores, type_tallies *chosen)
{
    static const char *const fields[] = {"thread", "tid", "process", "pid"};
    const char *best = NULL;
    for (size_t i = 0; i < MF_COUNT_OF(fields) && chosen->types.count < 2; i++) {
        const type_tallies found = types_in_names(ctx, cores, fields[i]);
        if (found.types.count > chosen->types.count && found.types.count <= MAX_NEW_GROUPS) {
            *chosen = found;
            best = fields[i];
        }
    }
    return best;
}

static void put_track_rules(mf_buffer *out, const mf_node *known, const char *field)
{
    mf_put(out, "  tracks: # the first that matches a track gives its type and id\n");
    for (size_t i = 0; i < mf_node_count(known); i++) {
        mf_put(out, "    - ");
        put_yaml_flow(out, mf_node_item(known, i));
        mf_put_char(out, '\n');
    }
    mf_putf(out, "    - {%s: '%s'}\n", field, TRACK_PATTERN);
}

static void put_group(mf_buffer *out, const char *name, const mf_node *rule, size_t core_count)
{
    mf_put(out, "    ");
    put_yaml_text(out, name);
    mf_put(out, ": ");
    put_yaml_flow(out, rule);
    mf_putf(out, " # %zu core(s)\n", core_count);
}

static void put_new_groups(mf_buffer *out, const type_tallies *found, const mf_node *known,
                           mf_groups *names)
{
    mf_context *ctx = out->ctx;
    for (size_t i = 0; i < MF_MIN(found->types.count, MAX_NEW_GROUPS); i++) {
        const char *type = mf_text(ctx, found->types.items[i].text);
        const char *stem = identifier_of(ctx, type, "group");
        const char *name = stem;
        for (int copy = 2; mf_node_get(known, name) || mf_equal(name, "unknown") ||
                           mf_groups_find(names, MF_KEY(mf_intern(ctx, name))) != MF_NO_GROUP;
             copy++)
            name = mf_format(ctx, "%s_%d", stem, copy);
        mf_groups_add(names, MF_KEY(mf_intern(ctx, name)));
        mf_buffer pattern = mf_buffer_create(ctx);
        put_literal(&pattern, type, strlen(type));
        const mf_node entry = {.kind = MF_NODE_SCALAR,
                               .key = "type",
                               .text = mf_format(ctx, "^%s$", mf_buffer_text(&pattern))};
        put_group(out, name, &(mf_node){.kind = MF_NODE_MAP, .items = &entry, .count = 1},
                  found->types.items[i].core_count);
    }
}

void put_draft_cores(mf_buffer *out, const mf_table *cores, const mf_node *known)
{
    mf_context *ctx = out->ctx;
    const mf_node *known_groups = mf_node_get(known, "groups");
    type_tallies groups = {.index = mf_groups_create(ctx, 1)};
    type_tallies types = {.index = mf_groups_create(ctx, 1)};
    type_tallies named = {0};
    for (size_t row = 0; row < cores->row_count; row++) {
        const mf_str group = mf_strs(ctx, cores, "core_group")[row];
        if (mf_node_get(known_groups, mf_text(ctx, group)))
            count_core(ctx, &groups, group);
        else if (mf_strs(ctx, cores, "core_type")[row])
            count_core(ctx, &types, mf_strs(ctx, cores, "core_type")[row]);
    }
    const char *field = choose_field(ctx, cores, &named);
    if (groups.types.count + types.types.count + named.types.count == 0) {
        mf_put(out, "\n# Nothing in the names of the tracks tells kinds of core apart.\n");
        return;
    }
    mf_put(out,
           "\n# A core's type comes from its args or its track's name, and chooses its group.\n"
           "cores:\n");
    if (field)
        put_track_rules(out, mf_node_get(known, "tracks"), field);
    mf_put(out, "  groups:\n");
    for (size_t i = 0; i < groups.types.count; i++) {
        const char *name = mf_text(ctx, groups.types.items[i].text);
        put_group(out, name, mf_node_get(known_groups, name), groups.types.items[i].core_count);
    }
    mf_groups names = mf_groups_create(ctx, 1);
    put_new_groups(out, &types, known_groups, &names);
    put_new_groups(out, &named, known_groups, &names);
}
