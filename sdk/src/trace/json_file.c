#include <math.h>
#include <moeflow/sdk/draft/encoding.h>
#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/stream.h>
#include <string.h>

#define READ_BYTES ((size_t)16 * 1024)

mf_status mf_json_load(mf_context *ctx, const char *path, mf_json_value *root)
{
    mf_stream *stream = NULL;
    MF_TRY(mf_stream_open(ctx, path, &stream));
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t size_bytes = READ_BYTES; size_bytes == READ_BYTES; text.size_bytes += size_bytes)
        size_bytes = mf_stream_read(stream, mf_buffer_reserve(&text, READ_BYTES), READ_BYTES);
    MF_TRY(mf_stream_close(stream));

    mf_json_scanner scanner = mf_json_scan_buffer(&text);
    scanner.at += mf_find_mark(text.data, text.size_bytes).size_bytes;
    const mf_json_result result = mf_json_next_value(&scanner, root);
    if (result == MF_JSON_OK && mf_json_peek(&scanner) == '\0')
        return MF_OK;
    mf_hint(ctx, "copy the file again, or export it again with the profiler");
    if (result == MF_JSON_INCOMPLETE)
        return mf_fail(ctx, "%s: the JSON ends early, after %zu bytes", path, text.size_bytes);
    return mf_fail(ctx, "%s: not valid JSON at byte %td", path, scanner.at - text.data);
}

mf_json_items mf_json_items_of(const mf_json_value *container)
{
    mf_json_items items = {.container = container->kind};
    if (container->kind == MF_JSON_OBJECT || container->kind == MF_JSON_ARRAY)
        items.scanner = mf_json_scanner_create(container->text, container->size_bytes);
    return items;
}

bool mf_json_advance(mf_json_items *items)
{
    mf_json_result result = MF_JSON_CLOSED;
    if (items->container == MF_JSON_OBJECT)
        result = mf_json_next_key(&items->scanner, !items->has_begun, &items->key);
    else if (items->container == MF_JSON_ARRAY)
        result = mf_json_next_item(&items->scanner, !items->has_begun);
    items->has_begun = true;
    return result == MF_JSON_OK && mf_json_next_value(&items->scanner, &items->value) == MF_JSON_OK;
}

mf_json_value mf_json_get(mf_json_value object, const char *key)
{
    for (mf_json_items it = mf_json_items_of(&object);
         object.kind == MF_JSON_OBJECT && mf_json_advance(&it);) {
        if (mf_json_is(&it.key, key))
            return it.value;
    }
    return (mf_json_value){0};
}

static bool is_number_or_string(const mf_json_value *value)
{
    return value->kind == MF_JSON_NUMBER || value->kind == MF_JSON_STRING;
}

const char *mf_json_to_text(mf_context *ctx, mf_json_value value)
{
    if (!is_number_or_string(&value))
        return NULL;
    mf_buffer text = mf_buffer_create(ctx);
    mf_json_put_text(&text, &value);
    const char *copy = mf_copy_text(ctx, mf_buffer_text(&text), text.size_bytes);
    mf_buffer_close(&text);
    return copy;
}

int64_t mf_json_to_decimal(mf_json_value value, int decimals)
{
    int64_t result = 0;
    return is_number_or_string(&value) && mf_json_decimal(&value, decimals, &result) ? result
                                                                                     : MF_NULL_INT;
}

double mf_json_to_real(mf_json_value value)
{
    double result = 0;
    return is_number_or_string(&value) && mf_parse_real(value.text, value.size_bytes, &result)
               ? result
               : NAN;
}
