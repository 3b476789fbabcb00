/* Reads a command line into params. */
#include "pipeline/params.h"

#include <ctype.h>
#include <moeflow/sdk.h>
#include <string.h>

bool is_flag(const char *argument)
{
    return argument[0] == '-' && argument[1] != '\0' && !isdigit((unsigned char)argument[1]);
}

static mf_status give(mf_context *ctx, param *self, const char *origin, const char *text)
{
    self->is_given = true;
    self->value = scalar_node(origin, text);
    if (self->declared.type == MF_OPTION_LIST) {
        *MF_PUSH(ctx, &self->given_items) = self->value;
        self->value = (mf_node){.kind = MF_NODE_LIST,
                                .file = origin,
                                .items = self->given_items.items,
                                .count = self->given_items.count};
        if (self->takes_many)
            return MF_OK;
    }
    return value_check(ctx, &self->declared, &self->value);
}

static mf_status fail_unknown_flag(mf_context *ctx, const param_set *set, const char *flag)
{
    mf_texts flags = {0};
    for (size_t i = 0; i < set->params.count; i++) {
        for (size_t j = 0; j < set->params.items[i].flags.count; j++)
            *MF_PUSH(ctx, &flags) = set->params.items[i].flags.items[j];
    }
    const char *nearest = mf_nearest_name(flag, &flags);
    if (nearest)
        mf_hint(ctx, "did you mean %s?", nearest);
    mf_hint(ctx, "--help lists the flags");
    return mf_bad_config(ctx, NULL, "unknown flag %s", flag);
}

/* Reads the flag at `*index` with its values, and leaves `*index` on the last of them. */
static mf_status read_flag(mf_context *ctx, param_set *set, const mf_texts *arguments,
                           size_t *index)
{
    const char *argument = arguments->items[*index];
    const char *equals = strchrnul(argument, '=');
    const char *flag = mf_copy_text(ctx, argument, (size_t)(equals - argument));
    param *self = params_find_flag(set, flag);
    param *negated = !self && !*equals && mf_starts_with(flag, "--no-")
                         ? params_find_flag(set, mf_format(ctx, "--%s", flag + strlen("--no-")))
                         : NULL;
    if (negated && negated->declared.type == MF_OPTION_BOOL)
        return give(ctx, negated, flag, "false");
    if (!self)
        return fail_unknown_flag(ctx, set, flag);
    if (*equals)
        return give(ctx, self, flag, equals + 1);
    if (self->declared.type == MF_OPTION_BOOL)
        return give(ctx, self, flag, "true");
    size_t value_count = 0;
    while (*index + 1 < arguments->count && !is_flag(arguments->items[*index + 1]) &&
           (value_count == 0 || self->takes_many)) {
        MF_TRY(give(ctx, self, flag, arguments->items[++*index]));
        value_count++;
    }
    if (value_count > 0)
        return MF_OK;
    mf_hint(ctx, "write %s VALUE, or %s=VALUE for one that starts with a dash", flag, flag);
    return mf_bad_config(ctx, NULL, "%s needs a value", flag);
}

/* A list takes all that is left, unless a flag has filled it and a later param can take over. */
static param *next_positional(const param_set *set, const bool *was_flagged)
{
    param *last = NULL;
    for (size_t i = 0; i < set->params.count; i++) {
        param *candidate = &set->params.items[i];
        const bool is_list = candidate->declared.type == MF_OPTION_LIST;
        if (!candidate->is_positional)
            continue;
        if (!candidate->is_given || (is_list && !was_flagged[i]))
            return candidate;
        last = is_list ? candidate : NULL;
    }
    return last;
}

mf_status params_read_arguments(mf_context *ctx, param_set *set, const mf_texts *arguments)
{
    mf_texts plain = {0};
    bool flags_ended = false;
    for (size_t i = 0; i < arguments->count; i++) {
        if (flags_ended || !is_flag(arguments->items[i]))
            *MF_PUSH(ctx, &plain) = arguments->items[i];
        else if (mf_equal(arguments->items[i], "--"))
            flags_ended = true;
        else
            MF_TRY(read_flag(ctx, set, arguments, &i));
    }
    bool *was_flagged = MF_NEW(ctx, bool, set->params.count);
    for (size_t i = 0; i < set->params.count; i++)
        was_flagged[i] = set->params.items[i].is_given;
    for (size_t i = 0; i < plain.count; i++) {
        param *self = next_positional(set, was_flagged);
        if (self)
            MF_TRY(give(ctx, self, NULL, plain.items[i]));
        else
            *MF_PUSH(ctx, &set->spare_arguments) = scalar_node(NULL, plain.items[i]);
    }
    return MF_OK;
}
