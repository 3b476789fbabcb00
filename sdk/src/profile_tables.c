#include <moeflow/sdk/general/node.h>
#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/timeline/profile.h>

enum { PROFILE, KIND, LINE, COLUMN, FILE_NAME, KEY, TEXT, COUNT };

const mf_table_decl mf_profile_nodes_table = {
    .name = "profile_nodes",
    .help = "The YAML values of each candidate profile; a value's items follow it.",
    .columns = MF_COLUMNS(MF_STR_COLUMN("profile", "The profile's name, on its first row only."),
                          MF_INT_COLUMN("kind", "", "The mf_node_kind."),
                          MF_INT_COLUMN("line", "", "The line in the file."),
                          MF_INT_COLUMN("column", "", "The column in the file."),
                          MF_STR_COLUMN("file", "The file that holds the value."),
                          MF_STR_COLUMN("key", "The key in the enclosing map."),
                          MF_STR_COLUMN("text", "The text of a scalar."),
                          MF_INT_COLUMN("count", "", "The items of a list or map.")),
};

const mf_table_decl mf_profile_table = {
    .name = MF_PROFILE_TABLE,
    .help = "The profile that each source was read with.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_STR_COLUMN("name", "The profile's name.")),
};

static void append_node(mf_context *ctx, mf_table *table, const char *name, const mf_node *node)
{
    MF_APPEND(ctx, table, mf_cell_text(name), mf_cell_int(node->kind), mf_cell_int(node->line),
              mf_cell_int(node->column), mf_cell_text(node->file), mf_cell_text(node->key),
              mf_cell_text(node->text), mf_cell_count(node->count));
    for (size_t i = 0; i < node->count; i++)
        append_node(ctx, table, NULL, &node->items[i]);
}

void mf_profile_publish(mf_context *ctx, const mf_node *profile)
{
    append_node(ctx, mf_table_create(ctx, &mf_profile_nodes_table), mf_profile_name(profile),
                profile);
}

/* Returns the row after the node and its items. */
static size_t read_node(mf_context *ctx, const mf_column *columns, size_t row, mf_node *node)
{
    const size_t count = (size_t)columns[COUNT].ints[row];
    mf_node *items = count > 0 ? MF_NEW(ctx, mf_node, count) : NULL;
    *node = (mf_node){.kind = (mf_node_kind)columns[KIND].ints[row],
                      .line = (uint32_t)columns[LINE].ints[row],
                      .column = (uint32_t)columns[COLUMN].ints[row],
                      .file = ctx->host->text(ctx, columns[FILE_NAME].strs[row]),
                      .key = ctx->host->text(ctx, columns[KEY].strs[row]),
                      .text = ctx->host->text(ctx, columns[TEXT].strs[row]),
                      .count = count,
                      .items = items};
    row++;
    for (size_t i = 0; i < count; i++)
        row = read_node(ctx, columns, row, &items[i]);
    return row;
}

/* All candidates when `name` is MF_NULL_STR. */
static mf_profiles read_candidates(mf_context *ctx, mf_str name)
{
    const mf_table *table = mf_table_find(ctx, mf_profile_nodes_table.name);
    mf_profiles found = {0};
    for (size_t row = 0; table && row < table->row_count; row++) {
        const mf_str own_name = table->columns[PROFILE].strs[row];
        if (own_name == MF_NULL_STR || (name != MF_NULL_STR && own_name != name))
            continue;
        mf_node *profile = MF_NEW(ctx, mf_node, 1);
        read_node(ctx, table->columns, row, profile);
        *MF_PUSH(ctx, &found) = profile;
    }
    return found;
}

mf_profiles mf_profile_candidates(mf_context *ctx)
{
    return read_candidates(ctx, MF_NULL_STR);
}

const mf_node *mf_profile_candidate(mf_context *ctx, const char *name)
{
    const mf_profiles found = read_candidates(ctx, mf_intern(ctx, name ? name : ""));
    return found.count > 0 ? found.items[0] : NULL;
}

mf_profiles mf_profiles_in_use(mf_context *ctx)
{
    const mf_table *table = mf_table_find(ctx, MF_PROFILE_TABLE);
    const mf_str *names = mf_find_strs(table, "name");
    mf_profiles used = {0};
    for (size_t row = 0; names && row < table->row_count; row++) {
        const char *name = mf_text(ctx, names[row]);
        bool is_new = true;
        for (size_t i = 0; i < used.count; i++)
            is_new &= !mf_equal(mf_profile_name(used.items[i]), name);
        const mf_node *profile = is_new ? mf_profile_candidate(ctx, name) : NULL;
        if (profile)
            *MF_PUSH(ctx, &used) = profile;
    }
    return used;
}

const mf_node *mf_profile(mf_context *ctx)
{
    const mf_profiles used = mf_profiles_in_use(ctx);
    return used.count > 0 ? used.items[0] : NULL;
}
