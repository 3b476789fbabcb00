#include "trace_limits.h"

#include <moeflow/sdk/timeline/chrome_trace.h>
#include <stdlib.h>
#include <string.h>

#define MIB_SHIFT 20
#define NAMES_HINT                                                                                 \
    "move counters and addresses out of the names, into args, or record a shorter trace"

void mf_usage_add_new_name(mf_context *ctx, trace_usage *usage, mf_str name)
{
    if (name >= usage->id_count) {
        const size_t id_count = 2 * (size_t)name + 1;
        usage->is_name = mf_realloc(ctx, usage->is_name, id_count, sizeof *usage->is_name);
        memset(usage->is_name + usage->id_count, 0, id_count - usage->id_count);
        usage->id_count = id_count;
    }
    usage->is_name[name] = true;
    usage->name_count++;
    const size_t size_bytes = strlen(mf_text(ctx, name));
    usage->name_bytes += size_bytes;
    usage->longest_name_bytes = MF_MAX(usage->longest_name_bytes, size_bytes);
}

mf_status mf_usage_check(mf_context *ctx, const trace_usage *usage, const char *file_name)
{
    if (usage->name_count > MF_TRACE_MAX_NAMES) {
        mf_hint(ctx, NAMES_HINT);
        return mf_fail(ctx, "%s: more than the limit of %d distinct names", file_name,
                       MF_TRACE_MAX_NAMES);
    }
    if (usage->longest_name_bytes > MF_TRACE_MAX_NAME_BYTES) {
        mf_hint(ctx, "move long texts out of the names, into args");
        return mf_fail(ctx, "%s: a name is longer than the limit of %zu MiB", file_name,
                       MF_TRACE_MAX_NAME_BYTES >> MIB_SHIFT);
    }
    if (usage->name_bytes > MF_TRACE_MAX_ALL_NAMES_BYTES) {
        mf_hint(ctx, NAMES_HINT);
        return mf_fail(ctx, "%s: its distinct names are longer than the limit of %zu MiB in all",
                       file_name, MF_TRACE_MAX_ALL_NAMES_BYTES >> MIB_SHIFT);
    }
    if (usage->track_count > MF_TRACE_MAX_TRACKS) {
        mf_hint(ctx, "check that pid and tid name a process and a thread, not an event");
        return mf_fail(ctx, "%s: more than the limit of %d tracks", file_name, MF_TRACE_MAX_TRACKS);
    }
    if (llabs(usage->begins_less_ends) > MF_TRACE_MAX_OPEN_EVENTS) {
        mf_hint(ctx, "check that the producer writes an end for each begin, or have it write "
                     "complete (X) events");
        return mf_fail(ctx, "%s: more than the limit of %d %s", file_name, MF_TRACE_MAX_OPEN_EVENTS,
                       usage->begins_less_ends > 0 ? "open begin events"
                                                   : "end events without a begin");
    }
    return MF_OK;
}
