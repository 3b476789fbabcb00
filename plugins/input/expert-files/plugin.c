/* The input for the token counts of experts, and for placements of experts on ranks. */
#include "readers.h"

#include <math.h>
#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/draft/torch_file.h>
#include <moeflow/sdk/timeline/timeline.h>

#define SURE_SCORE 90
/* Above any real count, and low enough that sums stay exact. */
#define MAX_TOKENS 1e15

static const mf_table_decl files_table = {
    .name = "expert_files",
    .help = "A row for each file of expert loads or of a placement.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        MF_STR_COLUMN("kind", "experts or slots, for tokens by either, or placement."),
        MF_STR_COLUMN("path", "The file."),
        MF_STR_COLUMN("phase", "prefill or decode, where it is known."),
        MF_INT_COLUMN("layers", "", "The rows of its matrix."),
        MF_INT_COLUMN("columns", "", "The columns: experts, or slots in rank order."),
        MF_INT_COLUMN("has_dense_layers", "", "1 when layers without experts have rows too."),
        MF_INT_COLUMN("first_rank", "", "For the file of one rank, that rank."),
        MF_INT_COLUMN("ranks", "", "The ranks that the columns cover, where it is known."),
        MF_INT_COLUMN("shared_ranks", "", "How many of the first ranks hold only shared experts."),
        MF_INT_COLUMN("stated_slots", "", "The slots of a layer, by the engine's settings."),
        MF_STR_COLUMN("placement_file", "The placement that those settings name.")),
};

static const mf_table_decl cells_table = {
    .name = "expert_cells",
    .help = "The matrices of expert_files, one after the other and row by row.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_REAL_COLUMN("value", "", "Tokens, or the expert in a slot.")),
};

mf_status check_limits(mf_context *ctx, const char *path, size_t layer_count, size_t column_count)
{
    if (layer_count <= MAX_LAYERS && column_count <= MAX_COLUMNS)
        return MF_OK;
    mf_hint(ctx, "check that a row is a layer and a column an expert");
    return mf_fail(ctx, "%s: over the limit of %d layers or of %d slots in a layer", path,
                   MAX_LAYERS, MAX_COLUMNS);
}

static int probe(mf_context *ctx, const char *path)
{
    if (mf_is_folder(path))
        return MF_PROBE_NO;
    if (is_json_matrix(ctx, path) || is_tensor_matrix(ctx, path, false) || is_rank_csv(ctx, path))
        return SURE_SCORE;
    if (mf_equal(mf_path_name(path), CONFIG_FILE))
        return MF_PROBE_COMPANION;
    if (!mf_option_bool(ctx, "expects_experts"))
        return MF_PROBE_NO;
    return is_tensor_matrix(ctx, path, true) ? MF_PROBE_LIKELY : MF_PROBE_IF_NAMED;
}

static mf_status check_cells(mf_context *ctx, const char *path, const matrix *read)
{
    const bool is_placement = read->kind == PLACEMENT;
    const size_t count = read->layer_count * read->column_count;
    if (count == 0) {
        mf_hint(ctx, "check that requests ran while the engine was recording");
        return mf_fail(ctx, "%s: nothing to analyze: it has no layer with experts", path);
    }
    for (size_t i = 0; i < count; i++) {
        const double cell = read->cells.items[i];
        if (cell >= 0 &&
            (is_placement ? cell < MAX_COLUMNS && cell == floor(cell) : cell <= MAX_TOKENS))
            continue;
        mf_hint(ctx, "give the file as the engine wrote it");
        return mf_fail(ctx, "%s: in layer %zu, entry %zu is no %s", path, i / read->column_count,
                       i % read->column_count,
                       is_placement ? "number of an expert" : "count of tokens");
    }
    return MF_OK;
}

static mf_status run(mf_context *ctx)
{
    static const char *const kinds[] = {
        [EXPERT_TOKENS] = "experts", [SLOT_TOKENS] = "slots", [PLACEMENT] = "placement"};
    const char *path = ctx->source->path;
    matrix read = {.first_rank = MF_NULL_INT,
                   .rank_count = MF_NULL_INT,
                   .shared_rank_count = MF_NULL_INT,
                   .stated_slots = MF_NULL_INT};
    MF_TRY(is_named_as_rank_csv(path)  ? read_rank_csv(ctx, path, &read)
           : mf_is_zip_file(ctx, path) ? read_tensor_matrix(ctx, path, &read)
                                       : read_json_matrix(ctx, path, &read));
    MF_TRY(check_cells(ctx, path, &read));
    MF_APPEND(ctx, mf_table_create(ctx, &files_table), mf_cell_text(kinds[read.kind]),
              mf_cell_text(path), mf_cell_text(read.phase), mf_cell_count(read.layer_count),
              mf_cell_count(read.column_count), mf_cell_int(read.has_dense_layers),
              mf_cell_int(read.first_rank), mf_cell_int(read.rank_count),
              mf_cell_int(read.shared_rank_count), mf_cell_int(read.stated_slots),
              mf_cell_text(read.placement_file));
    mf_table *cells = mf_table_create(ctx, &cells_table);
    mf_table_resize(ctx, cells, read.layer_count * read.column_count);
    for (size_t i = 0; i < cells->row_count; i++)
        cells->columns[0].reals[i] = read.cells.items[i];
    const mf_source_summary summary = mf_source_summary_create();
    mf_describe_source(ctx, &summary);
    return MF_OK;
}

static const mf_component expert_files = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "expert-files",
    .help = "Reads the expert loads and placements of SGLang, vllm-ascend and MindIE.",
    .options = MF_OPTIONS({"expects_experts", MF_OPTION_BOOL, "false",
                           "Also take named files that no other input knows."}),
    .produces = MF_PRODUCES(&files_table, &cells_table, &mf_sources_table),
    .probe = probe,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &expert_files)
