/* The process's interned strings. Safe on any thread; reading takes no lock. */
#ifndef CORE_HOST_STRING_POOL_H
#define CORE_HOST_STRING_POOL_H

#include <moeflow/types.h>

mf_str string_intern_bytes(const char *text, size_t size_bytes);
mf_str string_intern(const char *text); /* NULL gives MF_NULL_STR */
const char *string_text(mf_str id);     /* NULL for MF_NULL_STR */
size_t string_count(void);
/* A copy that lasts as long as the process. */
const char *string_keep(const char *text);

#endif
