#include "kinds.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define MAX_LETTERS 512
#define MAX_MESSAGE_BYTES 1e15
#define MAX_GROUP_SIZE 1024.0
/* Of a rank. Libraries round the parts into which they cut a message. */
#define GROUP_SIZE_TOLERANCE 0.02

/* The first that fits. */
static const collective_kind kinds[] = {
    {"reducescatter", "reducescatter", 1, SIZE_OF_MESSAGE, SIZE_OF_SHARE},
    {"allreduce", "allreduce,crossdevicereduce", 2},
    {"allgather", "allgather", 1, SIZE_OF_SHARE, SIZE_OF_SHARE},
    {"alltoallv", "alltoallv", 1, SIZE_OF_MESSAGE, SIZE_OF_TRAFFIC},
    {"alltoall", "alltoall", 1, SIZE_OF_MESSAGE, SIZE_OF_SHARE},
    {"broadcast", "broadcast"},
    {"barrier", "barrier"},
    {"sendrecv", "sendrecv", 0, SIZE_OF_MESSAGE, SIZE_OF_TRAFFIC},
    {"send", "send"},
    {"receive", "recv,receive"},
    {"reduce", "reduce"},
    {"gather", "gather", 1, SIZE_OF_SHARE, SIZE_OF_SHARE},
    {"scatter", "scatter", 1, SIZE_OF_MESSAGE, SIZE_OF_SHARE},
};

static bool has_any_word(const char *letters, size_t letter_count, const char *words)
{
    for (const char *word = words; *word; word += *word == ',') {
        const size_t length = strcspn(word, ",");
        if (memmem(letters, letter_count, word, length))
            return true;
        word += length;
    }
    return false;
}

const collective_kind *kind_in_name(const char *name)
{
    char letters[MAX_LETTERS];
    size_t count = 0;
    for (; *name && count < sizeof letters; name++) {
        if (isalpha((unsigned char)*name))
            letters[count++] = (char)tolower((unsigned char)*name);
    }
    for (size_t i = 0; i < MF_COUNT_OF(kinds); i++) {
        if (has_any_word(letters, count, kinds[i].words))
            return &kinds[i];
    }
    return NULL;
}

kind_cache kind_cache_create(mf_context *ctx)
{
    return (kind_cache){mf_groups_create(ctx, 1)};
}

known_kind look_up_kind(kind_cache *self, mf_str name)
{
    mf_context *ctx = self->names.ctx;
    const uint32_t place = mf_groups_add(&self->names, MF_KEY(name));
    if (place >= self->known.count) {
        const collective_kind *kind = kind_in_name(mf_text(ctx, name));
        *MF_PUSH(ctx, &self->known) = (known_kind){kind, kind ? mf_intern(ctx, kind->name) : name};
    }
    return self->known.items[place];
}

bool is_symmetric(const collective_kind *kind)
{
    return mf_starts_with(kind->name, "all") || mf_equal(kind->name, "reducescatter");
}

double bus_factor(const collective_kind *kind, int64_t group_size)
{
    if (kind && kind->passes == 0)
        return 1;
    return kind && group_size > 1 ? kind->passes * (double)(group_size - 1) / (double)group_size
                                  : NAN;
}

int64_t message_bytes(const collective_kind *kind, size_basis basis, int64_t size_bytes,
                      int64_t group_size)
{
    if (size_bytes < 0 || basis == SIZE_OF_MESSAGE)
        return size_bytes < 0 ? MF_NULL_INT : size_bytes;
    /* The ranks of these move different amounts. */
    if (basis == SIZE_OF_TRAFFIC && kind &&
        mf_list_contains("broadcast,reduce,gather,scatter", kind->name))
        return MF_NULL_INT;
    const double bytes = basis == SIZE_OF_TRAFFIC
                             ? (double)size_bytes / bus_factor(kind, group_size)
                         : group_size > 1 ? (double)size_bytes * (double)group_size
                                          : NAN;
    return bytes <= MAX_MESSAGE_BYTES ? llround(bytes) : MF_NULL_INT;
}

int64_t group_size_by_traffic(const collective_kind *kind, size_basis basis, int64_t size_bytes,
                              int64_t traffic_bytes)
{
    if (!kind || !is_symmetric(kind) || basis == SIZE_OF_TRAFFIC || size_bytes <= 0 ||
        traffic_bytes <= 0)
        return MF_NULL_INT;
    const double ratio = mf_ratio(traffic_bytes, size_bytes) / kind->passes;
    const double size =
        basis == SIZE_OF_SHARE ? ratio + 1 : 1 / (1 - fmin(ratio, 1 - 1 / MAX_GROUP_SIZE / 2));
    return size > 1.5 && size <= MAX_GROUP_SIZE && fabs(size - round(size)) < GROUP_SIZE_TOLERANCE
               ? llround(size)
               : MF_NULL_INT;
}
