#include "json_files.h"

#include <math.h>

#define MB_DECIMALS 6
#define US_DECIMALS 3
/* Down to a tenth of a picosecond, which is finer than the profiler's figures are. */
#define MS_DECIMALS 10
#define MS_SCALE 1e10
#define MAX_SCALED 9e18
/* A smaller size is written with an exponent. */
#define MIN_PLAIN_BYTES 100

/* Fixed decimals are many times faster to write than the shortest form of a double. */
static void put_scaled(mf_buffer *out, double value, double scale, unsigned decimals)
{
    if (fabs(value * scale) < MAX_SCALED)
        mf_put_decimal(out, llround(value * scale), decimals);
    else if (isfinite(value))
        mf_put_real(out, value);
    else
        mf_put(out, "null");
}

static void put_ms(mf_buffer *out, const char *lead, double time_ns)
{
    mf_put(out, lead);
    put_scaled(out, time_ns / NS_PER_MS, MS_SCALE, MS_DECIMALS);
}

static void put_ratio(mf_buffer *out, const char *lead, double ratio)
{
    mf_put(out, lead);
    put_scaled(out, ratio, RATIO_SCALE, RATIO_DECIMALS);
}

static void put_mb(mf_buffer *out, int64_t size_bytes)
{
    if (size_bytes > 0 && size_bytes < MIN_PLAIN_BYTES)
        mf_put_real(out, (double)size_bytes / BYTES_PER_MB);
    else
        mf_put_decimal(out, size_bytes, MB_DECIMALS);
}

static void put_volume(mf_buffer *out, volume moved)
{
    mf_put(out, "\"Transit Size(MB)\": ");
    put_mb(out, moved.size_bytes);
    put_ms(out, ", \"Transit Time(ms)\": ", moved.time_ns);
    put_ratio(out, ", \"Bandwidth(GB/s)\": ", bandwidth_gb_s(moved));
}

static void put_bucket(mf_buffer *out, const op_times *op, mf_hccl_transport transport)
{
    const bucket *own = &op->buckets[transport];
    mf_put(out, transport == 0 ? "\"" : ", \"");
    mf_put(out, mf_hccl_transport_name(transport));
    mf_put(out, "\": {");
    put_volume(out, own->moved);
    put_ratio(out, ", \"Large Packet Ratio\": ",
              rounded_ratio((double)own->large_count, (double)own->packet_count));
    mf_put(out, ", \"Size Distribution\": {");
    const char *lead = "\"";
    for (size_t i = 0; i < op->sizes.count && own->packet_count > 0; i++) {
        const packet_size *size = &op->sizes.items[i];
        if (size->bucket != transport)
            continue;
        mf_put(out, lead);
        put_mb(out, size->size_bytes);
        mf_put(out, "\": [");
        mf_put_int(out, size->count);
        put_ms(out, ", ", size->time_ns);
        mf_put_char(out, ']');
        lead = ", \"";
    }
    mf_put(out, "}}");
}

void put_times_member(mf_buffer *out, const char *key, const op_times *op)
{
    const mf_hccl_times *times = &op->times;
    mf_put_json_string(out, key);
    mf_put(out, ": {\"Communication Time Info\": {\"Start Timestamp(us)\": ");
    mf_put_decimal(out, times->start_ns, US_DECIMALS);
    put_ms(out, ", \"Elapse Time(ms)\": ", times->elapse_ns);
    put_ms(out, ", \"Transit Time(ms)\": ", times->transit_ns);
    put_ms(out, ", \"Wait Time(ms)\": ", times->wait_ns);
    put_ms(out, ", \"Synchronization Time(ms)\": ", times->sync_ns);
    put_ms(out, ", \"Idle Time(ms)\": ", idle_ns(times));
    put_ratio(out, ", \"Wait Time Ratio\": ",
              rounded_ratio(times->wait_ns, times->wait_ns + times->transit_ns));
    put_ratio(out, ", \"Synchronization Time Ratio\": ",
              rounded_ratio(times->sync_ns, times->sync_ns + times->transit_ns));
    mf_put(out, "}, \"Communication Bandwidth Info\": {");
    for (mf_hccl_transport transport = 0; transport < BUCKET_COUNT; transport++)
        put_bucket(out, op, transport);
    mf_put(out, "}}");
}

void put_matrix_member(mf_buffer *out, const char *key, const op_matrix *op)
{
    mf_put_json_string(out, key);
    mf_put(out, ": {");
    for (size_t i = 0; i < op->links.count; i++) {
        const link_figures *link = &op->links.items[i];
        mf_put(out, i == 0 ? "\"" : ", \"");
        mf_put_int(out, link->src_rank);
        mf_put_char(out, '-');
        mf_put_int(out, link->dst_rank);
        mf_put(out, "\": {\"Transport Type\": ");
        mf_put_json_string(out, link_transport_name(link));
        mf_put(out, ", ");
        put_volume(out, link->moved);
        mf_put_char(out, '}');
    }
    mf_put_char(out, '}');
}
