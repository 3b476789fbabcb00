/* Columnar tables: the only thing that components exchange. */
#ifndef MOEFLOW_TABLE_H
#define MOEFLOW_TABLE_H

#include <moeflow/types.h>

typedef enum mf_type { MF_INT = 1, MF_REAL = 2, MF_STR = 3 } mf_type;

enum mf_column_flag {
    MF_COLUMN_HIDDEN = 1 /* for other components; left out of files and reports */
};

typedef struct mf_column_decl {
    const char *name; /* NULL ends a list of columns */
    mf_type type;
    /* An MF_INT cell counts 10^-decimals of the unit. Unit "us" with 3 decimals holds nanoseconds
     * and is shown as exact microseconds. */
    uint32_t decimals;
    uint32_t flags;
    const char *unit; /* "" for names, ids and counts */
    const char *help;
} mf_column_decl;

enum mf_table_flag {
    /* Goes from the source stage to the cross stage, where the rows of all sources are joined in
     * source order and gain a `source` column. Other tables are freed with their source. */
    MF_TABLE_CROSSES = 1,
    MF_TABLE_RESULT = 2,    /* crosses, and is written and shown to the user */
    MF_TABLE_DISTINCT = 4,  /* equal rows are kept once, and no `source` column is added */
    MF_TABLE_EXTENDS = 8,   /* the columns are added to an existing table, row for row */
    MF_TABLE_UNSOURCED = 16 /* no `source` is added: another table counts each source's rows */
};

typedef struct mf_table_decl {
    const char *name;
    const char *help;
    uint32_t flags;
    const mf_column_decl *columns;
} mf_table_decl;

/* Exactly one of the three arrays is in use, by `decl.type`. */
typedef struct mf_column {
    mf_column_decl decl;
    int64_t *ints;
    double *reals;
    mf_str *strs;
} mf_column;

/* Owned by the host. Only the call that created a table may write to its cells. */
typedef struct mf_table {
    size_t struct_size;
    const char *name;
    const char *help;
    uint32_t flags;
    size_t row_count;
    size_t column_count;
    mf_column *columns;
} mf_table;

/* Row numbers fit in 32 bits, with one value to spare. */
#define MF_MAX_ROWS (UINT32_MAX - 1)

/* The host reads this table itself. It orders the rows by `severity` (high, medium, low, info)
 * and then by `impact_us`, and prints the first ones with their `title` and `advice`. */
#define MF_FINDINGS_TABLE "findings"
/* The `name` column of this table, when it crosses, is the "profile" of run.json. */
#define MF_PROFILE_TABLE "profile"

#endif
