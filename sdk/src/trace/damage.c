#include "damage.h"

#include <moeflow/sdk/general/findings.h>
#include <moeflow/sdk/general/stream.h>

/* Losing one event in so many is worth the user's attention. */
#define LARGE_LOSS_ONE_IN 20

typedef enum damage_effect { REPAIRED, TRUNCATED, DROPPED, UNPAIRED } damage_effect;

static const struct {
    const char *name;
    damage_effect effect;
} kinds[DAMAGE_KIND_COUNT] = {
    [DAMAGE_BAD_UNICODE] = {"bad_unicode", REPAIRED},
    [DAMAGE_CONTROL_BYTE] = {"control_byte", REPAIRED},
    [DAMAGE_BAD_ESCAPE] = {"bad_escape", REPAIRED},
    [DAMAGE_NON_FINITE] = {"non_finite", REPAIRED},
    [DAMAGE_UNESCAPED_QUOTE] = {"unescaped_quote", REPAIRED},
    [DAMAGE_TRUNCATED] = {"truncated", TRUNCATED},
    [DAMAGE_CORRUPT_STREAM] = {"corrupt_stream", TRUNCATED},
    [DAMAGE_TRAILING_TEXT] = {"trailing_text", TRUNCATED},
    [DAMAGE_SYNTAX_ERROR] = {"syntax_error", DROPPED},
    [DAMAGE_MISSING_PHASE] = {"missing_phase", DROPPED},
    [DAMAGE_BAD_TIMESTAMP] = {"bad_timestamp", DROPPED},
    [DAMAGE_BAD_DURATION] = {"bad_duration", DROPPED},
    [DAMAGE_LOST_CLOCK] = {"lost_clock", DROPPED},
    [DAMAGE_UNCLOSED_BEGIN] = {"unclosed_begin", UNPAIRED},
    [DAMAGE_UNMATCHED_END] = {"unmatched_end", UNPAIRED},
    [DAMAGE_UNPAIRED_ASYNC] = {"unpaired_async", UNPAIRED},
};

static void add_tally(damage_tally *tally, damage_tally more)
{
    if (more.count > 0 &&
        (tally->count == 0 || more.first_offset_bytes < tally->first_offset_bytes))
        tally->first_offset_bytes = more.first_offset_bytes;
    tally->count += more.count;
}

void mf_damage_add(damage_log *log, damage_kind kind, uint64_t offset_bytes)
{
    add_tally(&log->kinds[kind], (damage_tally){1, offset_bytes});
}

void mf_damage_add_bits(damage_log *log, uint32_t bits, uint64_t offset_bytes)
{
    for (; bits != 0; bits &= bits - 1)
        mf_damage_add(log, (damage_kind)__builtin_ctz(bits), offset_bytes);
}

void mf_damage_merge(damage_log *log, const damage_log *other)
{
    for (size_t kind = 0; kind < DAMAGE_KIND_COUNT; kind++)
        add_tally(&log->kinds[kind], other->kinds[kind]);
    log->has_cut_event |= other->has_cut_event;
}

const char *mf_damage_name(damage_kind kind)
{
    return kinds[kind].name;
}

uint64_t mf_damage_dropped_count(const damage_log *log)
{
    uint64_t count = log->has_cut_event;
    for (size_t kind = 0; kind < DAMAGE_KIND_COUNT; kind++) {
        if (kinds[kind].effect == DROPPED || kinds[kind].effect == UNPAIRED)
            count += log->kinds[kind].count;
    }
    return count;
}

static const char *title_of(mf_context *ctx, damage_kind kind, unsigned long long count)
{
    switch (kind) {
    case DAMAGE_BAD_UNICODE:
        return mf_tr(ctx, "Invalid Unicode was replaced with U+FFFD in %llu place(s).", count);
    case DAMAGE_CONTROL_BYTE:
        return mf_tr(ctx, "Raw control bytes in strings were kept in %llu place(s).", count);
    case DAMAGE_BAD_ESCAPE:
        return mf_tr(ctx, "Unknown escapes were kept as written in %llu place(s).", count);
    case DAMAGE_NON_FINITE:
        return mf_tr(ctx, "A bare inf or nan was read as null in %llu place(s).", count);
    case DAMAGE_UNESCAPED_QUOTE:
        return mf_tr(ctx, "Unescaped quotes were kept in the names of %llu event(s).", count);
    case DAMAGE_TRUNCATED:
        return mf_tr(ctx, "The trace is truncated; every whole event before the cut was kept.");
    case DAMAGE_CORRUPT_STREAM:
        return mf_tr(ctx, "The compressed data is corrupt; events may be missing or wrong.");
    case DAMAGE_TRAILING_TEXT:
        return mf_tr(ctx, "Text after the events is not part of the trace and was not read.");
    case DAMAGE_SYNTAX_ERROR:
        return mf_tr(ctx, "Dropped %llu event(s) with a syntax error.", count);
    case DAMAGE_MISSING_PHASE:
        return mf_tr(ctx, "Dropped %llu event(s) without a phase (ph).", count);
    case DAMAGE_BAD_TIMESTAMP:
        return mf_tr(ctx, "Dropped %llu event(s) without a usable time (ts).", count);
    case DAMAGE_BAD_DURATION:
        return mf_tr(ctx, "Dropped %llu event(s) with a missing, negative or unusable dur.", count);
    case DAMAGE_LOST_CLOCK:
        return mf_tr(ctx, "Dropped %llu device event(s) that lost their clock (ts and dur 0).",
                     count);
    case DAMAGE_UNCLOSED_BEGIN:
        return mf_tr(ctx, "Dropped %llu unclosed begin event(s).", count);
    case DAMAGE_UNMATCHED_END:
        return mf_tr(ctx, "Dropped %llu end event(s) with no begin to close.", count);
    default:
        return mf_tr(ctx, "Dropped %llu async event(s) without a partner.", count);
    }
}

static const char *advice_of(mf_context *ctx, damage_effect effect)
{
    switch (effect) {
    case REPAIRED:
        return mf_tr(ctx, "No time is affected. Some names or args may differ from the program's.");
    case TRUNCATED:
        return mf_tr(ctx, "Copy or export the trace again, and let the profiler finish writing.");
    case DROPPED:
        return mf_tr(ctx, "Totals leave these events out. Look at the first one to see what the "
                          "producer wrote.");
    default:
        return mf_tr(ctx, "Totals leave these events out. Check for a full trace buffer, an early "
                          "return, or a recording that began or ended inside a range.");
    }
}

static mf_level severity_of(damage_effect effect, uint64_t count, uint64_t event_count)
{
    if (effect == TRUNCATED) /* nobody knows how much is missing */
        return MF_MEDIUM;
    return effect != REPAIRED && count * LARGE_LOSS_ONE_IN >= event_count ? MF_MEDIUM : MF_LOW;
}

void mf_damage_report(mf_context *ctx, const damage_log *log, const char *path,
                      uint64_t event_count)
{
    static const char *const rules[] = {"data.repaired", "data.truncated", "data.dropped",
                                        "data.unpaired"};
    const char *file = mf_stream_name(path);
    event_count += log->kinds[DAMAGE_SYNTAX_ERROR].count;
    for (damage_kind kind = 0; kind < DAMAGE_KIND_COUNT; kind++) {
        const unsigned long long count = log->kinds[kind].count;
        const unsigned long long offset_bytes = log->kinds[kind].first_offset_bytes;
        const damage_effect effect = kinds[kind].effect;
        if (count == 0)
            continue;
        mf_finding finding =
            mf_finding_create(ctx, rules[effect], severity_of(effect, count, event_count));
        finding.title = title_of(ctx, kind, count);
        finding.advice = advice_of(ctx, effect);
        mf_warn(ctx, "%s: %s (%s: %llu, first at byte %llu)", file, finding.title, kinds[kind].name,
                count, offset_bytes);
        mf_finding_subject_text(&finding, "kind", kinds[kind].name);
        mf_finding_subject_int(&finding, "count", (int64_t)count);
        mf_finding_evidence(&finding, "sources",
                            mf_tr(ctx, "%s holds %llu events; the first fault is at byte %llu.",
                                  file, (unsigned long long)event_count, offset_bytes));
        mf_finding_add(ctx, &finding);
    }
}
