/* The patterns of kernel_patterns.yaml. */
#ifndef KERNELS_PATTERNS_H
#define KERNELS_PATTERNS_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/general/pattern.h>

/* Stages of the catalogue. */
#define STAGE_ATTENTION "attention"
#define STAGE_DENSE_MATMUL "dense_matmul"
#define STAGE_EXPERT_MATMUL "expert_matmul"

typedef enum name_pattern {
    PATTERN_CAPTURE_FOLDERS,
    PATTERN_CAPTURE_FILES,
    PATTERN_FILE_RANK,
    PATTERN_FILE_REQUESTS,
    PATTERN_CAPTURE_TOKENS,
    PATTERN_CAPTURE_BEGINS,
    PATTERN_CAPTURE_ENDS,
    PATTERN_KERNEL_LAUNCHES,
    PATTERN_COPY_KERNELS,
    PATTERN_MODULES,
    PATTERN_BETWEEN_PROJECTIONS,
    PATTERN_GATED,
    PATTERN_BACKWARD,
    PATTERN_BOTH_PROJECTIONS,
    PATTERN_TILED,
    PATTERN_MATMUL_HELPERS,
    PATTERN_ELEMENTWISE_KERNELS,
    PATTERN_ELEMENTWISE_OPERATORS,
    PATTERN_OPERATIONS,
    PATTERN_COUNT
} name_pattern;

typedef struct name_patterns name_patterns;

/* For one call. */
mf_status patterns_load(mf_context *ctx, name_patterns **patterns);
/* MF_NULL_STR unless the text fits; then what the pattern's group took, or else the text. */
mf_str pattern_finds(name_patterns *patterns, name_pattern which, mf_str text);
/* The number that the pattern's group takes from the text, or MF_NULL_INT. */
int64_t pattern_number(name_patterns *patterns, name_pattern which, const char *text);
/* The entry of `expert_types` for a kernel, or NULL. */
const mf_node *expert_types_of(name_patterns *patterns, mf_str kernel_name);
/* The entry of `chains` for these operations, or NULL. */
const mf_node *known_chain_of(name_patterns *patterns, const mf_str *operations, size_t count);

#endif
