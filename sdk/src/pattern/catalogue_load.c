/* Reads profiles and the files of config/kernels into rules. */
#include "ascii_pattern.h"
#include "catalogue_rules.h"

#include <moeflow/sdk/general/node.h>
#include <moeflow/sdk/general/path.h>
#include <moeflow/sdk/timeline/profile.h>

#define SUBJECT_KEYS "op,name,range,collective"
#define CALL_KEYS "graph_launches,syncs,stream_waits,serving_steps"
#define PROFILE_KEYS                                                                               \
    CALL_KEYS ",compute,comm,fused_comm,p2p,peer_waits,compute_stages,communication_stages"
#define LIBRARY_KEYS CALL_KEYS ",library,repository,kernels,communication"
#define ENTRY_KEYS SUBJECT_KEYS ",unless,kind,stage,traits,source,examples"

static const char *const NAMINGS[] = {"gpu", "ascend", "cpu"};
static const char *const SUBJECTS[SUBJECT_COUNT] = {"op", "name", "range", "collective"};
static const char *const CALLS[MF_CALL_KIND_COUNT] = {"graph_launches", "syncs", "stream_waits"};

static mf_status add_pattern(mf_context *ctx, pattern_list *list, const mf_node *node)
{
    return mf_node_count(node) ? mf_pattern_compile(ctx, node, MF_PUSH(ctx, list)) : MF_OK;
}

typedef mf_status pattern_compiler(mf_context *ctx, const mf_node *node, mf_pattern **pattern);

static mf_status read_conditions(mf_context *ctx, const mf_node *entry, pattern_compiler *compile,
                                 kernel_rule *rule)
{
    for (size_t on = 0; on < SUBJECT_COUNT; on++)
        MF_TRY(compile(ctx, mf_node_get(entry, SUBJECTS[on]), &rule->conditions[on]));
    return MF_OK;
}

static mf_status add_profile_stages(mf_context *ctx, rule_list *rules, const mf_node *list)
{
    MF_TRY(mf_node_expect(ctx, list, MF_NODE_LIST));
    for (size_t i = 0; i < mf_node_count(list); i++) {
        const mf_node *entry = mf_node_item(list, i);
        MF_TRY(mf_node_check_keys(ctx, entry, "stage," SUBJECT_KEYS));
        kernel_rule *rule = MF_PUSH(ctx, rules);
        rule->stage = mf_node_text(entry, "stage", "");
        if (!rule->stage[0] || entry->count < 2) {
            mf_hint(ctx, "write a rule such as {stage: attention, op: my_attention_kernel}");
            return mf_bad_config(ctx, entry, "a stage rule needs a stage and a pattern");
        }
        MF_TRY(read_conditions(ctx, entry, mf_pattern_compile, rule));
    }
    return MF_OK;
}

static mf_status add_profile(mf_catalogue *self, const mf_node *profile)
{
    mf_context *ctx = self->ctx;
    const mf_node *keys = mf_node_get(profile, "device");
    MF_TRY(mf_node_check_keys(ctx, keys, PROFILE_KEYS));
    for (size_t kind = 0; kind < MF_CALL_KIND_COUNT; kind++)
        MF_TRY(add_pattern(ctx, &self->calls[kind], mf_node_get(keys, CALLS[kind])));
    MF_TRY(add_pattern(ctx, &self->serving_steps, mf_node_get(keys, "serving_steps")));
    MF_TRY(add_pattern(ctx, &self->profile.compute, mf_node_get(keys, "compute")));
    MF_TRY(add_pattern(ctx, &self->profile.comm, mf_node_get(keys, "comm")));
    MF_TRY(add_pattern(ctx, &self->profile.fused_comm, mf_node_get(keys, "fused_comm")));
    MF_TRY(add_pattern(ctx, &self->profile.p2p, mf_node_get(keys, "p2p")));
    MF_TRY(add_pattern(ctx, &self->profile.peer_waits, mf_node_get(keys, "peer_waits")));
    MF_TRY(add_profile_stages(ctx, &self->profile.compute_stages,
                              mf_node_get(keys, "compute_stages")));
    return add_profile_stages(ctx, &self->profile.communication_stages,
                              mf_node_get(keys, "communication_stages"));
}

static mf_status read_kind(mf_context *ctx, const mf_node *node, mf_task_kind *kind)
{
    if (!node)
        return MF_OK;
    MF_TRY(mf_node_expect(ctx, node, MF_NODE_SCALAR));
    mf_buffer known = mf_buffer_create(ctx);
    for (*kind = 0; *kind < MF_TASK_KIND_COUNT; (*kind)++) {
        if (mf_equal(node->text, mf_task_kind_name(*kind)))
            return MF_OK;
        mf_put_list_item(&known, mf_task_kind_name(*kind));
    }
    return mf_unknown_name(ctx, node, "kind", node->text, mf_buffer_text(&known));
}

static mf_status read_trait(mf_context *ctx, const mf_node *node, unsigned *traits)
{
    static const struct {
        const char *name;
        unsigned trait;
    } TRAITS[] = {{"meets_peers", MF_KERNEL_MEETS_PEERS},
                  {"only_waits", MF_KERNEL_ONLY_WAITS},
                  {"sends", MF_KERNEL_SENDS},
                  {"receives", MF_KERNEL_RECEIVES}};
    MF_TRY(mf_node_expect(ctx, node, MF_NODE_SCALAR));
    mf_buffer known = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_COUNT_OF(TRAITS); i++) {
        if (mf_equal(node->text, TRAITS[i].name)) {
            *traits |= TRAITS[i].trait;
            return MF_OK;
        }
        mf_put_list_item(&known, TRAITS[i].name);
    }
    return mf_unknown_name(ctx, node, "trait", node->text, mf_buffer_text(&known));
}

static mf_status add_entries(mf_context *ctx, rule_list *rules, const mf_node *list)
{
    for (size_t i = 0; i < mf_node_count(list); i++) {
        const mf_node *entry = mf_node_item(list, i);
        MF_TRY(mf_node_check_keys(ctx, entry, ENTRY_KEYS));
        kernel_rule *rule = MF_PUSH(ctx, rules);
        rule->stage = mf_node_text(entry, "stage", NULL);
        MF_TRY(read_conditions(ctx, entry, mf_pattern_compile_ascii, rule));
        MF_TRY(mf_pattern_compile_ascii(ctx, mf_node_get(entry, "unless"), &rule->exception));
        MF_TRY(read_kind(ctx, mf_node_get(entry, "kind"), &rule->kind));
        const mf_node *traits = mf_node_get(entry, "traits");
        for (size_t j = 0; j < mf_node_count(traits); j++)
            MF_TRY(read_trait(ctx, mf_node_item(traits, j), &rule->traits));
    }
    return MF_OK;
}

static mf_status add_name_patterns(mf_context *ctx, pattern_list *patterns, const mf_node *list)
{
    for (size_t i = 0; i < mf_node_count(list); i++) {
        const mf_node *entry = mf_node_item(list, i);
        MF_TRY(mf_node_check_keys(ctx, entry, "name,source,examples"));
        MF_TRY(mf_pattern_compile_ascii(ctx, mf_node_get(entry, "name"), MF_PUSH(ctx, patterns)));
    }
    return MF_OK;
}

static mf_status load_file(mf_context *ctx, const char *stem, const mf_node **root)
{
    return ctx->host->yaml_load(ctx, mf_format(ctx, "%s/kernels/%s.yaml", ctx->data_dir, stem),
                                root);
}

static mf_status add_library(mf_catalogue *self, const mf_node *stem)
{
    mf_context *ctx = self->ctx;
    const mf_node *library = NULL;
    MF_TRY(mf_node_expect(ctx, stem, MF_NODE_SCALAR));
    MF_TRY(load_file(ctx, stem->text, &library));
    MF_TRY(mf_node_check_keys(ctx, library, LIBRARY_KEYS));
    for (size_t kind = 0; kind < MF_CALL_KIND_COUNT; kind++)
        MF_TRY(add_name_patterns(ctx, &self->calls[kind], mf_node_get(library, CALLS[kind])));
    MF_TRY(add_name_patterns(ctx, &self->serving_steps, mf_node_get(library, "serving_steps")));
    MF_TRY(add_entries(ctx, &self->kernels, mf_node_get(library, "kernels")));
    return add_entries(ctx, &self->communication, mf_node_get(library, "communication"));
}

mf_status mf_catalogue_check_profile(mf_context *ctx, const mf_node *profile)
{
    return add_profile(&(mf_catalogue){.ctx = ctx}, profile);
}

/* A user's own gpu-moe or ascend-moe holds for that hardware under any other profile too. */
static mf_status add_hardware_profile(mf_catalogue *self, const mf_node *chosen)
{
    const char *name = self->naming == MF_NAMING_ASCEND ? "ascend-moe" : "gpu-moe";
    if (mf_equal(mf_profile_name(chosen), name))
        return MF_OK;
    const mf_node *profile = NULL;
    MF_TRY(mf_profile_load_named(self->ctx, name, &profile));
    return add_profile(self, profile);
}

mf_status mf_catalogue_load(mf_context *ctx, mf_naming naming, const mf_node *profile,
                            mf_catalogue **catalogue)
{
    mf_catalogue *self = MF_NEW(ctx, mf_catalogue, 1);
    self->ctx = ctx;
    self->naming = naming;
    MF_TRY(add_profile(self, profile));
    MF_TRY(add_hardware_profile(self, profile));
    const mf_node *order = NULL;
    MF_TRY(load_file(ctx, "order", &order));
    const mf_node *stems = mf_node_get(order, NAMINGS[naming]);
    for (size_t i = 0; i < mf_node_count(stems); i++)
        MF_TRY(add_library(self, mf_node_item(stems, i)));
    *catalogue = self;
    return MF_OK;
}
