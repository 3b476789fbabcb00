#ifndef COLLECTIVES_PARTS_H
#define COLLECTIVES_PARTS_H

#include "kinds.h"

#define SMALL_CAUSE "small_messages"
#define SLOW_CAUSE "slow_message_size"

extern const mf_table_decl collectives_table;
extern const mf_table_decl messages_table;
extern const mf_table_decl call_messages_table;

/* The calls of one device that are alike. Unknown numbers are MF_NULL_INT. */
typedef struct message {
    int64_t rank;
    mf_str collective, group;
    const collective_kind *kind; /* may be NULL */
    int64_t group_size, size_bytes;
    size_basis basis;
    /* savings.c adds these. */
    int64_t count, least_ns, median_ns;
    bool is_small;
    int64_t merged_count, merged_ns;   /* calls that could join the one before, and the saving */
    int64_t better_bytes, expected_ns; /* a size that shows this one to be slow, and by what */
} message;

typedef struct source_messages {
    MF_VECTOR(message) all;
    uint32_t *of_task; /* MF_NO_GROUP for a task that does not communicate */
} source_messages;

/* messages.c */
void want_message_args(mf_context *ctx);
source_messages read_messages(mf_context *ctx);
/* savings.c */
void find_savings(mf_context *ctx, source_messages *messages);
/* The size of the message, or of a share where that of the group is unknown. */
int64_t known_bytes(const message *self);

/* The cross stage: rates.c and findings.c. */
const mf_table *write_rates(mf_context *ctx);
void write_findings(mf_context *ctx);

#endif
