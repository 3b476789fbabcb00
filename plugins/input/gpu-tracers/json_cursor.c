#include "json_cursor.h"

#include <moeflow/sdk/draft/encoding.h>
#include <string.h>

#define READ_BYTES ((size_t)1 << 20)
/* Containers are skipped piece by piece down to this depth. */
#define SKIP_DEPTH 3

/* Keeps the text from `from`, and reads at least as much again. */
static bool refill(json_cursor *self, const char *from)
{
    const size_t kept_bytes = from ? (size_t)(self->scanner.end - from) : 0;
    if (self->is_at_end || kept_bytes >= CURSOR_MAX_VALUE_BYTES)
        return false;
    self->window_offset_bytes += self->window.size_bytes - kept_bytes;
    if (kept_bytes > 0)
        memmove(self->window.data, from, kept_bytes);
    self->window.size_bytes = kept_bytes;
    const size_t wanted_bytes = MF_MAX(READ_BYTES, kept_bytes);
    const size_t size_bytes =
        mf_stream_read(self->stream, mf_buffer_reserve(&self->window, wanted_bytes), wanted_bytes);
    self->window.size_bytes += size_bytes;
    self->is_at_end = size_bytes < wanted_bytes;
    self->scanner = mf_json_scan_buffer(&self->window);
    return true;
}

mf_status cursor_open(mf_context *ctx, const char *path, json_cursor *self)
{
    *self = (json_cursor){.window = mf_buffer_create(ctx)};
    MF_TRY(mf_stream_open(ctx, path, &self->stream));
    refill(self, NULL);
    self->scanner.at += mf_find_mark(self->window.data, self->window.size_bytes).size_bytes;
    return MF_OK;
}

uint64_t cursor_offset_bytes(const json_cursor *self)
{
    return self->window_offset_bytes + (uint64_t)(self->scanner.at - self->window.data);
}

typedef enum move { MOVE_KEY, MOVE_ITEM, MOVE_VALUE } move;

static bool advance(json_cursor *self, move kind, bool is_first, mf_json_value *value)
{
    while (self->fault == MF_JSON_OK) {
        const char *from = self->scanner.at;
        mf_json_result result = MF_JSON_OK;
        if (kind == MOVE_KEY)
            result = mf_json_next_key(&self->scanner, is_first, value);
        else if (kind == MOVE_ITEM)
            result = mf_json_next_item(&self->scanner, is_first);
        else
            result = mf_json_next_value(&self->scanner, value);
        if (result == MF_JSON_OK || result == MF_JSON_CLOSED)
            return result == MF_JSON_OK;
        if (result != MF_JSON_INCOMPLETE || !refill(self, from))
            self->fault = result;
    }
    return false;
}

bool cursor_next_key(json_cursor *self, bool *is_first, mf_json_value *key)
{
    const bool has_key = advance(self, MOVE_KEY, *is_first, key);
    *is_first = false;
    return has_key;
}

bool cursor_next_item(json_cursor *self, bool *is_first)
{
    const bool has_item = advance(self, MOVE_ITEM, *is_first, NULL);
    *is_first = false;
    return has_item;
}

mf_json_value cursor_take(json_cursor *self)
{
    mf_json_value value = {0};
    return advance(self, MOVE_VALUE, false, &value) ? value : (mf_json_value){0};
}

static void skip(json_cursor *self, int depth_left)
{
    const int opening = depth_left > 0 ? mf_json_peek(&self->scanner) : 0;
    mf_json_value key;
    bool is_first = true;
    if (opening != '{' && opening != '[') {
        cursor_take(self);
        return;
    }
    while (opening == '{' ? cursor_next_key(self, &is_first, &key)
                          : cursor_next_item(self, &is_first))
        skip(self, depth_left - 1);
}

void cursor_skip(json_cursor *self)
{
    skip(self, SKIP_DEPTH);
}
