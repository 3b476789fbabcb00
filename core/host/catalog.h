/* Translations: YAML maps from English texts to those of the run's language. */
#ifndef CORE_HOST_CATALOG_H
#define CORE_HOST_CATALOG_H

#include <moeflow/sdk/general/call.h>

/* Loads every file of `folder`, before any thread starts. The texts are in the memory of `ctx`, so
 * forget them before that is destroyed. */
mf_status catalog_load(mf_context *ctx, const char *folder);
void catalog_forget(void);
const char *catalog_translate(const char *english);

#endif
