/* NVTX payloads, which `nsys export --include-blobs=true` keeps. A blob starts with four
 * little-endian 64-bit words: the domain, the schema, the payload's size and its offset. */
#include "readers.h"

#define HEADER_BYTES 32
#define ENTRIES "NVTX_PAYLOAD_SCHEMA_ENTRIES"

payload_schemas read_payload_schemas(mf_database *database)
{
    mf_context *ctx = database->ctx;
    payload_schemas schemas = {.keys = mf_groups_create(ctx, 2)};
    if (!mf_database_has_table(database, ENTRIES) ||
        !mf_database_has_column(database, ENTRIES, "offset"))
        return schemas;
    sqlite3_stmt *query = mf_database_query(
        database, "SELECT domainId, schemaId, name, coalesce(\"offset\", 0) FROM " ENTRIES);
    while (mf_database_next(database, query)) {
        const uint32_t schema = mf_groups_add(
            &schemas.keys, MF_KEY(mf_database_int(query, 0), mf_database_int(query, 1)));
        if (schema == schemas.offsets.count)
            *MF_PUSH(ctx, &schemas.offsets) =
                (collective_facts){MF_NULL_INT, MF_NULL_INT, MF_NULL_INT, MF_NULL_INT};
        collective_facts *offsets = &schemas.offsets.items[schema];
        const char *name = (const char *)sqlite3_column_text(query, 2);
        const int64_t offset = mf_database_int(query, 3);
        if (mf_equal(name, "NCCL communicator ID"))
            offsets->communicator = offset;
        else if (mf_equal(name, "Message size [bytes]"))
            offsets->size_bytes = offset;
        else if (mf_equal(name, "Rank"))
            offsets->rank = offset;
        else if (mf_equal(name, "No. of ranks"))
            offsets->rank_count = offset;
    }
    return schemas;
}

static int64_t word_at(const unsigned char *data, int64_t size_bytes, int64_t offset, int width)
{
    if (offset < 0 || offset > size_bytes - width)
        return MF_NULL_INT;
    uint64_t word = 0;
    for (int i = width; i-- > 0;)
        word = word << 8 | data[offset + i];
    return (int64_t)word;
}

bool read_payload(const payload_schemas *schemas, mf_bytes blob, collective_facts *facts)
{
    const unsigned char *data = (const unsigned char *)blob.data;
    const int64_t size_bytes = (int64_t)blob.size - HEADER_BYTES;
    if (schemas->offsets.count == 0 || size_bytes <= 0)
        return false;
    const uint32_t schema =
        mf_groups_find(&schemas->keys, MF_KEY(word_at(data, HEADER_BYTES, 0, 8),
                                              word_at(data, HEADER_BYTES, 8, 8)));
    if (schema == MF_NO_GROUP)
        return false;
    const collective_facts *offsets = &schemas->offsets.items[schema];
    data += HEADER_BYTES;
    *facts = (collective_facts){word_at(data, size_bytes, offsets->communicator, 8),
                                word_at(data, size_bytes, offsets->size_bytes, 8),
                                word_at(data, size_bytes, offsets->rank, 4),
                                word_at(data, size_bytes, offsets->rank_count, 4)};
    return true;
}
