#include "cli/commands.h"
#include "host/installation.h"
#include <signal.h>

int main(int argc, char **argv)
{
    /* A closed pipe and a file size limit are write errors, which are reported. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    call *own_call = call_create(NULL);
    mf_context *ctx = &own_call->ctx;
    ctx->data_dir = installed_data_dir(ctx);
    mf_texts command_line = {0};
    for (int i = 1; i < argc; i++)
        *MF_PUSH(ctx, &command_line) = argv[i];
    const exit_code code = command_dispatch(ctx, &command_line);
    call_destroy(own_call);
    return (int)code;
}
