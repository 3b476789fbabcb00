#include "scale/relay.h"

#include "host/call.h"
#include "host/installation.h"
#include "scale/parcel.h"
#include "scale/relay_protocol.h"
#include <errno.h>
#include <fcntl.h>
#include <moeflow/sdk.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static mf_status spawn_relay(mf_context *ctx, const char *program, relay *self)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return mf_fail(ctx, "cannot make a socket: %s", mf_errno_text(ctx, errno));
    char *const arguments[] = {mf_format(ctx, "%s", program), mf_format(ctx, "%d", ends[1]), NULL};
    fcntl(ends[1], F_SETFD, 0);
    const int error_number = posix_spawn(&self->pid, program, NULL, NULL, arguments, environ);
    close(ends[1]);
    self->socket = ends[0];
    if (error_number == 0)
        return MF_OK;
    close(ends[0]);
    return mf_fail(ctx, "cannot start %s: %s", program, mf_errno_text(ctx, error_number));
}

mf_status relay_start(mf_context *ctx, relay *self)
{
    *self = (relay){.ctx = ctx};
    const char *program = installed_path(ctx, MOEFLOW_RELAY_PATH);
    if (!mf_is_file(program)) {
        mf_hint(ctx, "build it where the cluster's MPI is installed, or use --shard I/N");
        return mf_bad_config(ctx, NULL, "--mpi: this moeflow was built without MPI");
    }
    MF_TRY(spawn_relay(ctx, program, self));
    relay_reply reply;
    if (recv(self->socket, &reply, sizeof reply, 0) != sizeof reply) {
        relay_stop(self);
        mf_hint(ctx, "install the MPI that moeflow was built with, and start the command with its "
                     "mpirun or with srun; or use --shard I/N");
        return mf_fail(ctx, "MPI did not start");
    }
    self->own_process = (size_t)reply.own_process;
    self->process_count = (size_t)reply.process_count;
    return MF_OK;
}

void relay_stop(relay *self)
{
    shutdown(self->socket, SHUT_RDWR);
    close(self->socket);
    waitpid(self->pid, NULL, 0);
}

static mf_status move_file(const relay *self, relay_action action, size_t process, const char *path)
{
    relay_request request = {.action = action, .process = (int32_t)process};
    relay_reply reply;
    (void)snprintf(request.path, sizeof request.path, "%s", path);
    if (send(self->socket, &request, sizeof request, MSG_NOSIGNAL) != sizeof request ||
        recv(self->socket, &reply, sizeof reply, 0) != sizeof reply)
        return mf_fail(self->ctx, "MPI has ended; the launcher's messages say why");
    if (reply.error_number == 0)
        return MF_OK;
    mf_hint(self->ctx, "set TMPDIR to a folder with free space on every node");
    return mf_fail(self->ctx, "cannot exchange a file with process %zu: %s", process,
                   mf_errno_text(self->ctx, reply.error_number));
}

mf_status relay_pack(const relay *self, store *message, const char **path)
{
    if (!store_find(message, JOURNAL_TABLE))
        store_add(message, journal_create());
    *path = staging_scratch_path(self->ctx, call_of(self->ctx)->staging);
    return parcel_save(self->ctx, message, *path);
}

mf_status relay_send(const relay *self, size_t process, const char *path)
{
    return move_file(self, RELAY_SEND, process, path);
}

mf_status relay_receive(const relay *self, size_t process, store *message)
{
    const char *path = staging_scratch_path(self->ctx, call_of(self->ctx)->staging);
    mf_status status = move_file(self, RELAY_RECEIVE, process, path);
    if (status == MF_OK && parcel_load(self->ctx, path, PARCEL_UNPACK, message) != MF_OK)
        status = mf_fail(self->ctx, "cannot use a message of process %zu", process);
    unlink(path);
    return status;
}
