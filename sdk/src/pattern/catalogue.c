/* Looks names up in the compiled rules. */
#include "catalogue_rules.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/kernel_names.h>
#include <string.h>

static mf_status search_any(const pattern_list *list, const char *text, bool *is_found)
{
    *is_found = false;
    for (size_t i = 0; i < list->count && !*is_found; i++)
        MF_TRY(mf_pattern_search(list->items[i], text, is_found));
    return MF_OK;
}

/* The first rule that applies, or NULL. With `stated`, only one that agrees with that kind on
 * whether the task communicates. */
static mf_status find_rule(const rule_list *rules, const char *const *texts,
                           const mf_task_kind *stated, const kernel_rule **found)
{
    *found = NULL;
    for (size_t i = 0; i < rules->count && !*found; i++) {
        const kernel_rule *rule = &rules->items[i];
        bool applies = !stated || mf_is_communication(rule->kind) == mf_is_communication(*stated);
        for (size_t on = 0; on < SUBJECT_COUNT && applies; on++) {
            if (rule->conditions[on])
                MF_TRY(mf_pattern_search(rule->conditions[on], texts[on], &applies));
        }
        bool is_excepted = false;
        if (applies)
            MF_TRY(mf_pattern_search(rule->exception, texts[ON_OP], &is_excepted));
        *found = applies && !is_excepted ? rule : NULL;
    }
    return MF_OK;
}

/* Leaves `*kind` alone unless `*is_stated`. */
static mf_status kind_by_profile(const mf_catalogue *self, const char *const *texts,
                                 mf_task_kind *kind, bool *is_stated)
{
    const struct {
        const pattern_list *patterns;
        subject on;
        mf_task_kind kind;
    } keys[] = {{&self->profile.compute, ON_NAME, MF_TASK_COMPUTE},
                {&self->profile.compute, ON_OP, MF_TASK_COMPUTE},
                {&self->profile.fused_comm, ON_NAME, MF_TASK_FUSED_COMM},
                {&self->profile.fused_comm, ON_OP, MF_TASK_FUSED_COMM},
                {&self->profile.comm, ON_NAME, MF_TASK_COMM}};
    for (size_t i = 0; i < MF_COUNT_OF(keys) && !*is_stated; i++) {
        MF_TRY(search_any(keys[i].patterns, texts[keys[i].on], is_stated));
        *kind = *is_stated ? keys[i].kind : *kind;
    }
    return MF_OK;
}

static void take_rule(mf_kernel_class *found, const kernel_rule *rule)
{
    if (!rule)
        return;
    found->stage = rule->stage ? rule->stage : found->stage;
    found->traits |= rule->traits | MF_KERNEL_KNOWN;
}

static mf_status refine_communication(const mf_catalogue *self, const char *const *texts,
                                      mf_kernel_class *found)
{
    const kernel_rule *rule = NULL;
    if (!found->stage)
        MF_TRY(find_rule(&self->communication, texts, NULL, &rule));
    take_rule(found, rule);
    bool is_p2p = rule && rule->kind == MF_TASK_P2P;
    if (!is_p2p) {
        const subject on = texts[ON_COLLECTIVE][0] ? ON_COLLECTIVE : ON_OP;
        MF_TRY(search_any(&self->profile.p2p, texts[on], &is_p2p));
    }
    found->kind = is_p2p && found->kind == MF_TASK_COMM ? MF_TASK_P2P : found->kind;
    bool only_waits = false;
    MF_TRY(search_any(&self->profile.peer_waits, texts[ON_OP], &only_waits));
    found->traits |= MF_KERNEL_KNOWN | MF_KERNEL_MEETS_PEERS;
    found->traits |= only_waits ? MF_KERNEL_ONLY_WAITS : 0;
    return MF_OK;
}

static mf_status classify_work(const mf_catalogue *self, const char *const *texts,
                               mf_kernel_class *found)
{
    bool is_stated = mf_is_communication(found->kind);
    MF_TRY(kind_by_profile(self, texts, &found->kind, &is_stated));
    const kernel_rule *rule = NULL;
    MF_TRY(find_rule(&self->kernels, texts, is_stated ? &found->kind : NULL, &rule));
    if (rule && (!is_stated || (found->kind == MF_TASK_COMM && rule->kind == MF_TASK_P2P)))
        found->kind = rule->kind;
    take_rule(found, rule);
    const bool communicates = mf_is_communication(found->kind);
    if (communicates)
        MF_TRY(refine_communication(self, texts, found));
    MF_TRY(find_rule(communicates ? &self->profile.communication_stages
                                  : &self->profile.compute_stages,
                     texts, NULL, &rule));
    take_rule(found, rule);
    found->traits |= is_stated ? MF_KERNEL_KNOWN : 0;
    if (!found->stage)
        found->stage = communicates ? MF_STAGE_NAME_COLLECTIVE : MF_STAGE_NAME_OTHER;
    return MF_OK;
}

static const char *short_name(const mf_catalogue *self, const mf_kernel_names *names)
{
    if (names->op && names->op[0])
        return names->op;
    return self->naming == MF_NAMING_ASCEND ? mf_ascend_operator_type(self->ctx, names->name)
                                            : mf_gpu_function_name(self->ctx, names->name);
}

mf_status mf_catalogue_classify(const mf_catalogue *catalogue, const mf_kernel_names *names,
                                mf_task_kind kind, mf_kernel_class *found)
{
    if (kind == MF_TASK_COPY) {
        *found = (mf_kernel_class){names->name, kind, "copy", MF_KERNEL_KNOWN};
        return MF_OK;
    }
    *found = (mf_kernel_class){.op = short_name(catalogue, names), .kind = kind};
    const char *const texts[SUBJECT_COUNT] = {found->op, names->name,
                                              names->range ? names->range : "",
                                              names->collective ? names->collective : ""};
    return classify_work(catalogue, texts, found);
}

const char *mf_stage_without_neighbours(const char *stage)
{
    return mf_list_contains("around_experts,as_next", stage) ? MF_STAGE_NAME_COLLECTIVE : stage;
}

mf_status mf_catalogue_range_key(const mf_catalogue *catalogue, const char *range, int64_t *key)
{
    const rule_list *const lists[] = {&catalogue->profile.compute_stages,
                                      &catalogue->profile.communication_stages, &catalogue->kernels,
                                      &catalogue->communication};
    uint64_t hash = 0;
    size_t number = 0;
    for (size_t list = 0; list < MF_COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++, number++) {
            bool is_found = false;
            MF_TRY(mf_pattern_search(lists[list]->items[i].conditions[ON_RANGE], range, &is_found));
            hash = is_found ? mf_hash_bytes(&number, sizeof number, hash) : hash;
        }
    }
    *key = (int64_t)(hash | 1);
    return MF_OK;
}

mf_status mf_catalogue_is_call(const mf_catalogue *catalogue, mf_call_kind kind, const char *name,
                               bool *is_of_kind)
{
    return search_any(&catalogue->calls[kind], name, is_of_kind);
}

static int64_t captured_count(mf_pattern *pattern, const char *group)
{
    const char *digits = mf_pattern_group(pattern, group);
    int64_t count = 0;
    return digits && mf_parse_int(digits, strlen(digits), &count) ? count : MF_NULL_INT;
}

static mf_step_load captured_load(mf_pattern *pattern)
{
    const int64_t prefills = MF_MAX(captured_count(pattern, "prefill"), 0);
    const int64_t decodes = MF_MAX(captured_count(pattern, "decode"), 0);
    const int64_t mixed = MF_MAX(captured_count(pattern, "mixed"), 0);
    mf_step_load load = {.batch = mf_add_ns(mf_add_ns(prefills, decodes), mixed),
                         .tokens = captured_count(pattern, "tokens")};
    const int64_t prefill_tokens = captured_count(pattern, "prefill_tokens");
    const int64_t decode_tokens = captured_count(pattern, "decode_tokens");
    if (load.tokens == MF_NULL_INT && prefill_tokens != MF_NULL_INT)
        load.tokens = mf_add_ns(prefill_tokens, MF_MAX(decode_tokens, decodes));
    if (mf_pattern_group(pattern, "idle"))
        load.mode = "idle";
    else if (mixed || (prefills && decodes))
        load.mode = "mixed";
    else if (load.batch > 0)
        load.mode = prefills ? "prefill" : "decode";
    return load;
}

mf_status mf_catalogue_read_step(const mf_catalogue *catalogue, const char *annotation,
                                 mf_step_load *load)
{
    bool is_found = false;
    for (size_t i = 0; i < catalogue->serving_steps.count && !is_found; i++) {
        MF_TRY(mf_pattern_search(catalogue->serving_steps.items[i], annotation, &is_found));
        if (is_found)
            *load = captured_load(catalogue->serving_steps.items[i]);
    }
    return MF_OK;
}
