#include "options.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/selection.h>
#include <string.h>

static void add_row(mf_context *ctx, const char *option, int64_t from, int64_t until)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_selection_table), mf_cell_text(option),
              mf_cell_int(from), mf_cell_int(until), mf_cell_text(mf_option_text(ctx, option)));
}

/* "7", "3-5" or "3-" */
static bool parse_numbers(const char *text, int64_t *first, int64_t *last)
{
    const char *dash = strchr(text, '-');
    if (!mf_parse_int(text, dash ? (size_t)(dash - text) : strlen(text), first))
        return false;
    *last = dash ? INT64_MAX : *first;
    return !dash || !dash[1] || (mf_parse_int(dash + 1, strlen(dash + 1), last) && *last >= *first);
}

static mf_status publish_numbers(mf_context *ctx, const char *option)
{
    const char *text = mf_option_text(ctx, option);
    const mf_texts items = mf_split(ctx, text, ',');
    bool is_sound = !text || items.count > 0;
    for (size_t i = 0; i < items.count && is_sound; i++) {
        int64_t first = 0, last = 0;
        is_sound = parse_numbers(items.items[i], &first, &last) && first < INT64_MAX;
        add_row(ctx, option, first, mf_add_ns(last, 1));
    }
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

static mf_status publish_window(mf_context *ctx)
{
    const char *text = mf_option_text(ctx, "window");
    mf_interval window = {0};
    if (!text)
        return MF_OK;
    const bool is_read = parse_window(ctx, text, &window);
    if (is_read && window.start_ns < window.end_ns) {
        add_row(ctx, "window", window.start_ns, window.end_ns);
        return MF_OK;
    }
    mf_hint(ctx, "write FROM:TO with units, counted from the start of the trace, such as "
                 "20ms:1.5s; either may be left out");
    return mf_bad_config(ctx, mf_option_node(ctx, "window"), "\"%s\" %s", text,
                         is_read ? "does not end after it starts" : "is not a window of time");
}

mf_status publish_selection(mf_context *ctx)
{
    MF_TRY(publish_numbers(ctx, "steps"));
    MF_TRY(publish_numbers(ctx, "rank"));
    if (mf_option_text(ctx, "only"))
        add_row(ctx, "only", MF_NULL_INT, MF_NULL_INT);
    return publish_window(ctx);
}
