/* Messages between the processes of an MPI job. Each is a parcel, and so has a journal. */
#ifndef CORE_SCALE_RELAY_H
#define CORE_SCALE_RELAY_H

#include "host/store.h"
#include <sys/types.h>

#define LEADER 0

typedef struct relay {
    mf_context *ctx;
    int socket;
    pid_t pid;
    size_t own_process, process_count;
    bool has_ended; /* the leader's last message has been sent or received */
} relay;

/* Both wait for every process of the job to do the same. */
mf_status relay_start(mf_context *ctx, relay *self);
void relay_stop(relay *self);

/* Packs a message once, to send it to any number of processes; then the caller removes it. */
mf_status relay_pack(const relay *self, store *message, const char **path);
mf_status relay_send(const relay *self, size_t process, const char *path);
mf_status relay_receive(const relay *self, size_t process, store *message);

#endif
