#include "cli/commands.h"
#include "host/installation.h"
#include "run/nested.h"
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

/* Otherwise the next file to be opened would take a closed stream's number, and its output. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return;
    }
}

int main(int argc, char **argv)
{
    fill_closed_streams();
#ifdef M_MMAP_THRESHOLD
    /* Left alone, glibc raises this limit, and then keeps the large blocks that calls free. */
    mallopt(M_MMAP_THRESHOLD, 256 * 1024);
#endif
    /* A closed pipe and a file size limit are write errors, which are reported. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    call *own_call = call_create(NULL);
    mf_context *ctx = &own_call->ctx;
    ctx->data_dir = installed_data_dir(ctx);
    mf_texts command_line = {0};
    for (int i = 1; i < argc; i++)
        *MF_PUSH(ctx, &command_line) = argv[i];
    const exit_code code = nested_is_request(&command_line) ? nested_serve(ctx, &command_line)
                                                            : command_dispatch(ctx, &command_line);
    call_destroy(own_call);
    return (int)code;
}
