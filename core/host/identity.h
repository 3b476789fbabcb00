/* Telling files and texts apart. */
#ifndef CORE_HOST_IDENTITY_H
#define CORE_HOST_IDENTITY_H

#include <moeflow/sdk/general/group.h>
#include <sys/stat.h>

/* A set of files by device and inode, whatever their names. */
mf_groups identities_create(mf_context *ctx);
/* False when the file is in the set already. */
bool identity_add(mf_groups *identities, const struct stat *status);
bool identity_is_among(const mf_groups *identities, const struct stat *status);

/* Continues a hash. `text` may be NULL. */
uint64_t digest_text(const char *text, uint64_t seed);
uint64_t digest_number(uint64_t number, uint64_t seed);

#endif
