/* Splitting a command into words, as a POSIX shell does, but expanding nothing. */
#ifndef LLM_WORDS_H
#define LLM_WORDS_H

#include <moeflow/sdk.h>

/* False for a quote that is not closed, or a backslash at the very end. */
bool split_words(mf_context *ctx, const char *command, mf_texts *words);

#endif
