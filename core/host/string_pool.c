#include "host/string_pool.h"

#include "host/panic.h"
#include <moeflow/sdk/general/group.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Texts are found through pages that never move, so readers need no lock. */
#define PAGE_SIZE_IDS 65536U
#define PAGE_COUNT 32768U
#define ARENA_BYTES ((size_t)256 * 1024)

typedef struct slot {
    mf_str id;
    uint32_t hash;
} slot;

static struct {
    pthread_mutex_t lock;
    atomic_size_t last_id;
    slot *slots;
    size_t slot_count;
    char *arena;
    size_t arena_left_bytes;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const char **pages[PAGE_COUNT];

const char *string_text(mf_str id)
{
    return id == MF_NULL_STR ? NULL : pages[id / PAGE_SIZE_IDS][id % PAGE_SIZE_IDS];
}

size_t string_count(void)
{
    return pool.last_id + 1;
}

static void grow_slots(void)
{
    const size_t slot_count = MF_MAX(pool.slot_count * 2, 4096);
    slot *slots = allocate_zeroed(slot_count, sizeof *slots);
    for (size_t i = 0; i < pool.slot_count; i++) {
        if (pool.slots[i].id == MF_NULL_STR)
            continue;
        size_t at = pool.slots[i].hash;
        while (slots[at & (slot_count - 1)].id != MF_NULL_STR)
            at++;
        slots[at & (slot_count - 1)] = pool.slots[i];
    }
    free(pool.slots);
    pool.slots = slots;
    pool.slot_count = slot_count;
}

static mf_str add_text(const char *text, size_t size_bytes)
{
    const size_t id = pool.last_id + 1;
    if (id / PAGE_SIZE_IDS == PAGE_COUNT)
        panic("more than 2^31 distinct strings");
    if (size_bytes >= pool.arena_left_bytes) {
        pool.arena_left_bytes = MF_MAX(size_bytes + 1, ARENA_BYTES);
        pool.arena = allocate_zeroed(pool.arena_left_bytes, 1);
    }
    if (!pages[id / PAGE_SIZE_IDS])
        pages[id / PAGE_SIZE_IDS] = (const char **)allocate_zeroed(PAGE_SIZE_IDS, sizeof(char *));
    pages[id / PAGE_SIZE_IDS][id % PAGE_SIZE_IDS] = memcpy(pool.arena, text, size_bytes);
    pool.arena += size_bytes + 1;
    pool.arena_left_bytes -= size_bytes + 1;
    pool.last_id = id;
    return (mf_str)id;
}

static bool holds(const slot *candidate, uint32_t hash, const char *text, size_t size_bytes)
{
    if (candidate->hash != hash)
        return false;
    const char *stored = string_text(candidate->id);
    return strncmp(stored, text, size_bytes) == 0 && stored[size_bytes] == '\0';
}

mf_str string_intern_bytes(const char *text, size_t size_bytes)
{
    text = size_bytes > 0 ? text : "";
    size_bytes = strnlen(text, size_bytes);
    const uint32_t hash = (uint32_t)mf_hash_bytes(text, size_bytes, 0);
    pthread_mutex_lock(&pool.lock);
    if (pool.last_id >= pool.slot_count / 2)
        grow_slots();
    slot *found = NULL;
    for (size_t at = hash; !found; at++) {
        slot *candidate = &pool.slots[at & (pool.slot_count - 1)];
        if (candidate->id == MF_NULL_STR || holds(candidate, hash, text, size_bytes))
            found = candidate;
    }
    if (found->id == MF_NULL_STR)
        *found = (slot){add_text(text, size_bytes), hash};
    const mf_str id = found->id;
    pthread_mutex_unlock(&pool.lock);
    return id;
}

mf_str string_intern(const char *text)
{
    return text ? string_intern_bytes(text, strlen(text)) : MF_NULL_STR;
}

const char *string_keep(const char *text)
{
    return string_text(string_intern(text));
}
