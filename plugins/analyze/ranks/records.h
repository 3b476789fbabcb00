/* What crosses from a source to the comparison of ranks.
 *
 * A unit is one device of one source. The cross stage decides which rank it is. A series is the
 * exchanges of one unit on one channel, in time order: the operators of a group, or the kernels of
 * one kind where the profiler names no group. */
#ifndef MOEFLOW_RANKS_RECORDS_H
#define MOEFLOW_RANKS_RECORDS_H

#include "packed.h"

extern const mf_table_decl units_table, step_records_table, series_table, link_records_table,
    groups_table;
#define RECORD_TABLES                                                                              \
    &units_table, &step_records_table, &series_table, &link_records_table, &groups_table

/* In packed rows, which have no nulls. */
#define NONE (-1)

/* The columns of step_trace_time.csv, then what only a timeline tells. */
typedef enum step_time {
    TIME_COMPUTING,
    TIME_NOT_OVERLAPPED,
    TIME_OVERLAPPED,
    TIME_COMMUNICATION,
    TIME_FREE,
    TIME_STAGE,
    TIME_BUBBLE,
    TIME_EXCLUDING_RECEIVE,
    TIME_PREPARING,
    FILE_TIME_COUNT,
    TIME_EXPERTS = FILE_TIME_COUNT,
    TIME_STEADY, /* of the kernels whose work does not depend on the routing */
    TIME_FUSED,  /* the part of Computing that lies in fused communication */
    TIME_COUNT
} step_time;

extern const mf_column_decl TIME_COLUMNS[TIME_COUNT];

typedef struct step_record {
    int64_t step;
    int64_t exchange_count; /* or null */
    int64_t times_ns[TIME_COUNT];
} step_record;

typedef MF_VECTOR(step_record) step_records;

enum unit_flag {
    UNIT_NAMES_RANK = 1,  /* the profile says its rank; else the number is a proposal */
    UNIT_IS_SUMMARY = 2,  /* a row of a cluster's table, which yields to the rank's own profile */
    UNIT_HAS_KERNELS = 4, /* a timeline shows what it computed */
    UNIT_INFERRED_STEPS = 8, /* its step numbers mean nothing on another rank */
    UNIT_ONLY_EXCHANGES = 16 /* its steps know nothing but communication */
};

typedef struct unit {
    int64_t rank, device, flags, world_size;
    int64_t stage, dp_index, tp_index;
    mf_str host;
    mf_str root; /* the profile folder around the source */
    step_records steps;
} unit;

/* With all unknown. */
unit unit_create(void);
step_record step_record_create(int64_t step);
/* Stands for the folder that holds the files of one profile. */
mf_str root_id(mf_context *ctx, const char *folder);
/* Publishes the unit and its steps. Its series and links refer to it by `number`. */
void unit_publish(mf_context *ctx, const unit *self, size_t number);

enum series_flag {
    SERIES_P2P = 1,
    SERIES_NAMED = 2,      /* each operator has a name that all members share */
    SERIES_GROUPED = 4,    /* the channel is one communicator */
    SERIES_ALL_TO_ALL = 8, /* it moves tokens between experts */
    SERIES_MAIN = 16,      /* the one series of a unit that has the fields from EXCHANGE_COMPUTE */
    SERIES_OVERLAPS = 32,  /* expert matmuls run during its exchanges */
    SERIES_FUSED = 64
};

enum exchange_field {
    EXCHANGE_END,
    EXCHANGE_DURATION,
    EXCHANGE_KIND, /* a line of the series' `kinds` */
    EXCHANGE_STEP,
    EXCHANGE_SERIAL, /* these two tell named operators of one kind apart */
    EXCHANGE_RUN,
    /* What the device did from the end of the previous exchange to the end of this one. */
    EXCHANGE_COMPUTE,
    EXCHANGE_FREE,
    EXCHANGE_EXPERTS,
    EXCHANGE_STEADY,
    EXCHANGE_EXPERT_KERNELS,
    EXCHANGE_LAYER,
    EXCHANGE_FIELD_COUNT
};

/* A row adds up the transfers of one link whose packets are of like size. */
enum link_field {
    LINK_SOURCE, /* both ends count within the group */
    LINK_TARGET,
    LINK_SIZE_CLASS, /* half octaves of the packet size */
    LINK_PACKETS,
    LINK_BYTES,
    LINK_TIME,
    LINK_FIELD_COUNT
};

#define ROLE_STAGE "stage"

/* `role` is such as "pp" or ROLE_STAGE; `group` and `role` may be NULL. */
void group_publish(mf_context *ctx, const char *group, const char *role, const int64_t *ranks,
                   size_t count);

int64_t scaled_ns(int64_t time_ns, double factor);

typedef MF_VECTOR(int64_t) numbers;
/* The runs of digits in text such as "(0, 1)". */
numbers numbers_in(mf_context *ctx, const char *text);

#endif
