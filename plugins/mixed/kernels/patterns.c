#include "patterns.h"

#include <string.h>

static const struct {
    const char *key, *group;
} declared[PATTERN_COUNT] = {[PATTERN_CAPTURE_FOLDERS] = {"capture_folders"},
                             [PATTERN_CAPTURE_FILES] = {"capture_files"},
                             [PATTERN_FILE_RANK] = {"file_rank", "number"},
                             [PATTERN_FILE_REQUESTS] = {"file_requests", "number"},
                             [PATTERN_CAPTURE_TOKENS] = {"capture_tokens", "number"},
                             [PATTERN_CAPTURE_BEGINS] = {"capture_begins"},
                             [PATTERN_CAPTURE_ENDS] = {"capture_ends"},
                             [PATTERN_KERNEL_LAUNCHES] = {"kernel_launches"},
                             [PATTERN_COPY_KERNELS] = {"copy_kernels"},
                             [PATTERN_MODULES] = {"modules", "name"},
                             [PATTERN_BETWEEN_PROJECTIONS] = {"between_projections"},
                             [PATTERN_GATED] = {"gated"},
                             [PATTERN_BACKWARD] = {"backward"},
                             [PATTERN_BOTH_PROJECTIONS] = {"both_projections"},
                             [PATTERN_TILED] = {"tiled", "tile"},
                             [PATTERN_MATMUL_HELPERS] = {"matmul_helpers"},
                             [PATTERN_ELEMENTWISE_KERNELS] = {"elementwise_kernels"},
                             [PATTERN_ELEMENTWISE_OPERATORS] = {"elementwise_operators"},
                             [PATTERN_OPERATIONS] = {"operations", "name"}};

/* Compiled one by one, so that the first that fits counts. */
typedef MF_VECTOR(mf_pattern *) alternatives;

struct name_patterns {
    mf_context *ctx;
    const mf_node *types, *chains;
    alternatives compiled[PATTERN_COUNT], type_names, *chain_parts;
    mf_groups asked; /* pattern and text */
    MF_VECTOR(mf_str) answers;
};

static mf_status compile_each(mf_context *ctx, const mf_node *list, alternatives *compiled)
{
    for (size_t i = 0; i < mf_node_count(list); i++)
        MF_TRY(mf_pattern_compile(ctx, mf_node_item(list, i), MF_PUSH(ctx, compiled)));
    return MF_OK;
}

mf_status patterns_load(mf_context *ctx, name_patterns **patterns)
{
    const mf_node *root = NULL;
    MF_TRY(
        ctx->host->yaml_load(ctx, mf_path_join(ctx, ctx->data_dir, "kernel_patterns.yaml"), &root));
    name_patterns *self = MF_NEW(ctx, name_patterns, 1);
    *self = (name_patterns){.ctx = ctx,
                            .types = mf_node_get(root, "expert_types"),
                            .chains = mf_node_get(root, "chains"),
                            .asked = mf_groups_create(ctx, 1)};
    for (size_t i = 0; i < PATTERN_COUNT; i++)
        MF_TRY(compile_each(ctx, mf_node_get(root, declared[i].key), &self->compiled[i]));
    for (size_t i = 0; i < mf_node_count(self->types); i++)
        MF_TRY(mf_pattern_compile(ctx, mf_node_get(mf_node_item(self->types, i), "name"),
                                  MF_PUSH(ctx, &self->type_names)));
    self->chain_parts = MF_NEW(ctx, alternatives, mf_node_count(self->chains));
    for (size_t i = 0; i < mf_node_count(self->chains); i++)
        MF_TRY(compile_each(ctx, mf_node_get(mf_node_item(self->chains, i), "has"),
                            &self->chain_parts[i]));
    *patterns = self;
    return MF_OK;
}

/* A name that is too long to search is not known. */
static bool fits(mf_context *ctx, mf_pattern *pattern, const char *text)
{
    bool is_found = false;
    if (mf_pattern_search(pattern, text, &is_found) == MF_OK)
        return is_found;
    mf_recover(ctx);
    return false;
}

static size_t first_fit(mf_context *ctx, const alternatives *patterns, const char *text)
{
    size_t index = 0;
    while (index < patterns->count && !fits(ctx, patterns->items[index], text))
        index++;
    return index;
}

static const char *search(const name_patterns *self, name_pattern which, const char *text)
{
    const alternatives *patterns = &self->compiled[which];
    const size_t index = first_fit(self->ctx, patterns, text);
    if (index == patterns->count)
        return NULL;
    return declared[which].group ? mf_pattern_group(patterns->items[index], declared[which].group)
                                 : text;
}

mf_str pattern_finds(name_patterns *patterns, name_pattern which, mf_str text)
{
    mf_context *ctx = patterns->ctx;
    const uint32_t index = mf_groups_add(&patterns->asked, MF_KEY((int64_t)which << 32 | text));
    if (index == patterns->answers.count) {
        const mf_str found = mf_intern(ctx, search(patterns, which, mf_text(ctx, text)));
        *MF_PUSH(ctx, &patterns->answers) = found;
    }
    return patterns->answers.items[index];
}

int64_t pattern_number(name_patterns *patterns, name_pattern which, const char *text)
{
    const char *digits = search(patterns, which, text);
    int64_t number = MF_NULL_INT;
    return digits && mf_parse_int(digits, strlen(digits), &number) ? number : MF_NULL_INT;
}

const mf_node *expert_types_of(name_patterns *patterns, mf_str kernel_name)
{
    const size_t index =
        first_fit(patterns->ctx, &patterns->type_names, mf_text(patterns->ctx, kernel_name));
    return index < patterns->type_names.count ? mf_node_item(patterns->types, index) : NULL;
}

const mf_node *known_chain_of(name_patterns *patterns, const mf_str *operations, size_t count)
{
    mf_context *ctx = patterns->ctx;
    for (size_t i = 0; i < mf_node_count(patterns->chains); i++) {
        const alternatives *parts = &patterns->chain_parts[i];
        bool has_all = true;
        for (size_t part = 0; has_all && part < parts->count; part++) {
            has_all = false;
            for (size_t j = 0; !has_all && j < count; j++)
                has_all = fits(ctx, parts->items[part], mf_text(ctx, operations[j]));
        }
        if (has_all)
            return mf_node_item(patterns->chains, i);
    }
    return NULL;
}
