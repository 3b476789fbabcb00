/* The exit codes of moeflow-unpack. */
#ifndef CORE_RUN_UNPACK_PROTOCOL_H
#define CORE_RUN_UNPACK_PROTOCOL_H

typedef enum unpack_exit {
    UNPACK_DONE = 0,
    UNPACK_DAMAGED = 1,
    UNPACK_NO_ROOM = 2,
    UNPACK_TOO_LARGE = 3,
    UNPACK_TOO_MANY = 4
} unpack_exit;

#endif
