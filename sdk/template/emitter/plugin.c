/* An emitter turns tables into files. This one lists the result tables and the findings, whichever
 * analyzers made them. */
#include <moeflow/sdk.h>

static mf_status run(mf_context *ctx)
{
    /* The file gets its name when the whole run has succeeded. Writes need no check. */
    mf_buffer out = mf_buffer_open(ctx, mf_option_text(ctx, "file"), MF_FILE_REPORT);
    const mf_table *table = NULL;
    for (size_t i = 0; (table = ctx->host->table_at(ctx, i)) != NULL; i++) {
        if (table->flags & MF_TABLE_RESULT)
            mf_putf(&out, "%s: %zu rows\n", table->name, table->row_count);
    }
    const mf_table *findings = mf_table_find(ctx, MF_FINDINGS_TABLE);
    for (size_t row = 0; findings && row < findings->row_count; row++) {
        mf_putf(&out, "[%s] ", mf_text(ctx, mf_strs(ctx, findings, "severity")[row]));
        mf_put_printable(&out, mf_text(ctx, mf_strs(ctx, findings, "title")[row]));
        mf_put_char(&out, '\n');
    }
    return mf_buffer_close(&out);
}

static const mf_component emitter = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "my-plugin",
    .help = "Lists the result tables and the findings as plain text.",
    .options = MF_OPTIONS({"file", MF_OPTION_TEXT, "my-plugin.txt", "The file's name.", NULL}),
    .needs = MF_NEEDS({"*", NULL, 0}),
    .run = run,
};

MF_PLUGIN("0.1", &emitter)
