/* What to try, in sentences that name the thread, the CPU and the command. */
#ifndef HOST_ADVICE_H
#define HOST_ADVICE_H

#include "tables.h"

/* Hands out the least busy CPUs of one trace, each to one thread. */
typedef struct advisor {
    mf_context *ctx;
    MF_VECTOR(int64_t) quiet_cpus; /* least busy first */
    MF_VECTOR(int64_t) taken_by;   /* beside them: a tid, or MF_NULL_INT */
    bool is_saturated;             /* there are several CPUs, and none is quiet */
} advisor;

/* From the trace's rows of host_cpus. */
advisor advisor_create(mf_context *ctx, const records *cpus);

/* The kernel's own threads, which users can neither pin nor tune. */
bool is_kernel_thread(const char *comm);

/* "python3 (3178231)", from the columns tid and comm, or by_tid and by_comm. */
const char *thread_text(record from);
const char *holder_text(record from);
/* "IRQ 44 (eth0)", from the columns irq_kind, irq_number and irq_name. */
const char *irq_text(record from);

/* `crowded_cpu` may be MF_NULL_INT. */
const char *advise_pinning(advisor *self, int64_t tid, int64_t crowded_cpu);
/* `hold` has the columns tid, by_tid, by_comm and cpu. */
const char *advise_on_holder(advisor *self, record hold);
/* `hit` has the columns tid and cpu, and those of an interrupt. */
const char *advise_on_irq(advisor *self, record hit);

#endif
