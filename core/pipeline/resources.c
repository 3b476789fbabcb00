#include "pipeline/resources.h"

#include <ctype.h>
#include <moeflow/sdk.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#define MAX_JOBS 1024
#define MIN_MEMORY_BYTES (16.0 * 1024 * 1024)
#define MAX_MEMORY_BYTES 1e18

static size_t usable_core_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
    return (size_t)MF_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

/* "512M", "1.5 GB", "2GiB": powers of 1024, as job schedulers read them. */
static bool parse_size(const char *text, double *size_bytes)
{
    static const char prefixes[] = "KMGT";
    const size_t number_length = strspn(text, "0123456789.");
    if (!mf_parse_real(text, number_length, size_bytes))
        return false;
    const char *unit = text + number_length + strspn(text + number_length, " ");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        *size_bytes *= (double)(INT64_C(1) << (10 * (prefix - prefixes + 1)));
        unit += unit[1] == 'i' ? 2 : 1;
    }
    return !*unit || strcasecmp(unit, "B") == 0;
}

static mf_status read_memory(mf_context *ctx, const mf_node *value, resources *read)
{
    double size_bytes = 0;
    if (!value)
        return MF_OK;
    if (!value->text || !parse_size(value->text, &size_bytes) || size_bytes < MIN_MEMORY_BYTES) {
        mf_hint(ctx, "write a size with its unit, such as 512M or 4G");
        return mf_bad_config(ctx, value, "expected a size of 16M or more, not \"%s\"",
                             value->text ? value->text : "");
    }
    read->memory_bytes = (size_t)MF_MIN(size_bytes, MAX_MEMORY_BYTES);
    return MF_OK;
}

static mf_status read_shard(mf_context *ctx, const mf_node *value, resources *read)
{
    if (!value)
        return MF_OK;
    const char *slash = strchr(value->text, '/');
    int64_t index = 0;
    int64_t count = 0;
    if (!slash || !mf_parse_int(value->text, (size_t)(slash - value->text), &index) ||
        !mf_parse_int(slash + 1, strlen(slash + 1), &count) || index < 0 || index >= count) {
        mf_hint(ctx, "shards count from 0: four of them are 0/4, 1/4, 2/4 and 3/4");
        return mf_bad_config(ctx, value, "expected I/N with I from 0 to N - 1, not \"%s\"",
                             value->text);
    }
    read->shard_index = (size_t)index;
    read->shard_count = (size_t)count;
    if (!read->uses_mpi)
        return MF_OK;
    mf_hint(ctx, "use --mpi under mpirun or srun, and --shard in a job array");
    return mf_bad_config(ctx, NULL, "--shard and --mpi exclude each other");
}

mf_status resources_read(mf_context *ctx, const param_set *flags, resources *read)
{
    int64_t jobs = 0;
    MF_TRY(mf_node_int(ctx, params_value(flags, "jobs"), &jobs));
    *read =
        (resources){.job_count = MF_MIN(jobs > 0 ? (size_t)jobs : usable_core_count(), MAX_JOBS),
                    .uses_mpi = params_is_set(flags, "mpi")};
    MF_TRY(read_memory(ctx, params_value(flags, "memory"), read));
    return read_shard(ctx, params_value(flags, "shard"), read);
}
