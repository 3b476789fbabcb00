/* Each reader turns one file into a matrix with a row for each layer. */
#ifndef EXPERT_FILES_READERS_H
#define EXPERT_FILES_READERS_H

#include <moeflow/sdk.h>

#define MAX_LAYERS 512
#define MAX_COLUMNS 4096

#define CONFIG_FILE "model_gen_config.json"
#define LOAD_KEY "logical_count"
#define PLACEMENT_KEY "physical_to_logical_map"

typedef enum matrix_kind {
    EXPERT_TOKENS, /* a column for each expert */
    SLOT_TOKENS,   /* a column for each slot, in rank order */
    PLACEMENT      /* the same, and a cell is the slot's expert */
} matrix_kind;

/* What a file does not say is MF_NULL_INT or NULL. */
typedef struct matrix {
    matrix_kind kind;
    size_t layer_count, column_count;
    MF_VECTOR(double) cells;
    bool has_dense_layers; /* as rows of zeros */
    int64_t first_rank, rank_count, shared_rank_count, stated_slots;
    const char *phase, *placement_file;
} matrix;

/* SGLang's loads and placements, and the placements of vllm-ascend and MindIE. */
bool is_json_matrix(mf_context *ctx, const char *path);
mf_status read_json_matrix(mf_context *ctx, const char *path, matrix *out);

/* SGLang's recorder, and a bare tensor of vLLM. */
bool is_tensor_matrix(mf_context *ctx, const char *path, bool is_expected);
mf_status read_tensor_matrix(mf_context *ctx, const char *path, matrix *out);

/* One rank's decode_N.csv or prefill_N.csv. */
bool is_rank_csv(mf_context *ctx, const char *path);
bool is_named_as_rank_csv(const char *path);
mf_status read_rank_csv(mf_context *ctx, const char *path, matrix *out);

mf_status check_limits(mf_context *ctx, const char *path, size_t layer_count, size_t column_count);

#endif
