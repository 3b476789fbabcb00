/* Both ends of the extension in moeflow/draft/nested_run.h. */
#ifndef CORE_RUN_NESTED_H
#define CORE_RUN_NESTED_H

#include "run/run.h"
#include <moeflow/draft/nested_run.h>

extern const mf_nested_run nested_run_functions;

/* Whether those functions started this process. */
bool nested_is_request(const mf_texts *command_line);
exit_code nested_serve(mf_context *ctx, const mf_texts *command_line);

#endif
