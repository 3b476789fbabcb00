#include <moeflow/sdk/draft/selectors.h>
#include <string.h>

#define KEYS "rank,stage,cause,detail,name"
#define MAX_FACTOR 1e6

/* A comma ends a value only before another key, so that patterns may hold commas. */
static const char *end_of_pair(const char *pair, const char *end, const mf_texts *keys)
{
    for (const char *at = pair; at < end; at++) {
        for (size_t i = 0; *at == ',' && i < keys->count; i++) {
            if (mf_starts_with(at + 1, keys->items[i]) && at[1 + strlen(keys->items[i])] == '=')
                return at;
        }
    }
    return end;
}

static bool is_given(const mf_selector *read, const char *key)
{
    if (mf_equal(key, "name"))
        return read->name != NULL;
    if (mf_equal(key, "rank"))
        return read->rank != MF_NULL_INT;
    return (mf_equal(key, "stage")   ? read->stage
            : mf_equal(key, "cause") ? read->cause
                                     : read->detail) != MF_NULL_STR;
}

static mf_status read_pair(mf_context *ctx, const mf_node *where, char *pair, mf_selector *read)
{
    char *value = strchr(pair, '=');
    if (!value || !value[1])
        return mf_bad_config(ctx, where, "\"%s\" is not KEY=VALUE", pair);
    *value++ = '\0';
    if (!mf_list_contains(KEYS, pair))
        return mf_unknown_name(ctx, where, "key", pair, KEYS);
    if (is_given(read, pair))
        return mf_bad_config(ctx, where, "\"%s\" is given twice in one change", pair);
    if (mf_equal(pair, "name")) {
        mf_node *pattern = MF_NEW(ctx, mf_node, 1);
        *pattern = *where;
        pattern->text = value;
        return mf_pattern_compile(ctx, pattern, &read->name);
    }
    if (mf_equal(pair, "rank"))
        return mf_parse_int(value, strlen(value), &read->rank)
                   ? MF_OK
                   : mf_bad_config(ctx, where, "the rank \"%s\" is not a number", value);
    *(mf_equal(pair, "stage")   ? &read->stage
      : mf_equal(pair, "cause") ? &read->cause
                                : &read->detail) = mf_intern(ctx, value);
    return MF_OK;
}

static mf_status read_selector(mf_context *ctx, const mf_node *where, mf_selector *read)
{
    const char *text = where->text ? where->text : "";
    const char *end = strrchr(text, ':');
    *read = (mf_selector){.text = text, .rank = MF_NULL_INT};
    if (!end || end == text || !mf_parse_real(end + 1, strlen(end + 1), &read->factor) ||
        read->factor < 0 || read->factor > MAX_FACTOR)
        return mf_bad_config(
            ctx, where, "\"%s\" is not SELECTOR:FACTOR with a factor from 0 to a million", text);
    const mf_texts keys = mf_split(ctx, KEYS, ',');
    for (const char *pair = text, *next; pair < end; pair = next + 1) {
        next = end_of_pair(pair, end, &keys);
        MF_TRY(read_pair(ctx, where, mf_copy_text(ctx, pair, (size_t)(next - pair)), read));
    }
    return MF_OK;
}

mf_status mf_selectors_read(mf_context *ctx, mf_selector_list *list)
{
    const mf_node *scales = mf_option_node(ctx, "scale");
    *list = (mf_selector_list){0};
    if (mf_node_count(scales) > MF_MAX_SELECTORS)
        return mf_bad_config(ctx, scales, "at most %d changes can be made at once",
                             MF_MAX_SELECTORS);
    for (size_t i = 0; i < mf_node_count(scales); i++) {
        const mf_status status = read_selector(ctx, mf_node_item(scales, i), MF_PUSH(ctx, list));
        if (status != MF_OK) {
            mf_hint(ctx, "write a change such as --scale rank=3,stage=expert_matmul:0.5");
            return status;
        }
    }
    return MF_OK;
}

mf_status mf_selectors_match(const mf_selector_list *list, const char *text, uint32_t *bits)
{
    *bits = 0;
    for (size_t i = 0; i < list->count; i++) {
        bool is_found = false;
        if (list->items[i].name)
            MF_TRY(mf_pattern_search(list->items[i].name, text, &is_found));
        *bits |= (uint32_t)is_found << i;
    }
    return MF_OK;
}
