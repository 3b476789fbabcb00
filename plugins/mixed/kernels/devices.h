/* The device of a capture, and its peaks. */
#ifndef KERNELS_DEVICES_H
#define KERNELS_DEVICES_H

#include "tensors.h"

#include <moeflow/sdk/vendor/kernel_launches.h>

/* Where a figure comes from. A later origin overrules an earlier one. */
typedef enum origin { ORIGIN_NONE, ORIGIN_TABLE, ORIGIN_CAPTURE, ORIGIN_OPTION } origin;

typedef struct figure {
    double value; /* NaN when unknown */
    origin origin;
} figure;

typedef enum recognition { UNRECOGNIZED, BY_OPTION, BY_NAME, BY_CLOCK, BY_SIZE } recognition;

typedef struct device {
    const char *name;     /* NULL when nothing names it */
    const mf_node *entry; /* of the catalog, or NULL */
    recognition recognition;
    const char *lookalikes;      /* other devices that fit the capture, or NULL */
    double other_bandwidth_gb_s; /* of a lookalike whose memory is much faster or slower, or NaN */
    figure cores, clock_mhz, bandwidth_gb_s, tflops[PEAK_NONE + 1];
} device;

typedef struct device_catalog {
    MF_VECTOR(const mf_node *) entries;
    MF_VECTOR(const mf_node *) source_lists;
    const mf_node *cube;
    device asked; /* what the options say */
} device_catalog;

/* From the call's options. */
mf_status devices_load(mf_context *ctx, device_catalog *catalog);
const char *device_names(mf_context *ctx, const device_catalog *catalog);
/* `launches` may be NULL, and `memory_bytes` NaN. */
device device_of(mf_context *ctx, const device_catalog *catalog, const mf_launches *launches,
                 double memory_bytes);

extern const mf_table_decl roofs_table;
/* Adds the roofs of a part of the device that has `share` of its cores. */
void device_add_roofs(mf_context *ctx, const device_catalog *catalog, const device *of,
                      mf_str partition, double share);

#endif
