#include <errno.h>
#include <fcntl.h>
#include <moeflow/sdk/general/child.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define POLL_MS 10
/* How long a process that outlives the program may keep its output open. */
#define LINGER_MS 250

/* Indexed by the program's descriptor: standard input, output and error. */
enum { STREAM_COUNT = 3 };

/* The program runs in a process group of its own, so that a time-out reaches its children. That
 * puts it out of reach of Ctrl-C, so the group's leader is a guard that kills the group when this
 * process ends in any way. */
typedef struct group_guard {
    pid_t pid;
    int lifeline;
} group_guard;

typedef struct child {
    pid_t pid;
    struct pollfd streams[STREAM_COUNT]; /* our ends; -1 once closed */
    mf_bytes unsent;
    size_t max_output_bytes;
    mf_child_result result;
} child;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void close_once(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void kill_and_reap(pid_t pid)
{
    kill(pid, SIGKILL);
    while (waitpid(pid, NULL, 0) < 0 && errno == EINTR) {
    }
}

/* Other threads ran at the fork, so only async-signal-safe calls are allowed here. */
__attribute__((noreturn)) static void guard_group(const int lifeline[2])
{
    char byte = 0;
    close(lifeline[1]);
    if (setpgid(0, 0) == 0 && read(lifeline[0], &byte, 1) == 0)
        kill(0, SIGKILL);
    _exit(0);
}

/* This and the functions below that return an int give 0 or an errno value. */
static int start_guard(group_guard *guard)
{
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return errno;
    sigset_t all_signals;
    sigset_t previous;
    sigfillset(&all_signals); /* the host's handlers must not run in the guard */
    pthread_sigmask(SIG_SETMASK, &all_signals, &previous);
    guard->pid = fork();
    if (guard->pid == 0)
        guard_group(lifeline);
    const int error_number = guard->pid < 0 ? errno : 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    close(lifeline[0]);
    guard->lifeline = lifeline[1];
    if (guard->pid > 0)
        setpgid(guard->pid, guard->pid); /* the group must exist before the program joins it */
    return error_number;
}

static int spawn(pid_t *pid, const char *const *arguments, const int ends[STREAM_COUNT],
                 pid_t group)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int error_number = 0;
    for (int i = ends[STDIN_FILENO] < 0; i < STREAM_COUNT && error_number == 0; i++)
        error_number = posix_spawn_file_actions_adddup2(&actions, ends[i], i);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals); /* above all SIGPIPE, which the host ignores */
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setpgroup(&attributes, group);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);
    if (error_number == 0)
        error_number = posix_spawnp(pid, arguments[0], &actions, &attributes,
                                    (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error_number;
}

static int start_program(child *self, const char *const *arguments, pid_t group)
{
    int their_ends[STREAM_COUNT] = {-1, -1, -1};
    int error_number = 0;
    for (int i = self->unsent.data == NULL; i < STREAM_COUNT; i++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) {
            error_number = errno;
            break;
        }
        const bool is_input = i == STDIN_FILENO;
        their_ends[i] = ends[!is_input];
        self->streams[i] = (struct pollfd){ends[is_input], is_input ? POLLOUT : POLLIN};
        fcntl(self->streams[i].fd, F_SETFL, O_NONBLOCK);
    }
    if (error_number == 0)
        error_number = spawn(&self->pid, arguments, their_ends, group);
    for (int i = 0; i < STREAM_COUNT; i++)
        close_once(&their_ends[i]);
    return error_number;
}

static bool is_final_failure(ssize_t result)
{
    return result < 0 && errno != EAGAIN && errno != EINTR;
}

/* A program that does not read its input is no error. */
static void send_input(child *self)
{
    int *descriptor = &self->streams[STDIN_FILENO].fd;
    const ssize_t sent = write(*descriptor, self->unsent.data, self->unsent.size);
    if (sent > 0)
        self->unsent = (mf_bytes){self->unsent.data + sent, self->unsent.size - (size_t)sent};
    if (self->unsent.size == 0 || is_final_failure(sent))
        close_once(descriptor);
}

/* True when some of what was read had to be dropped. */
static bool receive(int *descriptor, mf_buffer *into, size_t max_bytes)
{
    char block[16384];
    const ssize_t received = read(*descriptor, block, sizeof block);
    if (received == 0 || is_final_failure(received))
        close_once(descriptor);
    if (received <= 0)
        return false;
    const size_t kept = MF_MIN((size_t)received, max_bytes - into->size_bytes);
    mf_put_bytes(into, block, kept);
    return kept < (size_t)received;
}

static void exchange(child *self)
{
    struct pollfd *streams = self->streams;
    if (poll(streams, STREAM_COUNT, POLL_MS) <= 0)
        return;
    if (streams[STDIN_FILENO].revents)
        send_input(self);
    if (streams[STDOUT_FILENO].revents &&
        receive(&streams[STDOUT_FILENO].fd, &self->result.output, self->max_output_bytes))
        self->result.is_output_cut = true;
    if (streams[STDERR_FILENO].revents)
        receive(&streams[STDERR_FILENO].fd, &self->result.errors, self->max_output_bytes);
}

static int supervise(child *self, pid_t group, int64_t timeout_ms)
{
    const int64_t started_ms = now_ms();
    pid_t ended = 0;
    while ((ended = waitpid(self->pid, &self->result.wait_status, WNOHANG)) == 0) {
        if (timeout_ms >= 0 && now_ms() - started_ms >= timeout_ms) {
            self->result.timed_out = true;
            kill(-group, SIGKILL);
            kill_and_reap(self->pid); /* it may have left the group */
            return 0;
        }
        exchange(self);
    }
    if (ended < 0)
        return errno;
    close_once(&self->streams[STDIN_FILENO].fd);
    const int64_t ended_ms = now_ms();
    while ((self->streams[STDOUT_FILENO].fd >= 0 || self->streams[STDERR_FILENO].fd >= 0) &&
           (timeout_ms < 0 || now_ms() - ended_ms < LINGER_MS))
        exchange(self);
    return 0;
}

mf_child_result mf_run_child(mf_context *ctx, const mf_child_spec *spec)
{
    child self = {.streams = {{-1}, {-1}, {-1}},
                  .unsent = {spec->input, spec->input ? strlen(spec->input) : 0},
                  .max_output_bytes = spec->max_output_bytes,
                  .result = {.output = mf_buffer_create(ctx), .errors = mf_buffer_create(ctx)}};
    group_guard guard = {-1, -1};
    int error_number = start_guard(&guard);
    if (error_number == 0)
        error_number = start_program(&self, spec->arguments, guard.pid);
    if (error_number == 0)
        error_number = supervise(&self, guard.pid, spec->timeout_ms);
    for (int i = 0; i < STREAM_COUNT; i++)
        close_once(&self.streams[i].fd);
    /* The guard goes first: a server that the program started on purpose may live on. */
    if (guard.pid > 0)
        kill_and_reap(guard.pid);
    close_once(&guard.lifeline);
    self.result.error_number = error_number;
    return self.result;
}
