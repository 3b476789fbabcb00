#include "markup.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>
#include <string.h>

void put_html(mf_buffer *out, const char *text)
{
    static const char special[] = "&<>\"";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            mf_put(out, entities[found - special]);
        else if ((unsigned char)*text < ' ' && *text != '\n' && *text != '\t')
            mf_put_char(out, ' ');
        else
            mf_put_char(out, *text);
    }
}

void put_element(mf_buffer *out, const char *tag, const char *class_name, const char *text)
{
    if (!text)
        return;
    mf_putf(out, "<%s", tag);
    if (class_name)
        mf_putf(out, " class=\"%s\"", class_name);
    mf_put_char(out, '>');
    put_html(out, mf_shorten(out->ctx, text, MAX_SENTENCE_CHARACTERS));
    mf_putf(out, "</%s>", tag);
}

void put_string(mf_buffer *out, const char *text, size_t max_characters)
{
    const char *shortened = text ? mf_shorten(out->ctx, text, max_characters) : NULL;
    if (!shortened || !strchr(shortened, '<')) {
        mf_put_json_string(out, shortened);
        return;
    }
    mf_buffer json = mf_buffer_create(out->ctx);
    mf_put_json_string(&json, shortened);
    for (const char *at = mf_buffer_text(&json); *at; at++) {
        if (*at == '<')
            mf_put(out, "\\u003c");
        else
            mf_put_char(out, *at);
    }
    mf_buffer_close(&json);
}

void put_member(mf_buffer *out, const char *key, const char *text)
{
    mf_putf(out, "\"%s\":", key);
    put_string(out, text, MAX_SENTENCE_CHARACTERS);
    mf_put_char(out, ',');
}

void put_texts(mf_buffer *out, const char *key, const mf_texts *texts)
{
    mf_putf(out, "\"%s\":[", key);
    for (size_t i = 0; i < texts->count; i++) {
        put_string(out, texts->items[i], MAX_NAME_CHARACTERS);
        mf_put_char(out, ',');
    }
    close_list(out, "],");
}

void put_series(mf_buffer *out, const mf_chart_series_list *series)
{
    mf_put(out, "\"series\":[");
    for (size_t i = 0; i < series->count; i++) {
        mf_put(out, "{\"name\":");
        put_string(out, series->items[i].name, MAX_NAME_CHARACTERS);
        mf_putf(out, ",\"color\":\"#%06x\"},", (unsigned)series->items[i].rgb);
    }
    close_list(out, "],");
}

void put_number(mf_buffer *out, double value, int digits)
{
    enum { MAX_DECIMALS = 15 };
    double least = 1;
    while (--digits > 0)
        least *= 10;
    double scaled = value;
    unsigned decimals = 0;
    for (; value != 0 && fabs(scaled) < least && decimals < MAX_DECIMALS; decimals++)
        scaled *= 10;
    if (!isfinite(value))
        mf_put(out, "null");
    else if (decimals == MAX_DECIMALS || fabs(value) > 1e15)
        mf_put_real(out, value);
    else
        mf_put_decimal(out, llround(scaled), decimals);
}

void close_list(mf_buffer *out, const char *ending)
{
    out->size_bytes -= out->data[out->size_bytes - 1] == ',';
    mf_put(out, ending);
}
