#ifndef HTML_SCRIPT_WORDS_H
#define HTML_SCRIPT_WORDS_H

#include <moeflow/sdk.h>

/* The constant WORDS. The script has no words of its own; it fills in {0}, {1} and {2}. */
void put_script_words(mf_buffer *out);

#endif
