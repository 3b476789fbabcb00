#include "name_patterns.h"

#include "yaml_out.h"

#include <moeflow/sdk.h>
#include <string.h>

#define DIGITS "0123456789"
#define MIN_COUNTER_VALUES 4
#define MAX_WHOLE_NAME_BYTES 100
#define MIN_STEM_BYTES 8
#define MAX_IDENTIFIER_BYTES 56
/* Stands for a number in a name's shape. No UTF-8 text holds this byte. */
#define NUMBER_MARK '\xff'

void put_literal(mf_buffer *pattern, const char *text, size_t size_bytes)
{
    for (size_t i = 0; i < size_bytes; i++) {
        if (strchr("\\^$.|?*+()[]{}", text[i]))
            mf_put_char(pattern, '\\');
        mf_put_char(pattern, text[i]);
    }
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0U) == 0x80U;
}

const char *identifier_of(mf_context *ctx, const char *text, const char *fallback)
{
    mf_buffer name = mf_buffer_create(ctx);
    bool is_after_gap = false;
    for (const char *at = text;
         *at && (name.size_bytes < MAX_IDENTIFIER_BYTES || is_continuation(*at));) {
        const size_t special_bytes = yaml_special_size(at);
        const bool is_kept =
            special_bytes == 0 && ((*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') ||
                                   (*at >= '0' && *at <= '9') || *at & 0x80);
        if (is_kept && is_after_gap && name.size_bytes > 0)
            mf_put_char(&name, '_');
        if (is_kept)
            mf_put_char(&name, *at);
        is_after_gap = !is_kept;
        at += MF_MAX(special_bytes, 1);
    }
    return name.size_bytes > 0 ? mf_buffer_text(&name) : fallback;
}

/* A long name is known by its start: a C++ signature up to its template arguments. */
static const char *stem_of(mf_context *ctx, const char *name)
{
    if (strnlen(name, MAX_WHOLE_NAME_BYTES + 1) <= MAX_WHOLE_NAME_BYTES)
        return name;
    const char *angle = memchr(name + MIN_STEM_BYTES, '<', MAX_WHOLE_NAME_BYTES - MIN_STEM_BYTES);
    const char *end = angle ? angle + 1 : name + MAX_WHOLE_NAME_BYTES;
    while (is_continuation(*end))
        end--;
    return mf_copy_text(ctx, name, (size_t)(end - name));
}

/* The length of the number at `at`, decimal or 0x hexadecimal, or 0. */
static size_t number_size(const char *at)
{
    const size_t hex_digits = mf_starts_with(at, "0x") ? strspn(at + 2, DIGITS "abcdefABCDEF") : 0;
    return hex_digits > 0 ? 2 + hex_digits : strspn(at, DIGITS);
}

static int64_t shape_of(const char *stem)
{
    char shape[MAX_WHOLE_NAME_BYTES + 1];
    size_t size_bytes = 0;
    for (const char *at = stem; *at; at += MF_MAX(number_size(at), 1))
        shape[size_bytes++] = (char)(number_size(at) > 0 ? NUMBER_MARK : *at);
    return (int64_t)mf_hash_bytes(shape, size_bytes, 0);
}

/* How many values each number of each shape takes. */
typedef struct number_census {
    mf_groups places; /* shape, and which of its numbers */
    mf_groups values; /* place, and the number's text */
    MF_VECTOR(size_t) value_counts;
} number_census;

static void count_numbers(mf_context *ctx, number_census *census, const char *stem)
{
    const int64_t shape = shape_of(stem);
    int64_t ordinal = 0;
    for (const char *at = stem; *at; at += MF_MAX(number_size(at), 1)) {
        if (number_size(at) == 0)
            continue;
        const uint32_t place = mf_groups_add(&census->places, MF_KEY(shape, ordinal++));
        if (place >= census->value_counts.count)
            *MF_PUSH(ctx, &census->value_counts) = 0;
        const size_t value_count = census->values.count;
        mf_groups_add(&census->values,
                      MF_KEY(place, (int64_t)mf_hash_bytes(at, number_size(at), 0)));
        census->value_counts.items[place] += census->values.count - value_count;
    }
}

static name_pattern pattern_of(mf_context *ctx, const number_census *census, const char *name,
                               const char *stem)
{
    const int64_t shape = shape_of(stem);
    int64_t ordinal = 0;
    mf_buffer pattern = mf_buffer_create(ctx);
    mf_buffer words = mf_buffer_create(ctx);
    mf_put_char(&pattern, '^');
    for (const char *at = stem; *at;) {
        const size_t size_bytes = MF_MAX(number_size(at), 1);
        const uint32_t place = number_size(at) > 0
                                   ? mf_groups_find(&census->places, MF_KEY(shape, ordinal++))
                                   : MF_NO_GROUP;
        if (place < census->value_counts.count &&
            (census->value_counts.items[place] >= MIN_COUNTER_VALUES ||
             (at > stem && at[-1] == '#'))) {
            mf_put(&pattern, size_bytes > strspn(at, DIGITS) ? "0x[0-9a-fA-F]+" : "\\d+");
            mf_put_char(&words, ' ');
        } else {
            put_literal(&pattern, at, size_bytes);
            mf_put_bytes(&words, at, size_bytes);
        }
        at += size_bytes;
    }
    mf_put(&pattern, stem == name ? "$" : "");
    const char *text = mf_buffer_text(&words);
    text += mf_starts_with(text, "void ") ? strlen("void ") : 0;
    const name_pattern made = {mf_intern(ctx, mf_buffer_text(&pattern)),
                               identifier_of(ctx, text, "unnamed")};
    mf_buffer_close(&pattern);
    mf_buffer_close(&words);
    return made;
}

/* "^norm$" and "^norm_\d+$" become "^norm(_\d+)?$": compilers number all copies but the first. */
static void join_first_copies(mf_context *ctx, name_pattern *patterns, size_t count)
{
    static const char counter[] = "\\d+$";
    mf_groups distinct = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < count; i++)
        mf_groups_add(&distinct, MF_KEY(patterns[i].pattern));
    mf_str *joined = MF_NEW(ctx, mf_str, distinct.count);
    for (size_t i = 0; i < distinct.count; i++) {
        const char *text = mf_text(ctx, (mf_str)mf_groups_key(&distinct, i)[0]);
        if (!mf_ends_with(text, counter))
            continue;
        int stem_bytes = (int)(strlen(text) - strlen(counter));
        stem_bytes -= strchr("_- ", text[stem_bytes - 1]) != NULL;
        const mf_str bare = mf_intern(ctx, mf_format(ctx, "%.*s$", stem_bytes, text));
        const uint32_t first_copy = mf_groups_find(&distinct, MF_KEY(bare));
        if (first_copy == MF_NO_GROUP || joined[first_copy] || joined[i])
            continue;
        const int suffix_bytes = (int)strlen(text) - stem_bytes - 1;
        joined[i] = joined[first_copy] = mf_intern(
            ctx, mf_format(ctx, "%.*s(%.*s)?$", stem_bytes, text, suffix_bytes, text + stem_bytes));
    }
    for (size_t i = 0; i < count; i++) {
        const mf_str both = joined[mf_groups_find(&distinct, MF_KEY(patterns[i].pattern))];
        patterns[i].pattern = both ? both : patterns[i].pattern;
    }
}

name_pattern *name_patterns_infer(mf_context *ctx, const mf_str *names, size_t count)
{
    number_census census = {mf_groups_create(ctx, 2), mf_groups_create(ctx, 2)};
    const char **stems = MF_NEW(ctx, const char *, count);
    name_pattern *patterns = MF_NEW(ctx, name_pattern, count);
    for (size_t i = 0; i < count; i++) {
        stems[i] = stem_of(ctx, mf_text(ctx, names[i]));
        count_numbers(ctx, &census, stems[i]);
    }
    for (size_t i = 0; i < count; i++)
        patterns[i] = pattern_of(ctx, &census, mf_text(ctx, names[i]), stems[i]);
    join_first_copies(ctx, patterns, count);
    return patterns;
}
