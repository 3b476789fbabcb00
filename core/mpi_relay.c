/* moeflow-mpi: moves files between the processes of a job, and is all of moeflow that links MPI.
 * Being a program of its own, it leaves moeflow free to fork, which is not safe after MPI_Init, and
 * to run where MPI is not installed. */
#include "scale/relay_protocol.h"
#include <errno.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>

#define BLOCK_BYTES (1 << 20)
#define FIRST_PAUSE_NS 10000
#define LONGEST_PAUSE_NS 5000000

/* A file is any number of blocks, then the sender's error number. */
enum { TAG_BLOCK = 1, TAG_END = 2 };

static char block[BLOCK_BYTES];

/* MPI's own waits spin, and would take a core from the workers for as long as they read. */
static void sleep_until_complete(MPI_Request request)
{
    int is_complete = 0;
    for (long pause_ns = FIRST_PAUSE_NS;;
         pause_ns += pause_ns < LONGEST_PAUSE_NS ? pause_ns / 4 : 0) {
        MPI_Request_get_status(request, &is_complete, MPI_STATUS_IGNORE);
        if (is_complete)
            return;
        nanosleep(&(struct timespec){.tv_nsec = pause_ns}, NULL);
    }
}

static void send_bytes(const void *data, size_t size_bytes, int process, int tag)
{
    MPI_Request request;
    MPI_Isend(data, (int)size_bytes, MPI_BYTE, process, tag, MPI_COMM_WORLD, &request);
    sleep_until_complete(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int32_t send_file(const char *path, int process)
{
    FILE *file = fopen(path, "rbe");
    for (size_t size_bytes = 0; file && (size_bytes = fread(block, 1, sizeof block, file)) > 0;)
        send_bytes(block, size_bytes, process, TAG_BLOCK);
    const int32_t error_number = !file ? errno : ferror(file) ? EIO : 0;
    if (file)
        (void)fclose(file);
    send_bytes(&error_number, sizeof error_number, process, TAG_END);
    return error_number;
}

/* Takes every block even when it cannot keep them, so that the sender goes on. */
static int32_t receive_file(const char *path, int process)
{
    FILE *file = fopen(path, "wbe");
    int32_t error_number = file ? 0 : errno;
    for (;;) {
        MPI_Request request;
        MPI_Status status;
        int size_bytes = 0;
        MPI_Irecv(block, sizeof block, MPI_BYTE, process, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
        sleep_until_complete(request);
        MPI_Wait(&request, &status);
        MPI_Get_count(&status, MPI_BYTE, &size_bytes);
        if (status.MPI_TAG == TAG_END)
            break;
        if (error_number == 0 && fwrite(block, (size_t)size_bytes, 1, file) != 1)
            error_number = errno;
    }
    if (file && fclose(file) != 0 && error_number == 0)
        error_number = errno;
    if (error_number == 0)
        memcpy(&error_number, block, sizeof error_number);
    return error_number;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fputs("moeflow starts this program itself: use `moeflow COMMAND --mpi`\n", stderr);
        return 2;
    }
    const int socket = (int)strtol(argv[1], NULL, 10);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    MPI_Init(NULL, NULL);
    relay_reply reply = {0};
    MPI_Comm_rank(MPI_COMM_WORLD, &reply.own_process);
    MPI_Comm_size(MPI_COMM_WORLD, &reply.process_count);
    relay_request request;
    while (send(socket, &reply, sizeof reply, MSG_NOSIGNAL) == sizeof reply &&
           recv(socket, &request, sizeof request, 0) == sizeof request)
        reply.error_number = request.action == RELAY_SEND
                                 ? send_file(request.path, request.process)
                                 : receive_file(request.path, request.process);
    MPI_Finalize();
    return 0;
}
