/* From the matrices of the files to loads by expert, and a present placement with their layers. */
#include "study.h"

#include <math.h>
#include <string.h>

#define MAX_SLOTS 4096

bool refuse(study *self, const char *problem, const char *hint)
{
    if (!self->problem) {
        self->problem = problem;
        self->hint = hint;
    }
    return false;
}

/* A row of expert_files. Unknown counts are 0. */
typedef struct file {
    const char *kind, *path, *phase, *placement_file;
    size_t layer_count, column_count, first_rank, rank_count, shared_rank_count, stated_slot_count;
    bool has_dense_layers, is_gathered;
    const double *cells;
} file;

static size_t count_at(mf_context *ctx, const mf_table *table, const char *column, size_t row)
{
    return (size_t)MF_MAX(mf_ints(ctx, table, column)[row], 0);
}

static const char *text_at(mf_context *ctx, const mf_table *table, const char *column, size_t row)
{
    return ctx->host->text(ctx, mf_strs(ctx, table, column)[row]);
}

/* Returns how many there are. One whose cells are lacking ends the list. */
static size_t read_files(mf_context *ctx, file **files)
{
    const mf_table *table = mf_table_get(ctx, "expert_files");
    const mf_table *cells = mf_table_get(ctx, "expert_cells");
    *files = MF_NEW(ctx, file, table->row_count);
    size_t first_cell = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        file *each = *files + row;
        *each = (file){text_at(ctx, table, "kind", row),
                       mf_text(ctx, mf_strs(ctx, table, "path")[row]),
                       text_at(ctx, table, "phase", row),
                       text_at(ctx, table, "placement_file", row),
                       count_at(ctx, table, "layers", row),
                       count_at(ctx, table, "columns", row),
                       count_at(ctx, table, "first_rank", row),
                       count_at(ctx, table, "ranks", row),
                       count_at(ctx, table, "shared_ranks", row),
                       count_at(ctx, table, "stated_slots", row),
                       count_at(ctx, table, "has_dense_layers", row) > 0,
                       .cells = mf_reals(ctx, cells, "value") + first_cell};
        const size_t cell_count = each->layer_count * each->column_count;
        if (cell_count == 0 || cell_count > cells->row_count - first_cell)
            return row;
        first_cell += cell_count;
    }
    return table->row_count;
}

/* `--dense-layers` puts empty layers before a load that has only those with experts. */
static load create_load(mf_context *ctx, const file *first, size_t column_count)
{
    const size_t added = first->has_dense_layers ? 0 : (size_t)mf_option_int(ctx, "dense_layers");
    const size_t layer_count = first->layer_count + added;
    return (load){first->path,
                  first->phase,
                  first->placement_file,
                  layer_count,
                  column_count,
                  MF_NEW(ctx, double, layer_count *column_count),
                  .max_dense_layers = first->has_dense_layers ? layer_count : added};
}

static void copy_columns(load *out, size_t first_column, const file *from)
{
    double *rows = out->tokens + (out->layer_count - from->layer_count) * out->expert_count;
    for (size_t layer = 0; layer < from->layer_count; layer++)
        memcpy(rows + layer * out->expert_count + first_column,
               from->cells + layer * from->column_count, from->column_count * sizeof(double));
}

/* Until a placement says otherwise, slot n holds expert n. */
static void count_by_slot(load *out, size_t rank_count, size_t recorded_rank_count)
{
    out->slot_tokens = out->tokens;
    out->slot_count = out->expert_count;
    out->rank_count = rank_count;
    out->recorded_rank_count = recorded_rank_count;
}

typedef MF_VECTOR(const file *) file_list;

/* The files of a phase, up to the first whose rank has come before. Folders do not matter, since
 * each node writes into its own. */
static file_list files_of_load(mf_context *ctx, file *files, size_t count)
{
    file_list parts = {0};
    mf_groups ranks = mf_groups_create(ctx, 1);
    for (file *each = files; each < files + count; each++) {
        if (!mf_equal(each->phase, files->phase))
            continue;
        const size_t rank_count = ranks.count;
        if (mf_groups_add(&ranks, MF_KEY((int64_t)each->first_rank)) != rank_count)
            break;
        each->is_gathered = true;
        if (each->first_rank >= files->shared_rank_count)
            *MF_PUSH(ctx, &parts) = each;
    }
    return parts;
}

static bool gather_ranks(study *self, file *files, size_t count)
{
    mf_context *ctx = self->ctx;
    const size_t shared_count = files->shared_rank_count;
    const file_list parts = files_of_load(ctx, files, count);
    if (parts.count == 0)
        return true;
    const file *first = parts.items[0];
    size_t rank_count = 0;
    for (size_t i = 0; i < parts.count; i++) {
        const file *part = parts.items[i];
        rank_count = MF_MAX(rank_count, part->first_rank - shared_count + 1);
        if (part->layer_count != first->layer_count || part->column_count != first->column_count)
            return refuse(self,
                          mf_tr(ctx, "%s has %zu layers of %zu slots, but %s has %zu of %zu",
                                part->path, part->layer_count, part->column_count, first->path,
                                first->layer_count, first->column_count),
                          mf_tr(ctx, "give the files of one run"));
    }
    if (rank_count * first->column_count > MAX_SLOTS)
        return refuse(self,
                      mf_tr(ctx, "%s: %zu ranks of %zu slots are over the limit of %d slots",
                            first->path, rank_count, first->column_count, MAX_SLOTS),
                      mf_tr(ctx, "give the files of one run"));
    load *out = MF_PUSH(ctx, &self->loads);
    *out = create_load(ctx, first, rank_count * first->column_count);
    for (size_t i = (out->layer_count - first->layer_count) * out->expert_count;
         i < out->layer_count * out->expert_count; i++)
        out->tokens[i] = NAN;
    for (size_t i = 0; i < parts.count; i++)
        copy_columns(out, (parts.items[i]->first_rank - shared_count) * first->column_count,
                     parts.items[i]);
    count_by_slot(out, rank_count, parts.count);
    out->shared_rank_count = shared_count;
    out->stated_slot_count = first->stated_slot_count;
    if (parts.count > 1)
        out->name = mf_path_join(ctx, mf_path_folder(ctx, first->path),
                                 mf_format(ctx, "%s_*.csv", first->phase));
    return true;
}

static bool gather_placement(study *self, const file *from)
{
    mf_context *ctx = self->ctx;
    if (self->present.name)
        return refuse(self,
                      mf_tr(ctx, "%s and %s are both placements", self->present.name, from->path),
                      mf_tr(ctx, "give only the one that is in use"));
    const size_t count = from->layer_count * from->column_count;
    self->present = (placement){from->path, from->layer_count, from->column_count, from->rank_count,
                                MF_NEW(ctx, uint32_t, count)};
    for (size_t i = 0; i < count; i++)
        self->present.slots[i] = from->cells[i] >= 0 && from->cells[i] < MAX_SLOTS
                                     ? (uint32_t)from->cells[i]
                                     : MAX_SLOTS;
    return true;
}

bool gather_files(study *self)
{
    file *files = NULL;
    const size_t count = read_files(self->ctx, &files);
    bool is_sound = true;
    for (file *each = files; each < files + count; each++) {
        if (mf_equal(each->kind, "placement")) {
            is_sound &= gather_placement(self, each);
        } else if (each->phase) {
            is_sound &=
                each->is_gathered || gather_ranks(self, each, (size_t)(files + count - each));
        } else {
            load *out = MF_PUSH(self->ctx, &self->loads);
            *out = create_load(self->ctx, each, each->column_count);
            copy_columns(out, 0, each);
            if (mf_equal(each->kind, "slots") && each->rank_count > 0)
                count_by_slot(out, each->rank_count, each->rank_count);
        }
    }
    return is_sound;
}

bool is_partial(const load *self)
{
    return self->recorded_rank_count < self->rank_count ||
           self->slot_count < self->stated_slot_count;
}

static void find_dense_layers(study *self)
{
    const size_t layer_count = self->loads.items->layer_count;
    self->is_dense = MF_NEW(self->ctx, bool, layer_count);
    for (size_t layer = 0; layer < layer_count; layer++) {
        bool is_dense = true;
        for (const load *each = self->loads.items; each < self->loads.items + self->loads.count;
             each++) {
            is_dense &= layer < each->max_dense_layers;
            for (size_t i = 0; is_dense && i < each->expert_count; i++)
                is_dense = each->tokens[layer * each->expert_count + i] == 0;
        }
        self->is_dense[layer] = is_dense;
    }
}

/* Gives the placement a row for every layer, and drops the ranks of shared experts. */
static bool align_present(study *self)
{
    mf_context *ctx = self->ctx;
    const load *first = self->loads.items;
    const placement given = self->present;
    size_t sparse_count = 0;
    for (size_t layer = 0; layer < first->layer_count; layer++)
        sparse_count += !self->is_dense[layer];
    if (given.layer_count != first->layer_count && given.layer_count != sparse_count)
        return refuse(
            self,
            mf_tr(ctx,
                  "the placement %s has %zu layers, but the load %s has %zu, and %zu with tokens",
                  given.name, given.layer_count, first->name, first->layer_count, sparse_count),
            mf_tr(ctx, "give the placement of the same model; --dense-layers adds the "
                       "layers without experts to a load that lacks them"));
    placement *out = &self->present;
    if (given.rank_count == first->shared_rank_count + first->rank_count && given.rank_count > 0) {
        out->rank_count = first->rank_count;
        out->slot_count = given.slot_count / given.rank_count * first->rank_count;
    }
    out->layer_count = first->layer_count;
    out->slots = MF_NEW(ctx, uint32_t, out->layer_count * out->slot_count);
    for (size_t layer = 0, row = 0; layer < out->layer_count; layer++) {
        memcpy(out->slots + layer * out->slot_count,
               given.slots + (MF_MIN(row, given.layer_count - 1) + 1) * given.slot_count -
                   out->slot_count,
               out->slot_count * sizeof *out->slots);
        row += given.layer_count == out->layer_count || !self->is_dense[layer];
    }
    return true;
}

static size_t expert_count_of(const placement *self)
{
    uint32_t last = 0;
    for (size_t i = 0; i < self->layer_count * self->slot_count; i++)
        last = MF_MAX(last, self->slots[i]);
    return (size_t)last + 1;
}

static bool check_every_expert_is_placed(study *self, size_t expert_count)
{
    const placement *present = &self->present;
    size_t *seen_in = MF_NEW(self->ctx, size_t, expert_count);
    for (size_t layer = 0; layer < present->layer_count; layer++) {
        for (size_t slot = 0; slot < present->slot_count; slot++)
            seen_in[present->slots[layer * present->slot_count + slot]] = layer + 1;
        for (size_t expert = 0; expert < expert_count; expert++) {
            if (seen_in[expert] != layer + 1)
                return refuse(
                    self,
                    mf_tr(
                        self->ctx,
                        "in layer %zu, the placement %s has no slot for expert %zu of the load %s",
                        layer, present->name, expert, self->loads.items->name),
                    mf_tr(self->ctx, "give the placement under which the load was recorded"));
        }
    }
    return true;
}

static bool fit_to_present(study *self, load *each, size_t expert_count)
{
    mf_context *ctx = self->ctx;
    const placement *present = &self->present;
    const char *hint = mf_tr(ctx, "give the placement under which the load was recorded");
    if (!each->slot_tokens)
        return each->expert_count == expert_count ||
               refuse(self,
                      mf_tr(ctx, "the load %s has %zu experts, but the placement %s has %zu",
                            each->name, each->expert_count, present->name, expert_count),
                      hint);
    const size_t rank_count = present->rank_count > 0 ? present->rank_count : each->rank_count;
    if (each->recorded_rank_count != rank_count || each->slot_count != present->slot_count)
        return refuse(self,
                      mf_tr(ctx,
                            "the load %s has %zu rank(s) of %zu slots, but the placement %s has "
                            "%zu slots on %zu rank(s)",
                            each->name, each->recorded_rank_count,
                            each->slot_count / each->rank_count, present->name, present->slot_count,
                            rank_count),
                      hint);
    each->expert_count = expert_count;
    each->stated_slot_count = 0;
    each->tokens = MF_NEW(ctx, double, each->layer_count *expert_count);
    for (size_t i = 0; i < each->layer_count * each->slot_count; i++)
        each->tokens[i / each->slot_count * expert_count + present->slots[i]] +=
            each->slot_tokens[i];
    return true;
}

static bool check_needs_no_placement(study *self, const load *each)
{
    mf_context *ctx = self->ctx;
    const char *hint = mf_tr(ctx, "give the placement under which the load was recorded");
    if (each->placement_file)
        return refuse(self,
                      mf_tr(ctx,
                            "the load %s was recorded under the placement %s, which is not given",
                            each->name, each->placement_file),
                      hint);
    return each->stated_slot_count == 0 || each->slot_count <= each->stated_slot_count ||
           refuse(self,
                  mf_tr(ctx,
                        "the load %s has %zu slots, but its model_gen_config.json has %zu experts",
                        each->name, each->slot_count, each->stated_slot_count),
                  hint);
}

static bool check_like_first(study *self, const load *each, bool are_experts_known)
{
    const load *first = self->loads.items;
    return (each->layer_count == first->layer_count &&
            (!are_experts_known || each->expert_count == first->expert_count)) ||
           refuse(self,
                  mf_tr(self->ctx,
                        "the load %s has %zu layers of %zu experts, but the load %s has %zu of %zu",
                        each->name, each->layer_count, each->expert_count, first->name,
                        first->layer_count, first->expert_count),
                  mf_tr(self->ctx, "give loads of one model"));
}

bool fit_loads_together(study *self)
{
    const bool has_present = self->present.slots != NULL;
    load *const end = self->loads.items + self->loads.count;
    for (const load *each = self->loads.items; each < end; each++) {
        if (!check_like_first(self, each, !has_present) ||
            (!has_present && !check_needs_no_placement(self, each)))
            return false;
    }
    find_dense_layers(self);
    if (!has_present)
        return true;
    if (!align_present(self))
        return false;
    const size_t expert_count = expert_count_of(&self->present);
    for (load *each = self->loads.items; each < end; each++) {
        if (!fit_to_present(self, each, expert_count))
            return false;
    }
    return check_every_expert_is_placed(self, expert_count);
}
