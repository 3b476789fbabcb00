#include "host/identity.h"

#include <string.h>

#define IDENTITY_OF(status) MF_KEY((int64_t)(status)->st_dev, (int64_t)(status)->st_ino)

mf_groups identities_create(mf_context *ctx)
{
    return mf_groups_create(ctx, 2);
}

bool identity_add(mf_groups *identities, const struct stat *status)
{
    const size_t known_count = identities->count;
    return mf_groups_add(identities, IDENTITY_OF(status)) == known_count;
}

bool identity_is_among(const mf_groups *identities, const struct stat *status)
{
    return mf_groups_find(identities, IDENTITY_OF(status)) != MF_NO_GROUP;
}

uint64_t digest_text(const char *text, uint64_t seed)
{
    return mf_hash_bytes(text ? text : "", text ? strlen(text) + 1 : 0, seed);
}

uint64_t digest_number(uint64_t number, uint64_t seed)
{
    return mf_hash_bytes(&number, sizeof number, seed);
}
