/* The clock of the AI Cores: the table AICORE_FREQ, or the counter "AI Core Freq" of a timeline. */
#include "checks.h"

#include <moeflow/sdk/general/database.h>
#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/general/stream.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

#define COUNTER_NAME "\"AI Core Freq\""
#define READ_BYTES ((size_t)256 * 1024)
/* No sample's event is longer. */
#define EVENT_BYTES ((size_t)512)
/* msprof keeps the device in the lowest bits of a pid. */
#define PID_DEVICE_MASK 31

static void add_sample(mf_context *ctx, clock_samples *samples, clock_sample sample)
{
    if (sample.time_ns != MF_NULL_INT && sample.mhz > 0)
        *MF_PUSH(ctx, samples) = sample;
}

/* The event begins at one of the braces before its name. */
static void read_event(mf_context *ctx, const mf_buffer *window, const char *name,
                       clock_samples *samples)
{
    const char *end = window->data + window->size_bytes;
    for (const char *at = name; at > window->data && (size_t)(name - at) < EVENT_BYTES;) {
        if (*--at != '{')
            continue;
        mf_json_scanner scanner = mf_json_scanner_create(at, (size_t)(end - at));
        mf_json_value event;
        if (mf_json_next_value(&scanner, &event) != MF_JSON_OK || scanner.at < name)
            continue;
        const int64_t pid = mf_json_to_decimal(mf_json_get(event, "pid"), 0);
        add_sample(ctx, samples,
                   (clock_sample){mf_json_to_decimal(mf_json_get(event, "ts"), 3),
                                  pid & PID_DEVICE_MASK,
                                  mf_json_to_real(mf_json_get(mf_json_get(event, "args"), "MHz"))});
        return;
    }
}

/* A timeline has few such events, and a search for their name is many times faster than parsing it
 * again. Each window begins with the end of the last, so that no event is cut. */
static void search_timeline(mf_context *ctx, const char *path, clock_samples *samples)
{
    mf_stream *stream = NULL;
    if (mf_stream_open(ctx, path, &stream) != MF_OK) {
        mf_recover(ctx);
        return;
    }
    mf_buffer window = mf_buffer_create(ctx);
    for (size_t searched_bytes = 0, got = READ_BYTES; got == READ_BYTES;) {
        got = mf_stream_read(stream, mf_buffer_reserve(&window, READ_BYTES), READ_BYTES);
        window.size_bytes += got;
        mf_json_scan_buffer(&window);
        const char *end = window.data + window.size_bytes;
        const char *limit = got == READ_BYTES ? end - EVENT_BYTES : end;
        for (const char *at = window.data + searched_bytes;
             (at = memmem(at, (size_t)(end - at), COUNTER_NAME, strlen(COUNTER_NAME))) != NULL &&
             at < limit;
             at++)
            read_event(ctx, &window, at, samples);
        if (got == READ_BYTES) {
            memmove(window.data, end - 2 * EVENT_BYTES, 2 * EVENT_BYTES);
            window.size_bytes = 2 * EVENT_BYTES;
            searched_bytes = EVENT_BYTES;
        }
    }
    /* The input has reported any damage. */
    if (mf_stream_close(stream) != MF_OK)
        mf_recover(ctx);
    mf_buffer_close(&window);
}

clock_samples read_clock_samples(mf_context *ctx, const mf_ascend_profile *profile)
{
    clock_samples samples = {0};
    if (profile->database) {
        mf_database database = mf_database_open(ctx, profile->database);
        sqlite3_stmt *query =
            mf_database_has_table(&database, "AICORE_FREQ")
                ? mf_database_query(&database,
                                    "SELECT timestampNs, deviceId, freq FROM AICORE_FREQ")
                : NULL;
        while (query && mf_database_next(&database, query))
            add_sample(ctx, &samples,
                       (clock_sample){mf_database_int(query, 0), mf_database_int(query, 1),
                                      mf_database_real(query, 2)});
        mf_database_close_quietly(&database);
    }
    const bool may_have_counter = samples.count == 0 && mf_metadata_value(ctx, "events.C");
    for (size_t i = 0; may_have_counter && i < profile->timelines.count; i++)
        search_timeline(ctx, profile->timelines.items[i], &samples);
    return samples;
}

double read_rated_mhz(mf_context *ctx, const mf_ascend_profile *profile)
{
    if (profile->devices.count == 0)
        return 0;
    const mf_ascend_device *first = profile->devices.items;
    mf_json_value info = {0};
    if (mf_json_load(ctx, mf_format(ctx, "%s/info.json.%lld", first->folder, (long long)first->id),
                     &info) != MF_OK) {
        mf_recover(ctx);
        return 0;
    }
    const mf_json_value list = mf_json_get(info, "DeviceInfo");
    mf_json_items devices = mf_json_items_of(&list);
    const double mhz = mf_json_advance(&devices)
                           ? mf_json_to_real(mf_json_get(devices.value, "aic_frequency"))
                           : 0;
    return mhz > 0 ? mhz : 0;
}
