#include "rules.h"

layer_part layer_part_of(const char *stage)
{
    static const struct {
        const char *stages;
        layer_part part;
    } PARTS[] = {{"norm", PART_NORM},
                 {"attention", PART_ATTENTION},
                 {"expert_matmul,fused_moe", PART_EXPERTS},
                 {"routing,dispatch,combine", PART_MOE},
                 {"as_next", PART_OF_NEXT},
                 {"around_experts", PART_AROUND_EXPERTS}};
    for (size_t i = 0; i < MF_COUNT_OF(PARTS); i++) {
        if (mf_list_contains(PARTS[i].stages, stage))
            return PARTS[i].part;
    }
    return PART_NONE;
}

mf_status rules_mark_names(const timeline *line, const mf_catalogue *rules, mf_call_kind kind,
                           mf_span_role role, bool **is_of_kind)
{
    bool *is_seen = MF_NEW(line->ctx, bool, line->string_count);
    *is_of_kind = MF_NEW(line->ctx, bool, line->string_count);
    for (size_t span = 0; span < line->span_count; span++) {
        if (role_of(line, span) != role || is_seen[line->names[span]])
            continue;
        const mf_str name = line->names[span];
        is_seen[name] = true;
        MF_TRY(mf_catalogue_is_call(rules, kind, mf_text(line->ctx, name), &(*is_of_kind)[name]));
    }
    mf_free(line->ctx, is_seen);
    return MF_OK;
}
