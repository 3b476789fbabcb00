/* Column names and cells in plain words of the run's language. Tables keep the English ids. */
#include <moeflow/sdk/draft/brief.h>
#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/report/chart_data.h>
#include <string.h>

#define SAMPLED_WORDS 64

/* NULL when the catalogs lack it. */
static const char *find_word(mf_context *ctx, const char *kind, const char *word)
{
    char *key = mf_format(ctx, "%s: %s", kind, word);
    const char *translation = ctx->host->translate(ctx, key);
    const bool is_known = !mf_equal(translation, key);
    mf_free(ctx, key);
    return is_known ? translation : NULL;
}

const char *mf_chart_word(mf_context *ctx, const char *word)
{
    const char *found = find_word(ctx, "chart", word);
    return found ? found : word;
}

const char *mf_detail_word(mf_context *ctx, const char *cause, const char *detail)
{
    return mf_list_contains("compute,transfer,contention", cause) ? mf_chart_word(ctx, detail)
                                                                  : detail;
}

/* "bandwidth_gb_s" in GB/s is "bandwidth", and "free_pct" in % is "free". */
static char *without_unit(mf_context *ctx, const mf_column_decl *decl)
{
    char *stem = mf_copy_text(ctx, decl->name, strlen(decl->name));
    const char *unit = mf_equal(decl->unit, "%") ? "pct" : decl->unit;
    char *suffix = mf_format(ctx, "_%s", unit ? unit : "");
    for (char *at = suffix; (at = strchr(at, '/')) != NULL;)
        *at = '_';
    if (strlen(stem) > strlen(suffix)) {
        char *ending = stem + strlen(stem) - strlen(suffix);
        if (strcasecmp(ending, suffix) == 0)
            *ending = '\0';
    }
    return stem;
}

const char *mf_column_title(mf_context *ctx, const mf_column_decl *decl)
{
    char *stem = without_unit(ctx, decl);
    const char *const keys[][2] = {
        {"column", decl->name}, {"column", stem}, {"chart", decl->name}, {"chart", stem}};
    for (size_t i = 0; i < MF_COUNT_OF(keys); i++) {
        const char *found = find_word(ctx, keys[i][0], keys[i][1]);
        if (found)
            return found;
    }
    for (char *at = stem; (at = strchr(at, '_')) != NULL;)
        *at = ' ';
    return stem;
}

/* A kernel may be named "copy", but then its neighbours are no known words. */
bool mf_holds_words(mf_context *ctx, const mf_table *table, const mf_column *column)
{
    mf_groups seen = mf_groups_create(ctx, 1);
    size_t known_count = 0;
    for (size_t row = 0; column->strs && row < table->row_count && seen.count < SAMPLED_WORDS;
         row++) {
        const size_t seen_count = seen.count;
        if (column->strs[row] != MF_NULL_STR &&
            mf_groups_add(&seen, MF_KEY(column->strs[row])) == seen_count)
            known_count += find_word(ctx, "chart", mf_text(ctx, column->strs[row])) != NULL;
    }
    const bool holds_words = known_count > 0 && 2 * known_count >= seen.count;
    mf_groups_release(&seen);
    return holds_words;
}
