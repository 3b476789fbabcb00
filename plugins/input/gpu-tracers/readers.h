/* The readers of each file format. */
#ifndef GPU_TRACERS_READERS_H
#define GPU_TRACERS_READERS_H

#include "capture.h"

#include <moeflow/sdk/general/database.h>

int probe_nsys(mf_context *ctx, const char *path);
mf_status read_nsys(mf_context *ctx, const char *path, capture *into);

/* The layouts of the payloads that NCCL attaches to its NVTX ranges. */
typedef struct payload_schemas {
    mf_groups keys;
    MF_VECTOR(collective_facts) offsets; /* of each fact in a payload */
} payload_schemas;

payload_schemas read_payload_schemas(mf_database *database);
/* False for a blob of another kind. */
bool read_payload(const payload_schemas *schemas, mf_bytes blob, collective_facts *facts);

bool is_rocpd(mf_context *ctx, const char *path);
mf_status read_rocpd(mf_context *ctx, const char *path, capture *into);
bool is_rocprof_json(mf_context *ctx, const char *path);
mf_status read_rocprof_json(mf_context *ctx, const char *path, capture *into);
bool is_rocprof_csv(mf_context *ctx, const char *path);
mf_status read_rocprof_csv(mf_context *ctx, const char *path, capture *into);

/* Shared by the three forms of rocprofv3. Its grids count work-items. */
void add_rocm_kernel(mf_context *ctx, capture *into, gpu_task *task, const int64_t workgroup[3]);
/* `direction` is such as MEMORY_COPY_HOST_TO_DEVICE. A CPU is the device MF_NULL_INT. */
void add_rocm_copy(mf_context *ctx, capture *into, gpu_task *task, const char *direction,
                   int64_t source_device, int64_t target_device);
/* By the tracing domain, such as HIP_RUNTIME_API: a call, a range, or nothing. */
void add_rocm_region(mf_context *ctx, capture *into, const host_span *span, const char *domain,
                     mf_str name, int64_t correlation);

#endif
