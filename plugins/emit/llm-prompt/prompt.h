/* The text of llm_prompt.md. */
#ifndef LLM_PROMPT_H
#define LLM_PROMPT_H

#include <moeflow/sdk.h>

/* Leaves room for the instructions and the headline, in any language. */
#define MIN_PROMPT_BYTES 4096

/* Shows less until the text fits `max_bytes`. For both limits, 0 means none. */
const char *build_prompt(mf_context *ctx, size_t top_n, size_t max_bytes);

#endif
