/* Running another program and collecting its output. It is killed, with its children, when the
 * calling process ends. */
#ifndef MOEFLOW_SDK_CHILD_H
#define MOEFLOW_SDK_CHILD_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

#define MF_NO_TIMEOUT (-1)

typedef struct mf_child_spec {
    const char *const *arguments; /* ends with NULL; the first is looked up in PATH */
    const char *input;            /* NULL passes on our own standard input */
    int64_t timeout_ms;
    size_t max_output_bytes; /* of each output stream; the rest is read and dropped */
} mf_child_spec;

typedef struct mf_child_result {
    int error_number; /* not 0 when the program could not be run */
    bool timed_out;   /* then it and its children have been killed */
    int wait_status;
    mf_buffer output, errors;
    bool is_output_cut;
} mf_child_result;

mf_child_result mf_run_child(mf_context *ctx, const mf_child_spec *spec);

MF_END_DECLS

#endif
