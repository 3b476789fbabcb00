/* What the three forms of rocprofv3's output have in common. */
#include "readers.h"

#include <string.h>

#define DESCRIPTOR_SUFFIX ".kd"

void add_rocm_kernel(mf_context *ctx, capture *into, gpu_task *task, const int64_t workgroup[3])
{
    const char *name = mf_text(ctx, task->name);
    if (mf_ends_with(name, DESCRIPTOR_SUFFIX))
        task->name = mf_intern_bytes(ctx, name, strlen(name) - strlen(DESCRIPTOR_SUFFIX));
    /* HIP copies and fills with kernels of its own. */
    if (mf_starts_with(name, "__amd_rocclr_copy"))
        task->kind = TASK_COPY;
    else if (mf_starts_with(name, "__amd_rocclr_fill"))
        task->kind = TASK_FILL;
    for (size_t i = 0; i < MF_COUNT_OF(task->grid); i++)
        task->grid[i] =
            task->grid[i] > 0 && workgroup[i] > 0 ? (task->grid[i] - 1) / workgroup[i] + 1 : 0;
    capture_add_task(into, task);
}

void add_rocm_copy(mf_context *ctx, capture *into, gpu_task *task, const char *direction,
                   int64_t source_device, int64_t target_device)
{
    static const char *const NAMES[2][2] = {
        {"Memcpy DtoD (Device -> Device)", "Memcpy DtoH (Device -> Host)"},
        {"Memcpy HtoD (Host -> Device)", "Memcpy HtoH (Host -> Host)"}};
    const bool is_from_host = strstr(direction, "HOST_TO") != NULL;
    task->kind = TASK_COPY;
    task->name = mf_intern(ctx, NAMES[is_from_host][strstr(direction, "TO_HOST") != NULL]);
    task->device = is_from_host ? target_device : source_device;
    task->queue = MF_NULL_INT;
    capture_add_task(into, task);
}

void add_rocm_region(mf_context *ctx, capture *into, const host_span *span, const char *domain,
                     mf_str name, int64_t correlation)
{
    const bool is_marker = mf_starts_with(domain, "MARKER_CORE");
    if (mf_starts_with(domain, "HIP_RUNTIME"))
        capture_add_call(into, span, name, correlation);
    else if (is_marker && span->start_ns == span->end_ns)
        capture_add_mark(into, span->process, mf_text(ctx, name));
    else if (is_marker || mf_starts_with(domain, "RCCL"))
        capture_add_range(into, span, mf_text(ctx, name), NULL);
}
