/* A mapper: each span that another one launched gains the time from the launch to its start. A
 * kernel with a short delay found its queue empty, so the device was waiting for the host.
 *
 *     moeflow query trace.json --plugin launch_delay.so \
 *         --sql 'select name, min(launch_delay_ns) from spans group by name' */
#include <moeflow/sdk.h>

static const mf_table_decl delays = {
    .name = "spans",
    .help = "How long each span was queued.",
    .flags = MF_TABLE_EXTENDS,
    .columns = MF_COLUMNS(
        MF_NS_COLUMN("launch_delay_ns", "Since the start of its latest launch; null without one.")),
};

static mf_status run(mf_context *ctx)
{
    const mf_table *links = mf_table_get(ctx, "links");
    const int64_t *launches = mf_ints(ctx, links, "from_span");
    const int64_t *launched = mf_ints(ctx, links, "to_span");
    const int64_t *starts_ns = mf_ints(ctx, mf_table_get(ctx, "spans"), "start_ns");
    int64_t *delays_ns = mf_table_create(ctx, &delays)->columns[0].ints;
    for (size_t link = 0; link < links->row_count; link++) {
        const int64_t row = launched[link];
        const int64_t delay_ns = mf_length_ns(starts_ns[launches[link]], starts_ns[row]);
        if (delays_ns[row] == MF_NULL_INT || delay_ns < delays_ns[row])
            delays_ns[row] = delay_ns;
    }
    return MF_OK;
}

static const mf_component mapper = {
    .struct_size = sizeof(mf_component),
    .kind = MF_MAPPER,
    .stage = MF_STAGE_SOURCE,
    .name = "launch-delay",
    .help = "Adds to each launched span the time since its launch.",
    .needs = MF_NEEDS({"spans", "start_ns", 0}, {"links", "from_span,to_span", 0}),
    .produces = MF_PRODUCES(&delays),
    .run = run,
};

MF_PLUGIN("1.0", &mapper)
