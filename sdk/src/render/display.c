#include <math.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/report/display.h>
#include <string.h>

#define ELLIPSIS "\xe2\x80\xa6"

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

/* The start of character number `count`, or the end of the text. */
static const char *skip_characters(const char *text, size_t count)
{
    for (; *text; text++) {
        if (starts_character(*text) && count-- == 0)
            break;
    }
    return text;
}

const char *mf_shorten(mf_context *ctx, const char *text, size_t max_characters)
{
    if (*skip_characters(text, max_characters) == '\0')
        return text;
    const size_t tail_characters = (max_characters - 1) / 3;
    const char *head_end = skip_characters(text, max_characters - 1 - tail_characters);
    const char *tail = text + strlen(text);
    for (size_t left = tail_characters; left > 0;)
        left -= starts_character(*--tail);
    return mf_format(ctx, "%.*s" ELLIPSIS "%s", (int)(head_end - text), text, tail);
}

mf_texts mf_split_at_code(mf_context *ctx, const char *text)
{
    mf_texts parts = {0};
    for (const char *open = NULL; (open = strchr(text, '`')) != NULL;) {
        const char *close = strchr(open + 1, '`');
        if (!close || close == open + 1)
            break;
        *MF_PUSH(ctx, &parts) = mf_copy_text(ctx, text, (size_t)(open - text));
        *MF_PUSH(ctx, &parts) = mf_copy_text(ctx, open + 1, (size_t)(close - open - 1));
        text = close + 1;
    }
    *MF_PUSH(ctx, &parts) = text;
    return parts;
}

static const char *without_trailing_zeros(char *number)
{
    if (strchr(number, '.')) {
        char *end = number + strlen(number);
        while (end[-1] == '0')
            end--;
        end[end[-1] == '.' ? -1 : 0] = '\0';
    }
    return number;
}

/* Values that the decimals would turn into 0, or into a long row of digits, get an exponent. */
static const char *rounded(mf_context *ctx, double value, int decimals)
{
    if (value == 0)
        return "0";
    if (fabs(value) < pow(10, -decimals) || fabs(value) >= 1e16)
        return mf_format(ctx, "%.4g", value);
    return without_trailing_zeros(mf_format(ctx, "%.*f", decimals, value));
}

const char *mf_display_cell(mf_context *ctx, const mf_column *column, size_t row)
{
    if (mf_cell_is_null(column, row))
        return "";
    if (column->decl.type == MF_STR)
        return mf_text(ctx, column->strs[row]);
    if (column->decl.type == MF_REAL)
        return rounded(ctx, column->reals[row], fabs(column->reals[row]) >= 100 ? 3 : 6);
    char *exact = MF_NEW(ctx, char, MF_NUMBER_BYTES + 1);
    mf_write_decimal(exact, column->ints[row], column->decl.decimals);
    return without_trailing_zeros(exact);
}

const char *mf_display_number(mf_context *ctx, double value)
{
    const double size = fabs(value);
    return rounded(ctx, value, (size < 1000) + (size < 100) + (size < 10) + (size < 0.1));
}

double mf_round_step(double least)
{
    const double power = pow(10, floor(log10(least)));
    if (least <= power)
        return power;
    if (least <= 2 * power)
        return 2 * power;
    return (least <= 5 * power ? 5 : 10) * power;
}

bool mf_is_ratio(mf_context *ctx, const mf_column_decl *decl)
{
    if (decl->type != MF_REAL || (decl->unit && *decl->unit))
        return mf_equal(decl->unit, "ratio");
    const mf_texts words = mf_split(ctx, decl->name, '_');
    for (size_t i = 0; i < words.count; i++) {
        if (mf_list_contains("ratio,share", words.items[i]))
            return true;
    }
    return false;
}
