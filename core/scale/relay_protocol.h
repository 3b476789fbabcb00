/* Between moeflow and moeflow-mpi, its relay: one packet per request and one per reply, on a socket
 * whose number is the relay's argument. The relay starts with a reply, and ends when the socket is
 * closed. */
#ifndef CORE_SCALE_RELAY_PROTOCOL_H
#define CORE_SCALE_RELAY_PROTOCOL_H

#include <limits.h>
#include <stdint.h>

typedef enum relay_action { RELAY_SEND = 1, RELAY_RECEIVE = 2 } relay_action;

/* Moves one file to or from another process. */
typedef struct relay_request {
    int32_t action, process;
    char path[PATH_MAX];
} relay_request;

typedef struct relay_reply {
    int32_t error_number, own_process, process_count;
} relay_reply;

#endif
