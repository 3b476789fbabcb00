#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/range_options.h>
#include <moeflow/sdk/general/text.h>
#include <string.h>

/* "7", "3-5" or "3-" */
static bool parse_numbers(const char *text, int64_t *first, int64_t *last)
{
    const char *dash = strchr(text, '-');
    if (!mf_parse_int(text, dash ? (size_t)(dash - text) : strlen(text), first))
        return false;
    *last = dash ? INT64_MAX : *first;
    return !dash || !dash[1] || (mf_parse_int(dash + 1, strlen(dash + 1), last) && *last >= *first);
}

mf_status mf_option_numbers(mf_context *ctx, const char *option, mf_intervals *numbers)
{
    const char *text = mf_option_text(ctx, option);
    const mf_texts items = mf_split(ctx, text, ',');
    bool is_sound = !text || items.count > 0;
    *numbers = (mf_intervals){0};
    for (size_t i = 0; i < items.count && is_sound; i++) {
        int64_t first = 0;
        int64_t last = 0;
        is_sound = parse_numbers(items.items[i], &first, &last) && first < INT64_MAX;
        mf_intervals_add(ctx, numbers, first, mf_add_ns(last, 1));
    }
    mf_intervals_normalize(ctx, numbers);
    if (is_sound)
        return MF_OK;
    mf_hint(ctx, "write numbers and ranges, such as 3 or 0,2,4-7; 10- has no upper end");
    return mf_bad_config(ctx, mf_option_node(ctx, option), "\"%s\" is not a list of numbers", text);
}

static bool parse_window(mf_context *ctx, const char *text, mf_interval *window)
{
    const char *separator = strstr(text, "..");
    const size_t separator_bytes = separator ? 2 : 1;
    separator = separator ? separator : strpbrk(text, ":,-");
    if (!separator)
        return false;
    const char *from = mf_copy_text(ctx, text, (size_t)(separator - text));
    const char *until = separator + separator_bytes;
    *window = (mf_interval){0, INT64_MAX};
    return (!from[0] || mf_parse_duration_ns(from, &window->start_ns)) &&
           (!until[0] || mf_parse_duration_ns(until, &window->end_ns));
}

mf_status mf_option_window(mf_context *ctx, const char *option, mf_intervals *window)
{
    const char *text = mf_option_text(ctx, option);
    mf_interval parsed = {0};
    *window = (mf_intervals){0};
    if (!text)
        return MF_OK;
    const bool is_read = parse_window(ctx, text, &parsed);
    if (is_read && parsed.start_ns < parsed.end_ns) {
        mf_intervals_add(ctx, window, parsed.start_ns, parsed.end_ns);
        return MF_OK;
    }
    mf_hint(ctx, "write FROM:TO with units, counted from the start of the trace, such as "
                 "20ms:1.5s; either may be left out");
    return mf_bad_config(ctx, mf_option_node(ctx, option), "\"%s\" %s", text,
                         is_read ? "does not end after it starts" : "is not a window of time");
}
