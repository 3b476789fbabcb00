#include "timeline_state.h"

#include <ctype.h>
#include <moeflow/sdk/draft/merged.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/path.h>
#include <moeflow/sdk/timeline/cycles.h>
#include <moeflow/sdk/timeline/timeline_repair.h>
#include <string.h>
#include <strings.h>

#define HZ_DECIMALS 6
#define MAX_RANK_DIGITS 7

static const char *stated(const mf_timeline *timeline, const char *key)
{
    const uint32_t row =
        mf_groups_find(&timeline->metadata_keys, MF_KEY(mf_intern(timeline->ctx, key)));
    return row == MF_NO_GROUP ? NULL : mf_text(timeline->ctx, timeline->metadata.items[row].value);
}

static bool has_collector_tracks(const mf_timeline *timeline)
{
    for (size_t i = 0; i < timeline->tracks.count; i++) {
        const char *tid = mf_text(timeline->ctx, timeline->tracks.items[i].tid);
        if (mf_starts_with(tid, "type") && strstr(tid, "_core"))
            return true;
    }
    return false;
}

void mf_timeline_set_counter_hz(mf_timeline *timeline, const char *path, int64_t rate_hz)
{
    mf_context *ctx = timeline->ctx;
    int64_t used_hz = MF_DEFAULT_COUNTER_HZ;
    if (!mf_parse_counter_hz(stated(timeline, "otherData.clock_divisor"), &used_hz)) {
        if (!has_collector_tracks(timeline)) {
            mf_warn(ctx, "%s: the clock divisor is not applied: this is no in-kernel trace", path);
            return;
        }
        mf_warn(ctx, "%s: otherData states no clock_divisor; taking it to have been 50", path);
    }
    mf_free(ctx, mf_timeline_sort(timeline));
    for (int column = SPAN_START; column <= SPAN_END; column++) {
        int64_t *times_ns = timeline->spans->columns[column].ints;
        for (size_t row = 0; row < timeline->spans->row_count; row++)
            times_ns[row] = mf_scale(times_ns[row], used_hz, rate_hz);
    }
    char text[MF_NUMBER_BYTES + 1] = {0};
    mf_write_decimal(text, rate_hz, HZ_DECIMALS);
    mf_timeline_set_metadata(timeline, MF_METADATA_CLOCK_DIVISOR, text);
    if (used_hz != rate_hz)
        mf_note(ctx, "Times are rescaled to %s cycles per microsecond.", text);
}

int64_t mf_number_after_word(const char *name, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = name; *at; at++) {
        if ((at > name && isalnum((unsigned char)at[-1])) || strncasecmp(at, word, length) != 0)
            continue;
        const char *digits = at + length + (at[length] != '\0' && strchr("-_ ", at[length]));
        const size_t digit_count = strspn(digits, "0123456789");
        int64_t number = 0;
        if (digit_count <= MAX_RANK_DIGITS && mf_parse_int(digits, digit_count, &number))
            return number;
    }
    return MF_NULL_INT;
}

static bool holds_one_rank(const mf_timeline *timeline)
{
    if (stated(timeline, "schemaVersion") || stated(timeline, "traceName"))
        return true;
    for (size_t i = 1; i < timeline->tracks.count; i++) {
        if (timeline->tracks.items[i].pid != timeline->tracks.items[0].pid)
            return false;
    }
    return !has_collector_tracks(timeline);
}

void mf_timeline_rank_from_path(mf_timeline *timeline, const char *path)
{
    if (timeline->rank == MF_NULL_INT && holds_one_rank(timeline))
        timeline->rank = mf_rank_in_path(timeline->ctx, path);
}
