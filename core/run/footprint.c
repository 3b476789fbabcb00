#include "run/footprint.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t footprint_bytes(pid_t pid)
{
    char text[128] = "";
    (void)snprintf(text, sizeof text, "/proc/%ld/statm", (long)pid);
    const int descriptor = open(text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    const ssize_t size_bytes = read(descriptor, text, sizeof text - 1);
    close(descriptor);
    text[MF_MAX(size_bytes, 0)] = '\0';
    const char *resident_pages = strchrnul(text, ' ');
    return strtoul(resident_pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

mf_status footprint_fail(mf_context *ctx, const char *what, size_t cap_bytes)
{
    mf_hint(ctx, "raise --memory, or analyze a smaller capture");
    return mf_fail(ctx, "%s needs more than the %zu MiB that --memory allows", what,
                   cap_bytes >> 20);
}
