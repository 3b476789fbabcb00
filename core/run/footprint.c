#include "run/footprint.h"

#include <fcntl.h>
#include <moeflow/sdk.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define TEXT_BYTES 4096

/* Leaves "" when there is no such file. */
static char *read_small_file(const char *path, char text[TEXT_BYTES])
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size_bytes = descriptor < 0 ? 0 : read(descriptor, text, TEXT_BYTES - 1);
    if (descriptor >= 0)
        close(descriptor);
    text[MF_MAX(size_bytes, 0)] = '\0';
    return text;
}

static size_t lesser_limit(size_t limit_bytes, size_t other_bytes)
{
    return other_bytes > 0 ? MF_MIN(limit_bytes, other_bytes) : limit_bytes;
}

/* Each line of /proc/self/cgroup is "number:controllers:path"; version 2 names no controllers. A
 * limit may be set on any group above the process's own. */
static size_t container_limit_bytes(mf_context *ctx)
{
    char text[TEXT_BYTES];
    const mf_texts lines = mf_split(ctx, read_small_file("/proc/self/cgroup", text), '\n');
    size_t limit_bytes = SIZE_MAX;
    for (size_t i = 0; i < lines.count; i++) {
        const bool is_unified = mf_starts_with(lines.items[i], "0::");
        const char *group = strchr(lines.items[i], '/');
        if (!group || (!is_unified && !strstr(lines.items[i], ":memory:")))
            continue;
        for (bool is_root = false; !is_root; group = mf_path_folder(ctx, group)) {
            const char *path =
                is_unified ? mf_format(ctx, "/sys/fs/cgroup%s/memory.max", group)
                           : mf_format(ctx, "/sys/fs/cgroup/memory%s/memory.limit_in_bytes", group);
            limit_bytes =
                lesser_limit(limit_bytes, strtoull(read_small_file(path, text), NULL, 10));
            is_root = mf_equal(group, "/");
        }
    }
    return limit_bytes;
}

size_t footprint_limit_bytes(mf_context *ctx, size_t cap_bytes)
{
    static const char key[] = "MemAvailable:";
    char text[TEXT_BYTES];
    size_t limit_bytes = lesser_limit(container_limit_bytes(ctx), cap_bytes);
    const char *line = strstr(read_small_file("/proc/meminfo", text), key);
    limit_bytes =
        lesser_limit(limit_bytes, line ? strtoull(line + strlen(key), NULL, 10) << 10 : 0);
    struct rlimit data;
    return getrlimit(RLIMIT_DATA, &data) == 0 ? lesser_limit(limit_bytes, data.rlim_cur)
                                              : limit_bytes;
}

size_t footprint_bytes(pid_t pid)
{
    char text[TEXT_BYTES];
    (void)snprintf(text, sizeof text, "/proc/%ld/statm", (long)pid);
    char *at = strchrnul(read_small_file(text, text), ' ');
    const size_t resident_pages = strtoul(at, &at, 10);
    const size_t file_pages = strtoul(at, NULL, 10);
    return (resident_pages - MF_MIN(file_pages, resident_pages)) * (size_t)sysconf(_SC_PAGESIZE);
}

mf_status footprint_fail(mf_context *ctx, const char *what, size_t cap_bytes)
{
    mf_hint(ctx, "raise --memory, or analyze a smaller capture");
    return mf_fail(ctx, "%s needs more than the %zu MiB that --memory allows", what,
                   cap_bytes >> 20);
}
