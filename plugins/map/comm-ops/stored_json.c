/* communication.json and communication_matrix.json: flat from msprof, by step from PyTorch. */
#include "stored.h"

#include <moeflow/sdk/general/json_file.h>
#include <string.h>

#define MICRO_DECIMALS 6 /* from milliseconds to nanoseconds, and from megabytes to bytes */
#define NS_PER_MS 1e6

typedef void entry_reader(stored_results *self, const stored_key *key, const mf_json_value *entry);

static int64_t millionths_at(mf_json_value object, const char *key)
{
    return mf_json_to_decimal(mf_json_get(object, key), MICRO_DECIMALS);
}

static mf_hccl_transport transport_of(const mf_json_value *name)
{
    for (mf_hccl_transport known = 0; known < MF_HCCL_TRANSPORT_COUNT; known++) {
        if (mf_json_is(name, mf_hccl_transport_name(known)))
            return known;
    }
    return MF_HCCL_SDMA;
}

/* Returns the bytes. The distributions, unlike the sums, count nothing twice. */
static int64_t read_distribution(stored_results *self, const stored_key *key,
                                 mf_hccl_transport transport, mf_json_value sizes)
{
    double size_bytes = 0;
    for (mf_json_items size = mf_json_items_of(&sizes); mf_json_advance(&size);) {
        mf_json_items pair = mf_json_items_of(&size.value);
        const int64_t packet_bytes = mf_json_to_decimal(size.key, MICRO_DECIMALS);
        const int64_t count = mf_json_advance(&pair) ? mf_json_to_decimal(pair.value, 0) : -1;
        const double time_ms = mf_json_advance(&pair) ? mf_json_to_real(pair.value) : -1;
        stored_add_packets(self, key, transport, packet_bytes, count, time_ms * NS_PER_MS);
        size_bytes += (double)MF_MAX(packet_bytes, 0) * (double)MF_MAX(count, 0);
    }
    return rounded(size_bytes);
}

static void read_op(stored_results *self, const stored_key *key, const mf_json_value *entry)
{
    const mf_json_value times = mf_json_get(*entry, "Communication Time Info");
    const mf_json_value buckets = mf_json_get(*entry, "Communication Bandwidth Info");
    op_figures figures = {.start_ns =
                              mf_json_to_decimal(mf_json_get(times, "Start Timestamp(us)"), 3),
                          .elapse_ns = millionths_at(times, "Elapse Time(ms)"),
                          .transit_ns = millionths_at(times, "Transit Time(ms)"),
                          .wait_ns = millionths_at(times, "Wait Time(ms)"),
                          .sync_ns = millionths_at(times, "Synchronization Time(ms)")};
    for (mf_json_items bucket = mf_json_items_of(&buckets); mf_json_advance(&bucket);)
        figures.size_bytes = mf_add_ns(
            figures.size_bytes, read_distribution(self, key, transport_of(&bucket.key),
                                                  mf_json_get(bucket.value, "Size Distribution")));
    stored_add_op(self, key, figures);
}

static void read_links(stored_results *self, const stored_key *key, const mf_json_value *entry)
{
    for (mf_json_items link = mf_json_items_of(entry);
         entry->kind == MF_JSON_OBJECT && mf_json_advance(&link);) {
        const char *ranks = link.key.text;
        const char *dash = memchr(ranks, '-', link.key.size_bytes);
        const size_t src_bytes = dash ? (size_t)(dash - ranks) : 0;
        int64_t src = -1;
        int64_t dst = -1;
        if (!dash || !mf_parse_int(ranks, src_bytes, &src) ||
            !mf_parse_int(dash + 1, link.key.size_bytes - src_bytes - 1, &dst))
            src = -1;
        const mf_json_value transport = mf_json_get(link.value, "Transport Type");
        stored_add_link(
            self, key, src, dst,
            (traffic){transport_of(&transport), millionths_at(link.value, "Transit Size(MB)"),
                      mf_json_to_real(mf_json_get(link.value, "Transit Time(ms)")) * NS_PER_MS});
    }
}

static bool is_step_key(const char *name)
{
    return mf_starts_with(name, "step") && !strchr(name, '@');
}

/* `step` is NULL at the top level. */
static void read_entries(stored_results *self, const mf_json_value *object, const char *step,
                         entry_reader *read_entry)
{
    mf_buffer name = mf_buffer_create(self->out->ctx);
    for (mf_json_items it = mf_json_items_of(object);
         object->kind == MF_JSON_OBJECT && mf_json_advance(&it);) {
        name.size_bytes = 0;
        mf_json_put_text(&name, &it.key);
        const char *text = mf_buffer_text(&name);
        if (step ? mf_list_contains("p2p,collective", text) : is_step_key(text)) {
            read_entries(self, &it.value, step ? step : text, read_entry);
        } else if (!mf_starts_with(text, "Total ")) {
            char *joint = strrchr(name.data, '@');
            if (joint)
                *joint = '\0';
            const stored_key key = stored_key_of(self, text, joint ? joint + 1 : NULL, step);
            read_entry(self, &key, &it.value);
        }
    }
    mf_buffer_close(&name);
}

static mf_status read_file(stored_results *self, const char *path, entry_reader *read_entry)
{
    mf_context *ctx = self->out->ctx;
    mf_json_value root = {0};
    if (!path)
        return MF_OK;
    MF_TRY(mf_json_load(ctx, path, &root));
    if (root.kind != MF_JSON_OBJECT)
        return mf_fail(ctx, "%s: expected a JSON object of ops or of steps", path);
    read_entries(self, &root, NULL, read_entry);
    return MF_OK;
}

mf_status read_stored_json(stored_results *self, const char *times_path, const char *matrix_path)
{
    MF_TRY(read_file(self, times_path, read_op));
    return read_file(self, matrix_path, read_links);
}
