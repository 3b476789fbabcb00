#include "span_args.h"

#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/timeline/timeline_builder.h>
#include <string.h>

static uint32_t add_key(mf_context *ctx, arg_plan *plan, const char *key)
{
    uint32_t index = 0;
    while (index < plan->keys.count && !mf_equal(plan->keys.items[index], key))
        index++;
    if (index >= plan->keys.count)
        *MF_PUSH(ctx, &plan->keys) = key;
    return index;
}

static mf_status add_column(mf_context *ctx, arg_plan *plan, arg_column column)
{
    for (size_t i = 0; i < plan->column_count; i++) {
        const arg_column *other = &plan->columns[i];
        if (!mf_equal(other->name, column.name))
            continue;
        if (other->key == column.key && other->type == column.type && other->flags == column.flags)
            return MF_OK;
        mf_hint(ctx, "give one of the two columns another name");
        return mf_fail(ctx, "two components ask for different args as the column \"%s\"",
                       column.name);
    }
    if (plan->column_count == MF_MAX_WANTED_ARGS) {
        mf_hint(ctx, "use fewer args in the profiles");
        return mf_fail(ctx, "more args are asked for than the limit of %d", MF_MAX_WANTED_ARGS);
    }
    plan->columns[plan->column_count++] = column;
    return MF_OK;
}

static void index_columns(mf_context *ctx, arg_plan *plan)
{
    plan->first_of_key = MF_NEW(ctx, const arg_column *, plan->keys.count);
    for (size_t i = 0; i < plan->column_count; i++) {
        arg_column *column = &plan->columns[i];
        if (column == plan->duration_rest)
            continue;
        column->next_of_key = plan->first_of_key[column->key];
        plan->first_of_key[column->key] = column;
    }
}

mf_status mf_arg_plan_create(mf_context *ctx, arg_plan *plan)
{
    const mf_table *wanted = mf_table_find(ctx, mf_wanted_args_table.name);
    const size_t row_count = wanted ? wanted->row_count : 0;
    *plan = (arg_plan){.columns = MF_NEW(ctx, arg_column, row_count + MF_MAX_PRIVATE_ARGS)};
    add_key(ctx, plan, "name");
    add_key(ctx, plan, "labels");
    add_key(ctx, plan, "sort_index");
    for (size_t row = 0; row < row_count; row++) {
        const arg_column column = {
            .name = mf_text(ctx, mf_strs(ctx, wanted, "column")[row]),
            .key = add_key(ctx, plan, mf_text(ctx, mf_strs(ctx, wanted, "key")[row])),
            .type = (mf_type)mf_ints(ctx, wanted, "type")[row],
            .flags = (uint32_t)mf_ints(ctx, wanted, "flags")[row]};
        MF_TRY(add_column(ctx, plan, column));
    }
    plan->wanted_count = plan->column_count;
    index_columns(ctx, plan);
    return MF_OK;
}

void mf_arg_plan_keep(mf_context *ctx, arg_plan *plan, const mf_private_arg *args, size_t count)
{
    if (plan->column_count > plan->wanted_count || count > MF_MAX_PRIVATE_ARGS)
        mf_panic(ctx, "a timeline takes one list of up to %d private args", MF_MAX_PRIVATE_ARGS);
    for (const mf_private_arg *arg = args; arg < args + count; arg++) {
        arg_column *column = &plan->columns[plan->column_count++];
        column->type = arg->type;
        if (arg->key)
            column->key = add_key(ctx, plan, arg->key);
        else
            plan->duration_rest = column;
    }
    index_columns(ctx, plan);
}

/* Round numbers end in zero bytes, so the bytes are swapped. */
uint64_t mf_real_arg_bits(const char *text, size_t size_bytes)
{
    int64_t whole = 0;
    double value = 0;
    if (mf_parse_int(text, size_bytes, &whole))
        value = (double)whole;
    else if (!mf_parse_real(text, size_bytes, &value))
        return 0;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return __builtin_bswap64(bits) + 1;
}

static inline void set_cell(const mf_column *column, size_t row, uint64_t bits)
{
    const uint64_t value = bits - 1;
    if (column->decl.type == MF_INT) {
        column->ints[row] = (int64_t)(value >> 1 ^ (0 - (value & 1)));
    } else if (column->decl.type == MF_STR) {
        column->strs[row] = (mf_str)bits;
    } else { /* null becomes all ones, which is a NaN */
        const uint64_t real_bits = __builtin_bswap64(value);
        memcpy(&column->reals[row], &real_bits, sizeof real_bits);
    }
}

uint32_t mf_next_args(const mf_buffer *records)
{
    if (records->size_bytes >= UINT32_MAX)
        mf_panic(records->ctx, "the args to keep are larger than the limit of 4 GiB");
    return (uint32_t)records->size_bytes + 1;
}

uint32_t mf_join_args(mf_buffer *records, uint32_t begin_args, uint32_t end_args)
{
    if (end_args == NO_ARGS)
        return begin_args;
    if (begin_args == NO_ARGS)
        return end_args;
    const uint32_t joined = mf_next_args(records);
    const uint32_t parts[] = {begin_args, end_args};
    mf_put_char(records, JOINED_ARGS_TAG);
    mf_put_bytes(records, parts, sizeof parts);
    return joined;
}

/* Reads one arg of a record, and returns where the next starts. */
static inline const unsigned char *unpack_arg(const unsigned char *at, size_t *column,
                                              uint64_t *bits)
{
    *column = (size_t)*at++ - FIRST_COLUMN_TAG;
    *bits = *at & 0x7f;
    for (unsigned shift = 7; *at++ >= 0x80; shift += 7)
        *bits |= (uint64_t)(*at & 0x7f) << shift;
    return at;
}

static mf_cell cell_of_bits(mf_type type, uint64_t bits)
{
    mf_cell cell = {.type = type, .integer = (int64_t)bits};
    if (type != MF_STR)
        set_cell(&(mf_column){.decl.type = type, .ints = &cell.integer, .reals = &cell.real}, 0,
                 bits);
    if (type == MF_INT && bits == 0)
        cell.integer = MF_NULL_INT;
    return cell;
}

void mf_unpack_private_args(const arg_plan *plan, const mf_buffer *records, uint32_t args,
                            mf_cell *cells)
{
    for (size_t i = plan->wanted_count; i < plan->column_count; i++)
        cells[i - plan->wanted_count] = cell_of_bits(plan->columns[i].type, 0);
    if (args == NO_ARGS || records->data[args - 1] == JOINED_ARGS_TAG)
        return;
    for (const unsigned char *at = (const unsigned char *)records->data + args - 1;
         *at != END_OF_ARGS_TAG;) {
        size_t column = 0;
        uint64_t bits = 0;
        at = unpack_arg(at, &column, &bits);
        if (column >= plan->wanted_count)
            cells[column - plan->wanted_count] = cell_of_bits(plan->columns[column].type, bits);
    }
}

typedef struct unpacker {
    const arg_plan *plan;
    const mf_buffer *records;
    mf_table *spans;
    size_t *table_column; /* by wanted column; 0 until it is added */
} unpacker;

static void add_table_column(const unpacker *state, size_t wanted)
{
    mf_context *ctx = state->records->ctx;
    const arg_column *column = &state->plan->columns[wanted];
    const mf_column_decl decl = {
        .name = column->name, .type = column->type, .unit = "", .help = "From the span's args."};
    state->table_column[wanted] = mf_table_add_column(ctx, state->spans, &decl);
}

static void unpack_record(const unpacker *state, uint32_t args, size_t row, bool is_end)
{
    const unsigned char *at = (const unsigned char *)state->records->data + args - 1;
    while (*at != END_OF_ARGS_TAG) {
        size_t wanted = 0;
        uint64_t bits = 0;
        at = unpack_arg(at, &wanted, &bits);
        if (wanted >= state->plan->wanted_count)
            continue;
        if (state->table_column[wanted] == 0)
            add_table_column(state, wanted);
        const mf_column *column = &state->spans->columns[state->table_column[wanted]];
        if (!is_end || !(state->plan->columns[wanted].flags & MF_ARG_FROM_BEGIN) ||
            mf_cell_is_null(column, row))
            set_cell(column, row, bits);
    }
}

void mf_unpack_args(const arg_plan *plan, const mf_buffer *records, const uint32_t *args_of_row,
                    mf_table *spans)
{
    const unpacker state = {plan, records, spans, MF_NEW(records->ctx, size_t, plan->column_count)};
    for (size_t row = 0; row < spans->row_count; row++) {
        const uint32_t args = args_of_row[row];
        if (args == NO_ARGS)
            continue;
        if (records->data[args - 1] != JOINED_ARGS_TAG) {
            unpack_record(&state, args, row, false);
            continue;
        }
        uint32_t parts[2];
        memcpy(parts, records->data + args, sizeof parts);
        unpack_record(&state, parts[0], row, false);
        unpack_record(&state, parts[1], row, true);
    }
}
