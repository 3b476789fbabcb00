/* A library to preload. It spoils the Nth event of a run, counted over all of its
 * processes in the file SABOTEUR_COUNTER:
 *
 *   SABOTEUR=memory:N   the Nth allocation fails
 *   SABOTEUR=disk:N     the Nth change to a file or a folder fails, as on a full disk
 *   SABOTEUR=kill:N     the command's process group gets SIGKILL at that change; int:N, SIGINT */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static atomic_long *counter;
static long spoiled_event;
static char mode;
static pid_t group;

__attribute__((constructor)) static void start(void)
{
    const char *setting = getenv("SABOTEUR");
    const char *path = getenv("SABOTEUR_COUNTER");
    const int descriptor = setting && path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return;
    counter = mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    spoiled_event = strtol(strchr(setting, ':') + 1, NULL, 10);
    mode = setting[0];
    /* Only a group that the command leads: another would hold the test as well. */
    group = getpgrp() == getpid() ? -getpid() : getpid();
}

static bool change_fails(void)
{
    if (!mode || mode == 'm' || ++*counter != spoiled_event)
        return false;
    if (mode != 'd')
        kill(group, mode == 'k' ? SIGKILL : SIGINT);
    errno = ENOSPC;
    return mode == 'd';
}

#define FORWARD(name, ...)                                                                         \
    __typeof__(&(name)) real = NULL;                                                               \
    void *symbol = dlsym(RTLD_NEXT, #name);                                                        \
    memcpy((void *)&real, (const void *)&symbol, sizeof symbol);                                   \
    return change_fails() ? -1 : real(__VA_ARGS__)

/* The C library names its parameters in its own way. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED ssize_t write(int descriptor, const void *data, size_t size_bytes)
{
    FORWARD(write, descriptor, data, size_bytes);
}

EXPORTED int mkdir(const char *path, mode_t permissions)
{
    FORWARD(mkdir, path, permissions);
}

EXPORTED int rename(const char *from, const char *to)
{
    FORWARD(rename, from, to);
}

EXPORTED int renameat2(int from_folder, const char *from, int to_folder, const char *to,
                       unsigned flags)
{
    FORWARD(renameat2, from_folder, from, to_folder, to, flags);
}

#ifndef __SANITIZE_ADDRESS__
/* NOLINTBEGIN(clang-diagnostic-reserved-identifier,readability-redundant-declaration) */
void *__libc_malloc(size_t size_bytes);
void *__libc_calloc(size_t count, size_t item_size_bytes);
void *__libc_realloc(void *block, size_t size_bytes);
/* NOLINTEND(clang-diagnostic-reserved-identifier,readability-redundant-declaration) */

static bool allocation_fails(void)
{
    if (mode != 'm' || ++*counter != spoiled_event)
        return false;
    errno = ENOMEM;
    return true;
}

EXPORTED void *malloc(size_t size_bytes)
{
    return allocation_fails() ? NULL : __libc_malloc(size_bytes);
}

EXPORTED void *calloc(size_t count, size_t item_size_bytes)
{
    return allocation_fails() ? NULL : __libc_calloc(count, item_size_bytes);
}

EXPORTED void *realloc(void *block, size_t size_bytes)
{
    return allocation_fails() ? NULL : __libc_realloc(block, size_bytes);
}
#endif
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
