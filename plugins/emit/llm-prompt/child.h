/* Running a program with text on its standard input, under a time limit. */
#ifndef LLM_CHILD_H
#define LLM_CHILD_H

#include <moeflow/sdk.h>

/* Of each output stream. The rest is read and dropped. */
#define MAX_OUTPUT_BYTES ((size_t)1024 * 1024)

typedef struct child_result {
    int error_number; /* not 0 when the program could not be run */
    bool timed_out;   /* then it and its children have been killed */
    int wait_status;
    mf_buffer output, errors;
    bool is_output_cut;
} child_result;

/* `arguments` ends with NULL; the first is looked up in PATH. SIGPIPE must be ignored. */
child_result run_child(mf_context *ctx, const char *const *arguments, const char *input,
                       int64_t timeout_ms);

#endif
