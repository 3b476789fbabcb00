#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/general/tables.h>

const mf_table_decl mf_categories_table = {
    .name = "categories",
    .help = "What the categories of a source's spans and links mean.",
    .columns = MF_COLUMNS(MF_STR_COLUMN("cat", "A category of spans or of links."),
                          MF_STR_COLUMN("role", "What its spans are, such as kernel or operator."),
                          MF_STR_COLUMN("link_type", "What its links mean, such as launch.")),
};

static const char *const ROLE_NAMES[MF_SPAN_ROLE_COUNT] = {
    "other", "kernel",   "collective", "copy",  "stream_task", "iteration", "peer_task",
    "call",  "operator", "annotation", "frame", "queue",       "pause",     "overhead"};

static const char *const LINK_NAMES[MF_LINK_TYPE_COUNT] = {
    "other", "launch", "issue", "stream_wait", "sync", "handover", "dependency", "backward"};

/* From Kineto's ActivityType. The capitalized ones are those that it wrote until 2021. */
static const char *const PYTORCH_CATS[MF_SPAN_ROLE_COUNT] = {
    [MF_SPAN_KERNEL] = "kernel,Kernel,mtia_ccp_events",
    [MF_SPAN_COLLECTIVE] = "comm_op",
    [MF_SPAN_COPY] = "gpu_memcpy,gpu_memset,Memcpy,Memset",
    [MF_SPAN_CALL] =
        ("cuda_runtime,cuda_driver,Runtime,xpu_runtime,xpu_driver,musa_runtime,"
         "musa_driver,mtia_runtime,glow_runtime,privateuse1_runtime,privateuse1_driver"),
    [MF_SPAN_OPERATOR] = "cpu_op,Operator,hpu_op",
    [MF_SPAN_ANNOTATION] = "user_annotation",
    [MF_SPAN_FRAME] = "python_function",
    [MF_SPAN_OVERHEAD] = "overhead"};

static const char *const PYTORCH_LINK_CATS[MF_LINK_TYPE_COUNT] = {
    [MF_LINK_LAUNCH] = "ac2g,async,async_cpu_to_gpu,async_gpu", [MF_LINK_BACKWARD] = "fwdbwd"};

bool mf_has_operator_types(const mf_table *spans)
{
    return mf_find_strs(spans, "op_type") != NULL;
}

const char *mf_span_role_name(mf_span_role role)
{
    return ROLE_NAMES[role];
}

const char *mf_link_type_name(mf_link_type type)
{
    return LINK_NAMES[type];
}

void mf_declare_role(mf_context *ctx, const char *cat, mf_span_role role)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_categories_table), mf_cell_text(cat),
              mf_cell_text(ROLE_NAMES[role]));
}

void mf_declare_link_type(mf_context *ctx, const char *cat, mf_link_type type)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_categories_table), mf_cell_text(cat),
              mf_cell_text(NULL), mf_cell_text(LINK_NAMES[type]));
}

void mf_declare_pytorch_roles(mf_context *ctx)
{
    for (int role = 0; role < MF_SPAN_ROLE_COUNT; role++) {
        const mf_texts cats = mf_split(ctx, PYTORCH_CATS[role], ',');
        for (size_t i = 0; i < cats.count; i++)
            mf_declare_role(ctx, cats.items[i], (mf_span_role)role);
    }
    for (int type = 0; type < MF_LINK_TYPE_COUNT; type++) {
        const mf_texts cats = mf_split(ctx, PYTORCH_LINK_CATS[type], ',');
        for (size_t i = 0; i < cats.count; i++)
            mf_declare_link_type(ctx, cats.items[i], (mf_link_type)type);
    }
}

/* `column` of the declarations holds one of `names`; `defaults` stand in for a source without any.
 */
static const uint8_t *read_meanings(mf_context *ctx, const char *column, const char *const *names,
                                    const char *const *defaults, size_t name_count)
{
    const mf_table *declared = mf_table_find(ctx, mf_categories_table.name);
    const size_t row_count = declared ? declared->row_count : 0;
    const size_t string_count = mf_string_count(ctx);
    uint8_t *meanings = MF_NEW(ctx, uint8_t, string_count);
    for (size_t meaning = 0; meaning < name_count; meaning++) {
        const mf_texts cats = mf_split(ctx, row_count ? NULL : defaults[meaning], ',');
        for (size_t i = 0; i < cats.count; i++) {
            const mf_str cat = mf_intern(ctx, cats.items[i]);
            if (cat < string_count)
                meanings[cat] = (uint8_t)meaning;
        }
        const mf_str name = mf_intern(ctx, names[meaning]);
        for (size_t row = 0; row < row_count; row++) {
            if (mf_strs(ctx, declared, column)[row] == name)
                meanings[mf_strs(ctx, declared, "cat")[row]] = (uint8_t)meaning;
        }
    }
    return meanings;
}

mf_roles mf_roles_read(mf_context *ctx)
{
    return (mf_roles){
        read_meanings(ctx, "role", ROLE_NAMES, PYTORCH_CATS, MF_SPAN_ROLE_COUNT),
        read_meanings(ctx, "link_type", LINK_NAMES, PYTORCH_LINK_CATS, MF_LINK_TYPE_COUNT)};
}
