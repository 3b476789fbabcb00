/* What a file of an Ascend profile holds, told from its name or from its content. */
#ifndef MOEFLOW_ASCEND_ROLES_H
#define MOEFLOW_ASCEND_ROLES_H

#include <moeflow/sdk/general/call.h>

typedef enum file_role {
    ROLE_NONE,
    ROLE_TIMELINE,
    ROLE_KERNEL_CSV,
    ROLE_TASK_CSV,
    ROLE_DATABASE,
    ROLE_HCCL_DATABASE,
    ROLE_ANALYSIS_DATABASE,
    ROLE_COMMUNICATION_JSON,
    ROLE_MATRIX_JSON,
    ROLE_STEP_TIMES_CSV,
    ROLE_COUNT
} file_role;

#define NO_SLICE (-1)

/* <stem>[_<number>...][_slice_<n>][_<yyyymmddHHMMSS>].<extension> */
typedef struct export_name {
    file_role role;
    const char *part; /* the other numbers: device, model and iteration, or the rank */
    int64_t slice;
    int64_t stamp;       /* 0 without one */
    bool is_distinctive; /* no other tool is known to use the name */
} export_name;

export_name mf_ascend_parse_name(mf_context *ctx, const char *name);
file_role mf_ascend_role_of_content(mf_context *ctx, const char *path);
/* N of "<prefix>N<suffix>", else MF_NULL_INT. */
int64_t mf_ascend_number_in(const char *name, const char *prefix, const char *suffix);

#endif
